/* What maps promise besides their values: no temporary, no new kernel for new parameters, and a bad row's position. */
#include "reference/maps.h"

#include <string.h>

#include "emulator/emulator.h"
#include "suite/groups.h"
#include "support/allocator.h"
#include "support/functions.h"
#include "support/mapped.h"

static size_t scratch_of(sb_context *ctx, watched_allocator *w, const call *c) {
  upload_call(ctx, c);
  watch_scratch(ctx, w);
  CHECK_OK(issue_call(ctx, c));
  CHECK_OK(sb_sync(ctx));
  return w->peak_bytes;
}

static void put_counting(call *c, int place, sb_dtype type, extents shape) {
  array a = dense_array(type, shape);
  add_map(&a, SB_MAP_POSITION, type);
  put_array(c, place, a);
}

static call large_call(operation o, int64_t count) {
  call c = {o, SB_SUM, .low = 0, .high = 1000, .axis_count = -1};
  put_counting(&c, IN, SB_F64, SHAPE(count));
  if (o == SEGMENT_REDUCE || o == SEGMENT_SCAN) put_counting(&c, OFFSETS, SB_I64, SHAPE(count + 1));
  if (o == SELECT || o == PARTITION) put_counting(&c, MASK, SB_F64, SHAPE(count));
  put_dense(&c, OUT, o == HISTOGRAM ? SB_I32 : SB_F64, o == REDUCE ? SCALAR : SHAPE(o == HISTOGRAM ? 10 : count));
  return c;
}

/* Frees the call. Each input's values take 8 bytes an element. */
static void check_fused(sb_context *ctx, watched_allocator *w, call c) {
  size_t mapped = scratch_of(ctx, w, &c), elements = (size_t)count_of(&c.arrays[IN].shape);
  if (mapped > 4 * elements) {
    print_call(&c);
    STOP("it took %zu bytes of scratch", mapped);
  }
  free_call(&c);
}

static void fused_operations_take_no_temporary(const target *t) {
  static const operation fused[] = {COPY, SCAN, REDUCE, SEGMENT_REDUCE, SEGMENT_SCAN, SELECT, PARTITION, HISTOGRAM};
  sb_context *ctx = open_target(t);
  watched_allocator *w = open_allocator(t);
  int64_t count = t->kind & ON_EMULATED ? 1 << 13 : 1 << 18;
  if (t->kind == ON_CPU) CHECK_OK(sb_set_threads(ctx, 2));
  for (int i = 0; i < COUNT_OF(fused); i++) check_fused(ctx, w, large_call(fused[i], count));

  call apart = {REDUCE, SB_SUM, .axis_count = 2, .axes = {0, 2}};
  put_dense(&apart, OUT, SB_F64, SHAPE(8));
  add_map(put_dense(&apart, IN, SB_F64, SHAPE(count / 128, 8, 16)), SB_MAP_SQUARE, SB_F64);
  check_fused(ctx, w, apart);

  call bag = bag_call(count, SB_INDEX_ERROR);
  CHECK(scratch_of(ctx, w, &bag) < (size_t)count * sizeof(int32_t));
  free_call(&bag);
  sb_close(ctx);
  close_allocator(w);
}

static void parameters_change_without_a_new_kernel(const target *t) {
  sb_context *ctx = open_target(t);
  call c = harmonic_call(REDUCE, 3000);
  map *scaled = add_map(&c.arrays[IN], own_function(SCALE), SB_F32),
      *shifted = add_map(&c.arrays[IN], SB_MAP_ADD, SB_F32);
  int64_t kernels = 0;
  for (int round = 0; round < 4; round++) {
    scaled->given.parameters.floats[0] = (float)round;
    scaled->given.parameters.floats[7] = 0.25F * (float)(round - 1);
    shifted->given.parameters.reals[0] = round - 2;
    CHECK(verify_call(ctx, &c));
    if (round == 0) kernels = emulator_count(DRIVER_LOAD);
    CHECK(kernels > 0);
    CHECK_EQUAL(emulator_count(DRIVER_LOAD), kernels);
  }
  free_call(&c);
  sb_close(ctx);
}

