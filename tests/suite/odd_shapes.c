/* Shapes for which a GPU has a plan of its own, and which random cases seldom have. */
#include "samebits/define.h"
#include "suite/groups.h"

static void draw_numbers_from(const array *a, uint64_t seed) {
  dice d = {seed};
  for (int64_t i = 0; i < count_of(&a->shape); i++) set_number(a, i, 100 * signed_fraction(&d));
}

static void draw_numbers(const array *a) { draw_numbers_from(a, 1); }

/* The three axes lie in the `order` given, the finest first. */
static array *put_in_order(call *c, int place, sb_dtype type, extents shape, const int *order) {
  array *a = put_dense(c, place, type, shape);
  a->omits_strides = false;
  for (int64_t i = 0, stride = 1; i < 3; stride *= shape.lengths[order[i++]]) a->strides[order[i]] = stride;
  return a;
}

/* So many elements past an aligned one. */
static array *put_at_odd_address(call *c, int place, sb_dtype type, extents shape, int elements) {
  array a = dense_array(type, shape);
  give_buffer(&a, GUARD_BYTES + (size_t)elements * (size_t)bytes_of(type), GUARD_BYTES);
  return put_array(c, place, a);
}

/* Rows that are wide and odd, and rows by columns. The first row is in no segment, and the last segment is long. */
static void segments_of_odd_rows(const target *t) {
  static const struct {
    operation operation;
    sb_dtype type;
    int64_t rows, width;
    bool in_by_columns, out_by_columns;
  } cases[] = {{SEGMENT_SCAN, SB_F16, 70, 259},
               {SEGMENT_REDUCE, SB_I16, 70, 353},
               {SEGMENT_SCAN, SB_F32, 300, 11, true},
               {SEGMENT_SCAN, SB_F32, 300, 11, false, true},
               {SEGMENT_SCAN, SB_I64, 4, 99, true},
               {SEGMENT_SCAN, SB_BF16, 6, 301, true},
               {SEGMENT_REDUCE, SB_BF16, 14, 301, true, true}};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(cases); k++) {
    const int64_t rows = cases[k].rows, width = cases[k].width, count = rows / 3;
    const bool scans = cases[k].operation == SEGMENT_SCAN;
    call c = {cases[k].operation, SB_SUM, scans && k % 2 == 0 ? SB_REVERSE : 0};
    put_matrix(&c, OUT, cases[k].type, scans ? rows : count, width, cases[k].out_by_columns);
    draw_numbers(put_matrix(&c, IN, cases[k].type, rows, width, cases[k].in_by_columns));
    const array *offsets = put_dense(&c, OFFSETS, SB_I32, SHAPE(count + 1));
    for (int64_t s = 0; s <= count; s++) set_number(offsets, s, s < count ? 1 + s / 2 * 3 : rows);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

static void scatters_of_few_odd_rows(const target *t) {
  sb_context *ctx = open_eager_target(t);
  for (int by_columns = 0; by_columns < 2; by_columns++) {
    call c = {SCATTER, SB_SUM};
    draw_numbers_from(put_matrix(&c, OUT, SB_F16, 5, 301, by_columns), 2);
    draw_numbers(put_dense(&c, IN, SB_F16, SHAPE(15, 301)));
    const array *indices = put_dense(&c, INDICES, SB_I32, SHAPE(15));
    for (int i = 0; i < 15; i++) set_number(indices, i, i % 7 ? i % 4 / 3 : 4 - i / 14);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

static void gathers_from_columns(const target *t) {
  sb_context *ctx = open_eager_target(t);
  for (int limited = 0; limited < 2; limited++) {
    call c = {GATHER, .mode = SB_INDEX_ZERO};
    put_dense(&c, OUT, SB_I16, SHAPE(11, 263));
    draw_numbers(put_matrix(&c, IN, SB_I16, 7, 263, true));
    array *indices = put_dense(&c, INDICES, SB_I32, SHAPE(11));
    for (int i = 0; i < 11; i++) set_number(indices, i, i * 5 % 8);
    if (limited) set_length(indices, 9);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* The last panel has one column, or a few. A bad index is reported once. */
static void gathers_through_panels(const target *t) {
  const int64_t rows = t->kind & ON_EMULATED ? 60 : 33000;
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < 4; k++) {
    const int64_t columns = k % 2 ? 257 : 300, picks = rows - 7;
    const sb_dtype type = k < 2 ? SB_I8 : SB_F16;
    call c = {GATHER, .axis = 1, .batch_dims = 1, .mode = (sb_index_mode)k};
    put_dense(&c, OUT, type, SHAPE(2, picks, columns));
    draw_numbers(put_in_order(&c, IN, type, SHAPE(2, rows, columns), (int[]){1, 2, 0}));
    const array *indices = put_dense(&c, INDICES, SB_I32, SHAPE(2, picks));
    for (int64_t i = 0; i < 2 * picks; i++) set_number(indices, i, i == picks + 3 ? rows : i * 37 % rows);
    put_dense(&c, FIRST_BAD, SB_I64, SCALAR);
    CHECK_CALL(ctx, &c);
    CHECK_OK(sb_sync(ctx));
  }
  sb_close(ctx);
}

static void gathers_of_odd_narrow_rows(const target *t) {
  static const int64_t widths[] = {15, 17, 31, 38, 301};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < 2 * COUNT_OF(widths); k++) {
    const sb_dtype type = k % 2 ? SB_I8 : SB_I16;
    call c = {GATHER, .mode = (sb_index_mode)(k % 4)};
    put_at_odd_address(&c, OUT, type, SHAPE(23, widths[k / 2]), k % 3);
    draw_numbers(put_at_odd_address(&c, IN, type, SHAPE(9, widths[k / 2]), 1));
    array *indices = put_dense(&c, INDICES, SB_I32, SHAPE(23));
    for (int i = 0; i < 23; i++) set_number(indices, i, i == 17 ? -1 : i * 5 % 9);
    if (k % 5 == 4) set_length(indices, 20);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

static void takes_down_the_columns_of_a_large_table(const target *t) {
  const extents shape = SHAPE(9, t->kind & ON_EMULATED ? 301 : 500001);
  sb_context *ctx = open_eager_target(t);
  call c = {TAKE_ALONG_AXIS};
  put_dense(&c, OUT, SB_F32, shape);
  draw_numbers(put_dense(&c, IN, SB_F32, shape));
  const array *indices = put_dense(&c, INDICES, SB_I32, shape);
  for (int64_t i = 0; i < count_of(&shape); i++) set_number(indices, i, i * 7 % 17 - 8);
  CHECK_CALL(ctx, &c);
  sb_close(ctx);
}

static void selects_of_transposed_entries(const target *t) {
  static const int64_t shapes[][2] = {{2100, 9}, {150, 77}};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < 4 * COUNT_OF(shapes); k++) {
    const int64_t rows = shapes[k / 4][0], width = shapes[k / 4][1];
    const sb_dtype type = k % 3 ? SB_I16 : SB_F64;
    dice d = {(uint64_t)k};
    call c = {k % 2 ? PARTITION : SELECT};
    put_dense(&c, OUT, type, SHAPE(k % 4 == 2 ? rows / 3 : rows, width));
    put_dense(&c, COUNT, SB_I64, SCALAR);
    draw_numbers(put_matrix(&c, IN, type, rows, width, true));
    array *mask = put_dense(&c, MASK, SB_BOOL, SHAPE(rows));
    for (int64_t i = 0; i < rows; i++) *element_at(mask, i) = !one_in(&d, 3);
    if (k % 4 == 3) set_length(mask, rows - 40);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* Rows start at every place in a vector, and some take one tile more for that. */
static void exact_scans_of_long_odd_rows(const target *t) {
  static const struct {
    sb_dtype out, in;
    sb_op op;
  } cases[] = {{SB_I8, SB_I8, SB_SUM},    {SB_I32, SB_I8, SB_SUM},  {SB_BF16, SB_BF16, SB_MAX},
               {SB_I16, SB_I16, SB_PROD}, {SB_F32, SB_F32, SB_MIN}, {SB_I64, SB_I64, SB_XOR}};
  const extents shape = SHAPE(17, t->kind & ON_EMULATED ? 1535 : 24575);
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < 2 * COUNT_OF(cases); k++) {
    call c = {SCAN, cases[k / 2].op, (uint32_t)(k % 2 ? 3 - k / 2 % 4 : k / 2 % 4), 1};
    const array *out = put_at_odd_address(&c, OUT, cases[k / 2].out, shape, k % 3);
    draw_numbers(k == 1 ? put_array(&c, IN, share_array(out))
                        : put_at_odd_address(&c, IN, cases[k / 2].in, shape, k % 3));
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

static void reductions_into_a_crossed_output(const target *t) {
  static const int64_t shapes[][3] = {{134, 3, 21}, {67, 2, 33}, {136, 4, 17}};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < 2 * COUNT_OF(shapes); k++) {
    const int64_t *shape = shapes[k / 2];
    call c = {k % 2 ? ARGMAX : REDUCE, SB_SUM, .axis_count = 1, .axes = {1}};
    put_dense(&c, OUT, k % 2 ? SB_I32 : SB_F32, SHAPE(shape[0], shape[2]));
    draw_numbers(put_in_order(&c, IN, k % 2 ? SB_F16 : SB_F32, SHAPE(shape[0], shape[1], shape[2]), (int[]){0, 1, 2}));
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

static void scans_from_columns_into_odd_rows(const target *t) {
  const int64_t lines = t->kind & ON_EMULATED ? 70 : 1500;
  sb_context *ctx = open_eager_target(t);
  for (int64_t length = 101; length < 2000; length += 1000) {
    call c = {SCAN, SB_SUM, length > 1000 ? SB_REVERSE | SB_EXCLUSIVE : 0, 1};
    put_matrix(&c, OUT, SB_BF16, lines, length, false);
    draw_numbers(put_matrix(&c, IN, SB_BF16, lines, length, true));
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

static void histograms_of_many_short_lines(const target *t) {
  sb_context *ctx = open_eager_target(t);
  for (int limited = 0; limited < 2; limited++) {
    call c = {HISTOGRAM, .axis_count = 1, .axes = {1}, .low = -90, .high = 90};
    put_dense(&c, OUT, SB_I32, SHAPE(701, 4, 3));
    array *in = put_dense(&c, IN, SB_F32, SHAPE(701, 7, 4));
    draw_numbers(in);
    if (limited) set_length(in, 333);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

static void transposes_with_a_short_axis(const target *t) {
  static const int64_t shapes[][2] = {{3, 2500}, {700, 9}, {21, 27}};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(shapes); k++) {
    call c = {COPY};
    put_matrix(&c, OUT, SB_I16, shapes[k][0], shapes[k][1], false);
    draw_numbers(put_matrix(&c, IN, SB_I16, shapes[k][0], shapes[k][1], true));
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

static void transposes_of_three_axes(const target *t) {
  static const struct {
    int64_t shape[3];
    int order[3];
  } cases[] = {{{67, 75, 2}, {0, 1, 2}}, {{2, 75, 67}, {0, 1, 2}}, {{45, 75, 3}, {2, 0, 1}}, {{3, 99, 5}, {0, 2, 1}}};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(cases); k++) {
    const int64_t *shape = cases[k].shape;
    call c = {COPY};
    put_dense(&c, OUT, SB_I16, SHAPE(shape[0], shape[1], shape[2]));
    draw_numbers(put_in_order(&c, IN, SB_I16, SHAPE(shape[0], shape[1], shape[2]), cases[k].order));
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* Both outputs lie across another axis than the keys, or the keys are sorted in place. */
static void sorts_into_crossed_columns(const target *t) {
  static const int64_t widths[][2] = {{75, 37}, {9, 131}, {150, 3}};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < 2 * COUNT_OF(widths); k++) {
    const extents shape = SHAPE(widths[k / 2][0], 5 + k / 2, widths[k / 2][1]);
    call c = {SORT_PAIRS, .axis = 1};
    put_dense(&c, OUT, SB_I32, shape);
    draw_numbers(put_in_order(&c, IN, SB_I16, shape, (int[]){0, 1, 2}));
    draw_numbers_from(put_dense(&c, VALUES, SB_I32, shape), 2);
    if (k % 2) put_array(&c, SORTED, share_array(&c.arrays[IN]));
    if (k % 2 == 0) put_dense(&c, SORTED, SB_I16, shape);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* Too many to go together, so that their jobs are not dense. Some values have no bin. */
static void histograms_of_columns_of_bytes(const target *t) {
  static const int64_t shapes[][3] = {{17, 2101, 3}, {40, 31, 255}, {300, 37, 100}}; /* length, columns and bins */
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(shapes); k++) {
    call c = {HISTOGRAM, .axis_count = 1, .low = -90, .high = 90};
    put_dense(&c, OUT, SB_I32, SHAPE(shapes[k][1], shapes[k][2]));
    draw_numbers(put_dense(&c, IN, SB_I8, SHAPE(shapes[k][0], shapes[k][1])));
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* Around the lengths that one block holds, and one of twice the threads, on the emulator and on an H100. */
static void columns_of_one_or_two_tiles(const target *t) {
  static const int64_t lengths[] = {16, 17, 32, 33, 256, 257, 512, 513};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < 2 * COUNT_OF(lengths); k++) {
    sb_dtype type = k % 2 ? SB_I8 : SB_BF16;
    call c = {SCAN, SB_SUM};
    put_matrix(&c, OUT, type, lengths[k / 2], 131, false);
    draw_numbers(put_matrix(&c, IN, type, lengths[k / 2], 131, false));
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* In place, and between arrays that are differently far from an aligned address. */
static void exact_scans_of_small_slabs(const target *t) {
  static const struct {
    sb_dtype type;
    sb_op op;
    int64_t length, width;
  } cases[] = {{SB_I8, SB_SUM, 27, 5}, {SB_I8, SB_MAX, 11, 1}, {SB_F16, SB_MIN, 19, 3}, {SB_I16, SB_PROD, 3, 7}};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < 2 * COUNT_OF(cases); k++) {
    const extents shape = SHAPE(1001, cases[k / 2].length, cases[k / 2].width);
    call c = {SCAN, cases[k / 2].op, (uint32_t)k % 4, 1};
    const array *out = put_at_odd_address(&c, OUT, cases[k / 2].type, shape, k);
    draw_numbers(k % 3 == 2 ? put_array(&c, IN, share_array(out)) : put_dense(&c, IN, out->type, shape));
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* Up to the most tiles whose blocks do not talk, and one more; with lengths that end at and within a tile. */
static void selects_from_few_tiles(const target *t) {
  const int64_t tile = t->kind & ON_EMULATED ? 2048 : 8192;
  const int64_t lengths[] = {0, tile, 3 * tile + 1, 8 * tile, 8 * tile + 1};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(lengths); k++) {
    const int64_t capacity = lengths[k] > 8 * tile ? lengths[k] : 8 * tile;
    dice d = {(uint64_t)k};
    call c = {SELECT};
    put_dense(&c, OUT, SB_I16, SHAPE(2 * tile));
    put_dense(&c, COUNT, SB_I64, SCALAR);
    put_dense(&c, IN, SB_I16, SHAPE(capacity));
    array *mask = put_dense(&c, MASK, SB_U8, SHAPE(capacity));
    for (int64_t i = 0; i < capacity; i++) *element_at(mask, i) = one_in(&d, 3) ? (uint8_t)(1 << i % 8) : 0;
    set_length(mask, lengths[k]);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* Strips are spread, and overlap unless the scan is in place. */
static void long_columns_at_odd_addresses(const target *t) {
  static const struct {
    sb_dtype type;
    int64_t outer, width;
    bool in_place;
  } cases[] = {{SB_F32, 1, 131}, {SB_F32, 1, 131, true}, {SB_F32, 1, 146},
               {SB_BF16, 3, 67}, {SB_I8, 1, 131},        {SB_F64, 2, 61}};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(cases); k++) {
    const extents shape = SHAPE(cases[k].outer, t->kind & ON_EMULATED ? 75 : 1100, cases[k].width);
    call c = {SCAN, SB_SUM, (uint32_t)k % 4, 1};
    draw_numbers(put_dense(&c, OUT, cases[k].type, shape));
    if (cases[k].in_place) {
      put_array(&c, IN, share_array(&c.arrays[OUT]));
    } else {
      draw_numbers_from(put_dense(&c, IN, cases[k].type, shape), 2);
    }
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* The axes do not fold, so each vector of the line is read from one row of the input, or from two. */
static void sums_over_odd_rows(const target *t) {
  static const int64_t widths[] = {7, 9, 10, 11, 101};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(widths); k++) {
    call c = {REDUCE, SB_SUM, .axis_count = 2, .axes = {0, 2}};
    put_dense(&c, OUT, SB_F32, SHAPE(3));
    draw_numbers(put_dense(&c, IN, SB_F16, SHAPE(301, 3, widths[k])));
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* Warps share the inputs, and the last ones get few or none. */
static void sums_of_many_short_inputs(const target *t) {
  static const int counts[] = {129, 161, 255};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(counts); k++) {
    call c = {ADD_N};
    add_dense(&c, SB_F32, SHAPE(263));
    for (int i = 0; i < counts[k]; i++) draw_numbers_from(add_dense(&c, SB_F32, SHAPE(263)), i);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* An inclusive or, which divides by zero if it meets anything but 0 and 1. */
/* NOLINTNEXTLINE(clang-analyzer-core.DivideZero) */
SB_OPERATOR(or_of_bits, uint16_t, return (uint16_t)((left | right) % (((left | right) < 2) * 2));)

/* Rows, reversed rows and narrow columns that go through shared memory, which holds junk around them. */
static void an_operator_meets_only_elements_and_zeros(const target *t) {
  const call calls[] = {{SCAN, .axis = 1}, {SCAN, .flags = SB_REVERSE, .axis = 1}, {REDUCE, .axis_count = 1}};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(calls); k++) {
    call c = calls[k];
    CHECK_OK(sb_define_operator(&c.op, &or_of_bits, &(uint16_t){0}));
    put_dense(&c, OUT, SB_U16, c.operation == SCAN ? SHAPE(9, 5) : SHAPE(5));
    const array *in = put_dense(&c, IN, SB_U16, SHAPE(9, 5));
    for (int i = 0; i < 9 * 5; i++) set_number(in, i, i % 11 == 2);
    upload_call(ctx, &c);
    sb_status issued = issue_call(ctx, &c);
    c.op = SB_OR;
    CHECK(verify_outcome(ctx, &c, issued));
    free_call(&c);
  }
  sb_close(ctx);
}

const test odd_shape_tests[] = {
    TEST(an_operator_meets_only_elements_and_zeros, ON_EMULATOR),
    TEST(columns_of_one_or_two_tiles, ON_GPU),
    TEST(sums_over_odd_rows, ON_GPU),
    TEST(sums_of_many_short_inputs, ON_GPU),
    TEST(segments_of_odd_rows, ON_GPU),
    TEST(histograms_of_many_short_lines, ON_GPU),
    TEST(transposes_with_a_short_axis, ON_GPU),
    TEST(transposes_of_three_axes, ON_GPU),
    TEST(sorts_into_crossed_columns, ON_GPU),
    TEST(histograms_of_columns_of_bytes, ON_GPU),
    TEST(scatters_of_few_odd_rows, ON_GPU),
    TEST(gathers_from_columns, ON_GPU),
    TEST(scans_from_columns_into_odd_rows, ON_GPU),
    TEST(long_columns_at_odd_addresses, ON_GPU),
    TEST(exact_scans_of_small_slabs, ON_GPU),
    TEST(selects_from_few_tiles, ON_GPU),
    TEST(gathers_through_panels, ON_GPU),
    TEST(gathers_of_odd_narrow_rows, ON_GPU),
    TEST(takes_down_the_columns_of_a_large_table, ON_GPU),
    TEST(selects_of_transposed_entries, ON_GPU),
    TEST(exact_scans_of_long_odd_rows, ON_GPU),
    TEST(reductions_into_a_crossed_output, ON_GPU),
    {0},
};
