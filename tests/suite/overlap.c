/* The library's bounded test for overlap, against marking every byte. */
#include "suite/groups.h"

enum { ARENA_BYTES = 1 << 16, TRIALS = 30000 };

typedef struct sharing {
  bool out_with_itself, out_with_in;
} sharing;

static sharing find_sharing(const array *out, const array *in) {
  static uint8_t marks[ARENA_BYTES];
  sharing found = {false, false};
  size_t out_size = (size_t)bytes_of(out->type), in_size = (size_t)bytes_of(in->type);
  memset(marks, 0, out->buffer->size);
  for (int64_t i = 0, count = count_of(&out->shape); i < count; i++) {
    uint8_t *at = marks + (element_at(out, i) - out->buffer->host);
    found.out_with_itself |= memchr(at, 1, out_size) != NULL;
    memset(at, 1, out_size);
  }
  for (int64_t i = 0, count = count_of(&in->shape); i < count; i++) {
    found.out_with_in |= memchr(marks + (element_at(in, i) - in->buffer->host), 1, in_size) != NULL;
  }
  return found;
}

static bool is_same_array(const array *a, const array *b) {
  bool same = a->type == b->type;
  for (int64_t i = 0, count = count_of(&a->shape); same && i < count; i++) same = element_at(a, i) == element_at(b, i);
  return same;
}

/* Copies one view of a buffer to another; says whether that was allowed. */
static bool check_pair(sb_context *ctx, array out, array in, bool must_decide) {
  array arrays[] = {out, in};
  call c = {COPY, .count = 2, .arrays = arrays};
  sharing shared = find_sharing(&out, &in);
  bool forbidden = shared.out_with_itself || (shared.out_with_in && !is_same_array(&out, &in));
  sb_status status = issue_call(ctx, &c);
  if (status == SB_OK ? forbidden : must_decide && !forbidden) {
    print_call(&c);
    STOP("%s", forbidden ? "an overlap was let through" : sb_last_error());
  }
  if (status == SB_OK) {
    CHECK(verify_outcome(ctx, &c, status));
  } else {
    CHECK_FAILS(status, SB_ERROR_ARGUMENT, "sb_copy", "overlap");
  }
  return status == SB_OK;
}

/* `taken` elements along each axis of `whole`, from any start and with any step that fits. */
static array draw_slice(dice *d, const array *whole, const extents *taken) {
  array slice = *whole;
  slice.shape = *taken;
  for (int a = 0; a < taken->rank; a++) {
    int64_t last = whole->shape.lengths[a] - 1, steps = taken->lengths[a] - 1;
    int64_t step = steps ? between(d, 1, last / steps) : 1, start = between(d, 0, last - steps * step);
    bool backward = one_in(d, 4);
    slice.offset += (backward ? start + steps * step : start) * whole->strides[a] * bytes_of(whole->type);
    slice.strides[a] *= backward ? -step : step;
  }
  return slice;
}

static void swap_axes(array *a, int first, int second) {
  array old = *a;
  a->shape.lengths[first] = old.shape.lengths[second];
  a->shape.lengths[second] = old.shape.lengths[first];
  a->strides[first] = old.strides[second];
  a->strides[second] = old.strides[first];
}

static void slices_of_one_array_are_decided(const target *t) {
  static const sb_dtype types[] = {SB_U8, SB_F32, SB_BYTES(3)};
  static const int longest[] = {0, 200, 40, 14, 8};
  sb_context *ctx = open_target(t);
  dice d = {1};
  int allowed = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    extents shape = SCALAR, taken = SCALAR;
    for (int64_t rank = between(&d, 1, 4); shape.rank < rank;) {
      int64_t length = between(&d, 1, longest[rank]);
      append_axis(&shape, length);
      append_axis(&taken, between(&d, 1, one_in(&d, 2) ? length : 1 + length / 3));
    }
    array whole = dense_array(PICK(&d, types), shape);
    give_buffer(&whole, 0, 0);
    upload_array(ctx, &whole);
    array out = draw_slice(&d, &whole, &taken), turned = whole;
    int other = (int)below(&d, shape.rank);
    if (taken.lengths[0] <= shape.lengths[other] && taken.lengths[other] <= shape.lengths[0]) {
      swap_axes(&turned, 0, other);
    }
    allowed += check_pair(ctx, out, draw_slice(&d, &turned, &taken), true);
    free_array(&whole);
  }
  CHECK(allowed > TRIALS / 10 && allowed < TRIALS - TRIALS / 10);
  sb_close(ctx);
}

static array draw_tangle(dice *d, const array *arena, extents shape) {
  static const sb_dtype types[] = {SB_U8, SB_I16, SB_F32, SB_F64};
  array a = *arena;
  a.type = PICK(d, types);
  a.shape = shape;
  a.offset = (int64_t)arena->buffer->size / 2 + between(d, -20, 20) * bytes_of(a.type);
  for (int axis = 0; axis < shape.rank; axis++) a.strides[axis] = between(d, -25, 25);
  return a;
}

/* Here the library may refuse what it cannot decide. */
static void no_overlap_gets_through(const target *t) {
  sb_context *ctx = open_target(t);
  array arena = dense_array(SB_U8, SHAPE(4608));
  give_buffer(&arena, 0, 0);
  upload_array(ctx, &arena);
  dice d = {2};
  int allowed = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    extents shape = SCALAR;
    for (int64_t rank = between(&d, 0, 3); shape.rank < rank;) append_axis(&shape, between(&d, 1, 4));
    array out = draw_tangle(&d, &arena, shape);
    allowed += check_pair(ctx, out, draw_tangle(&d, &arena, shape), false);
  }
  CHECK(allowed > TRIALS / 10 && allowed < TRIALS - TRIALS / 10);
  free_array(&arena);
  sb_close(ctx);
}

/* Too long for a search that tries one element at a time. */
static void interleaved_columns_are_disjoint(const target *t) {
  enum { ROWS = 40000 };
  sb_context *ctx = open_eager_target(t);
  static const operation operations[] = {SCAN, ADD_N, COPY};
  for (int k = 0; k < COUNT_OF(operations); k++) {
    call c = {operations[k], SB_SUM};
    array *out = add_dense(&c, SB_F32, SHAPE(ROWS, 2));
    for (int64_t i = 0; i < 2 * ROWS; i++) set_number(out, i, 1.0L / (i + 1));
    out->shape = SHAPE(ROWS);
    add_array(&c, share_array(out))->offset += sizeof(float);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

const test overlap_tests[] = {
    TEST(slices_of_one_array_are_decided, ON_CPU),
    TEST(no_overlap_gets_through, ON_CPU),
    TEST(interleaved_columns_are_disjoint, ON_ALL),
    {0},
};