/* A GPU keeps the entries on the chip where the mask reads them too. */
static void selection_by_a_predicate(const target *t) {
  static const sb_dtype types[] = {SB_I8, SB_F16, SB_F32, SB_F64, SB_F32};
  sb_context *ctx = open_eager_target(t);
  int64_t most = t->kind & ON_HARDWARE ? 5000001 : 37777;
  for (int i = 0; i < COUNT_OF(types); i++) {
    for (int64_t count = 33; count <= most; count += most - 33) {
      call c = {i % 2 ? PARTITION : SELECT};
      put_dense(&c, OUT, types[i], SHAPE(i == 1 ? count - 7 : count));
      put_dense(&c, COUNT, SB_I64, SCALAR);
      array mask = share_array(put_array(&c, IN, random_array(4, types[i], SHAPE(count))));
      add_map(put_array(&c, MASK, mask), SB_MAP_GREATER, SB_BOOL);
      if (i >= 3) set_length(&c.arrays[IN], count - 5);
      if (i == 4) add_map(&c.arrays[IN], SB_MAP_SQUARE, SB_F32);
      CHECK(verify_call(ctx, &c));
      free_call(&c);
    }
  }
  sb_close(ctx);
}

/* Two segments need three offsets. */
static void a_length_leaves_the_last_mapped_offset(const target *t) {
  sb_context *ctx = open_target(t);
  call c = {SEGMENT_SORT};
  put_dense(&c, OUT, SB_F32, SHAPE(9));
  put_array(&c, IN, random_array(5, SB_F32, SHAPE(9)));
  put_counting(&c, OFFSETS, SB_I64, SHAPE(4));
  add_map(&c.arrays[OFFSETS], SB_MAP_SQUARE, SB_I64);
  set_length(&c.arrays[OFFSETS], 2);
  CHECK(verify_call(ctx, &c));
  free_call(&c);
  sb_close(ctx);
}

/* The position counts indices, and not the 6 elements of each row. The work is still done, with zeros for that row. */
static void a_bad_row_is_reported_by_its_position(const target *t) {
  sb_context *ctx = open_eager_target(t);
  call c = bag_call(3000, SB_INDEX_ERROR);
  array *indices = &c.arrays[IN];
  CHECK(verify_call(ctx, &c));
  set_number(indices, 6 * 2999, -1);
  set_number(indices, 6 * 1234, BAG_ROWS);
  upload_call(ctx, &c);
  sb_status status = issue_call(ctx, &c);
  CHECK_FAILS(t->kind == ON_CPU ? status : sb_sync(ctx), SB_ERROR_INDEX, t->kind == ON_CPU ? "sb_reduce" : "sb_sync",
              "SB_MAP_ROWS|[0, 10)|position 1234");
  CHECK_EQUAL(run_reference(&c), 1234);
  CHECK(verify_buffers(&c));
  for (int64_t length = 1234; length <= 1235; length++) {
    set_length(indices, length);
    CHECK(verify_call(ctx, &c));
    CHECK_EQUAL(run_reference(&c), length == 1234 ? NO_ERROR : 1234);
  }
  free_call(&c);
  sb_close(ctx);
}

/* As for a table of hashes. */
static void the_highest_u64_indices_are_not_negative(const target *t) {
  static const uint64_t indices[] = {2, UINT64_MAX, UINT64_C(1) << 63, 11};
  static const int rows[][4] = {
      [SB_INDEX_ZERO] = {2, -1, -1, -1}, [SB_INDEX_CLAMP] = {2, 9, 9, 9}, [SB_INDEX_WRAP] = {2, 5, 8, 1}};
  sb_context *ctx = open_target(t);
  for (sb_index_mode mode = SB_INDEX_ZERO; mode <= SB_INDEX_WRAP; mode++) {
    call c = {COPY};
    put_dense(&c, OUT, SB_F32, SHAPE(4));
    array *in = put_dense(&c, IN, SB_U64, SHAPE(4));
    memcpy(element_at(in, 0), indices, sizeof indices);
    map *m = add_map(in, SB_MAP_ROWS, SB_F32);
    m->given.mode = mode;
    m->operands[0] = random_array(2, SB_F32, SHAPE(10));
    CHECK(verify_call(ctx, &c));
    for (int i = 0; i < 4; i++) {
      CHECK(number_at(&c.arrays[OUT], i) == (rows[mode][i] < 0 ? 0 : number_at(&m->operands[0], rows[mode][i])));
    }
    free_call(&c);
  }
  sb_close(ctx);
}

/* Of 12 axes, no two of which fold in any of the three. */
static void sources_that_need_many_loops(const target *t) {
  sb_context *ctx = open_target(t);
  extents shape = SHAPE(2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3);
  array x = random_array(1, SB_F32, shape), a = random_array(2, SB_F32, shape);
  for (int64_t axis = 0, stride = 1; axis < shape.rank; stride *= shape.lengths[axis++]) x.strides[axis] = stride;
  for (int axis = 0; axis < shape.rank; axis += 2) a.strides[axis] = 0;
  add_map(&x, SB_MAP_MULTIPLY, SB_F32)->operands[0] = a;
  call c = {REDUCE, SB_SUM, .axis_count = -1};
  put_dense(&c, OUT, SB_F32, SCALAR);
  put_array(&c, IN, x);
  CHECK_CALL(ctx, &c);
  sb_close(ctx);
}

/* They are packed with their broadcast axes in full, which a position still does not count. */
static void a_bad_row_among_indices_that_need_many_loops(const target *t) {
  sb_context *ctx = open_target(t);
  call c = {COPY};
  extents shape = SHAPE(2, 2, 2, 2, 2, 2, 2, 2, 2, 2);
  put_dense(&c, OUT, SB_F32, shape);
  array *in = put_dense(&c, IN, SB_I32, SHAPE(2, 1, 2, 1, 2, 1, 2, 1, 2, 1));
  for (int i = 0; i < 32; i++) set_number(in, i, i);
  *in = broadcast_to(in, &shape);
  add_map(in, SB_MAP_ROWS, SB_F32)->operands[0] = random_array(2, SB_F32, SHAPE(21));
  CHECK(verify_call(ctx, &c));
  CHECK_EQUAL(run_reference(&c), 21);
  free_call(&c);
  sb_close(ctx);
}

/* The CPU has a kernel for these, which takes whole groups of vectors along or across the lines. */
static void sums_of_squares_and_products(const target *t) {
  static const int64_t shapes[][2] = {{1, 9000}, {37, 128}, {70, 24}, {72, 48}, {19, 1040}};
  sb_context *ctx = open_target(t);
  for (int i = 0; i < 8 * COUNT_OF(shapes); i++) {
    const int64_t *sides = shapes[i / 8];
    sb_dtype type = i & 1 ? SB_F64 : SB_F32;
    int axis = i >> 1 & 1;
    array x = random_array(1, type, SHAPE(sides[0], sides[1]));
    map *m = add_map(&x, i & 4 ? SB_MAP_MULTIPLY : SB_MAP_SQUARE, type);
    if (i & 4) m->operands[0] = random_array(2, type, x.shape);
    call c = {REDUCE, SB_SUM, .axis_count = 1, .axes = {axis}};
    put_dense(&c, OUT, type, SHAPE(sides[!axis]));
    put_array(&c, IN, x);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* The CPU then copies in squares, which must not cross the ends of the rows. */
static void a_copy_with_a_transposed_operand(const target *t) {
  sb_context *ctx = open_target(t);
  array x = random_array(1, SB_F32, SHAPE(70, 150)), a = random_array(2, SB_F32, x.shape);
  a.strides[0] = 1;
  a.strides[1] = 70;
  add_map(&x, SB_MAP_SUBTRACT, SB_F32)->operands[0] = a;
  call c = {COPY};
  put_dense(&c, OUT, SB_F32, x.shape);
  put_array(&c, IN, x);
  CHECK_CALL(ctx, &c);
  sb_close(ctx);
}

const test map_tests[] = {
    TEST(fused_operations_take_no_temporary, ON_ALL),
    TEST(parameters_change_without_a_new_kernel, ON_EMULATOR),
    TEST(selection_by_a_predicate, ON_ALL),
    TEST(a_length_leaves_the_last_mapped_offset, ON_ALL),
    TEST(a_bad_row_is_reported_by_its_position, ON_ALL),
    TEST(the_highest_u64_indices_are_not_negative, ON_ALL),
    TEST(sources_that_need_many_loops, ON_ALL),
    TEST(a_bad_row_among_indices_that_need_many_loops, ON_CPU),
    TEST(sums_of_squares_and_products, ON_CPU),
    TEST(a_copy_with_a_transposed_operand, ON_CPU),
    {0},
};
