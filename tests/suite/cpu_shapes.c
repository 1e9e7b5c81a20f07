/* Shapes for which the CPU computes by a plan of its own, and which random cases seldom have. */
#include "suite/groups.h"

/* Around `middle`, and ever further from it, so that running minima and maxima keep changing. */
static void draw_around(const array *a, double middle, double reach) {
  dice d = {1};
  const int64_t count = count_of(&a->shape);
  for (int64_t i = 0; i < count; i++)
    set_number(a, i, middle + reach * signed_fraction(&d) * (double)(count + 7 * i) / (double)(8 * count));
}

static void lines_of_narrow_numbers(const target *t) {
  static const struct {
    sb_dtype type;
    double middle, reach;
  } types[] = {{SB_U8, 128, 127},  {SB_I8, 0, 127},  {SB_U16, 32768, 32767},
               {SB_I16, 0, 32767}, {SB_F16, 0, 100}, {SB_BF16, 0, 100}};
  static const int64_t shapes[][3] = {{1, 2501, 1}, {9, 37, 1},  {40, 11, 1},  {70, 4, 3},  {1, 900, 3},
                                      {2, 131, 2},  {1, 70, 21}, {1, 19, 135}, {20, 59, 1}, {67, 21, 3}};
  static const sb_op ops[] = {SB_SUM, SB_MIN, SB_MAX};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(types) * COUNT_OF(ops); k++) {
    for (int n = 0; n < 2 * COUNT_OF(shapes); n++) {
      const int64_t *s = shapes[n / 2];
      const int which = k / COUNT_OF(ops);
      const bool scans = n % 2;
      call c = {scans ? SCAN : REDUCE, ops[k % COUNT_OF(ops)], .axis = 1, .axis_count = 1, .axes = {1}};
      if (scans) c.flags = (uint32_t)(which + n / 2) & (SB_EXCLUSIVE | SB_REVERSE);
      put_dense(&c, OUT, types[which].type, SHAPE(s[0], scans ? s[1] : 1, s[2]));
      draw_around(put_dense(&c, IN, types[which].type, SHAPE(s[0], s[1], s[2])), types[which].middle,
                  types[which].reach);
      CHECK_CALL(ctx, &c);
    }
  }
  sb_close(ctx);
}

/* The results, and the row by which they are shifted, are the most that a buffer must hold. */
static void exclusive_scans_of_single_halves(const target *t) {
  enum { BATCHES = 4, WIDTH = 2048 };
  sb_context *ctx = open_target(t);
  call c = {SCAN, SB_SUM, SB_EXCLUSIVE, .axis = 1};
  put_dense(&c, OUT, SB_F32, SHAPE(BATCHES, 1, WIDTH));
  draw_around(put_strided(&c, IN, SB_F16, SHAPE(BATCHES, 1, WIDTH), (int64_t[]){WIDTH + 1, 1, 1}), 0, 100);
  CHECK_CALL(ctx, &c);
  sb_close(ctx);
}

/* The inputs are the entries of axis 0 of one array, which is dense in some order. */
static void addends_that_are_interleaved_or_transposed(const target *t) {
  static const struct {
    int64_t shape[4], strides[4];
  } cases[] = {{{19, 1, 1, 150}, {1, 0, 0, 19}}, {{11, 1, 70, 9}, {1, 0, 11, 770}},
               {{5, 1, 90, 2}, {2, 0, 10, 1}},   {{3, 1, 75, 41}, {3075, 0, 1, 75}},
               {{9, 40, 3, 2}, {240, 6, 1, 3}},  {{2, 3, 20, 50}, {1, 2000, 2, 40}},
               {{53, 1, 1, 40}, {1, 0, 0, 53}}};
  static const sb_dtype types[] = {SB_U8, SB_BF16, SB_F64};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(cases) * COUNT_OF(types); k++) {
    const int64_t *s = cases[k / COUNT_OF(types)].shape, *strides = cases[k / COUNT_OF(types)].strides;
    const sb_dtype type = types[k % COUNT_OF(types)];
    array all = dense_array(type, SHAPE(s[0] * s[1] * s[2] * s[3]));
    give_buffer(&all, 0, 0);
    draw_around(&all, 100, 100);
    call c = {ADD_N};
    put_dense(&c, OUT, type, SHAPE(s[1], s[2], s[3]));
    for (int64_t i = 0; i < s[0]; i++) {
      array *in = add_array(&c, share_array(&all));
      in->shape = SHAPE(s[1], s[2], s[3]);
      for (int a = 0; a < 3; a++) in->strides[a] = strides[a + 1];
      in->omits_strides = false;
      in->offset += i * strides[0] * bytes_of(type);
    }
    free_array(&all);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* Reversed along either axis, or with gaps between long rows; in one group of inputs, or in two. */
static void addends_that_are_added_as_they_lie(const target *t) {
  static const struct {
    int64_t count, shape[2], strides[2];
  } cases[] = {{3, {400, 3}, {-3, 1}},
               {9, {5, 150}, {150, -1}},
               {3, {30, 131}, {133, 1}},
               {9, {7, 131}, {-131, 1}},
               {2, {140, 70}, {1, 140}}};
  static const sb_dtype types[] = {SB_U8, SB_F16, SB_F64};
  sb_context *ctx = open_target(t);
  for (int k = 0; k < COUNT_OF(cases) * COUNT_OF(types); k++) {
    const int n = k / COUNT_OF(types);
    const sb_dtype type = types[k % COUNT_OF(types)];
    const extents shape = SHAPE(cases[n].shape[0], cases[n].shape[1]);
    call c = {ADD_N};
    put_dense(&c, OUT, type, shape);
    for (int i = 0; i < cases[n].count; i++)
      draw_around(put_strided(&c, IN + i, type, shape, cases[n].strides), 100 - i, 90);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* Too few for the threads, which total their pieces along the input. */
static void scans_down_a_few_transposed_columns(const target *t) {
  enum { ROWS = 700, WIDTH = 11 };
  static const sb_dtype types[] = {SB_U8, SB_F16, SB_F32};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(types); k++) {
    call c = {SCAN, SB_SUM};
    put_dense(&c, OUT, types[k], SHAPE(ROWS, WIDTH));
    draw_around(put_matrix(&c, IN, types[k], ROWS, WIDTH, true), 20, 20);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* Each permutation of three axes, with short and longer rows. */
static void axes_in_any_order(const target *t) {
  static const int orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
  static const int64_t shapes[][3] = {{19, 37, 3}, {70, 5, 2}, {18, 9, 21}};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(orders) * COUNT_OF(shapes) * 2; k++) {
    const int *order = orders[k / 2 % COUNT_OF(orders)];
    const int64_t *s = shapes[k / 2 / COUNT_OF(orders)];
    call c = {k % 2 ? SCAN : COPY, SB_SUM, k % 4 == 1 ? SB_REVERSE : 0, .axis = 1};
    put_dense(&c, OUT, SB_F16, SHAPE(s[0], s[1], s[2]));
    array *in = put_dense(&c, IN, SB_F16, SHAPE(s[0], s[1], s[2]));
    for (int64_t i = 2, stride = 1; i >= 0; stride *= s[order[i--]]) in->strides[order[i]] = stride;
    in->omits_strides = false;
    draw_around(in, 0, 100);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* Results that lie across their lines, lines whose rows share cache lines, and axes 0 and 2 with a tiny last one. */
static void reductions_of_odd_layouts(const target *t) {
  static const struct {
    int64_t shape[3], strides[3];
    int axis_count, axes[2];
  } cases[] = {{{70, 3, 37}, {1, 70, 210}, 1, {1}},
               {{41, 20, 19}, {1, 41, 820}, 1, {1}},
               {{300, 3, 5}, {18, 6, 1}, 1, {0}},
               {{6, 150, 2}, {300, 2, 1}, 2, {0, 2}}};
  static const sb_dtype types[] = {SB_BF16, SB_F32};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(cases) * COUNT_OF(types) * 2; k++) {
    const int n = k / 2 / COUNT_OF(types);
    const int64_t *s = cases[n].shape;
    const sb_dtype type = types[k / 2 % COUNT_OF(types)];
    call c = {k % 2 ? ARGMAX : REDUCE, SB_SUM, .axis_count = cases[n].axis_count,
              .axes = {cases[n].axes[0], cases[n].axes[1]}};
    extents kept = SHAPE(s[0], s[1], s[2]);
    for (int a = 0; a < c.axis_count; a++) kept.lengths[c.axes[a]] = 1;
    put_dense(&c, OUT, k % 2 ? SB_I32 : type, kept);
    draw_around(put_strided(&c, IN, type, SHAPE(s[0], s[1], s[2]), cases[n].strides), 0, 100);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* Where the output is not transposed, a thread takes several columns in turn. */
static void long_segments_of_transposed_rows(const target *t) {
  enum { ROWS = 300, SEGMENTS = 12 };
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < 3; k++) {
    const bool scans = k == 1, is_out_transposed = k < 2;
    const int64_t width = is_out_transposed ? 5 : 37;
    call c = {scans ? SEGMENT_SCAN : SEGMENT_REDUCE, SB_SUM};
    put_matrix(&c, OUT, SB_F32, scans ? ROWS : SEGMENTS, width, is_out_transposed);
    draw_around(put_matrix(&c, IN, SB_F32, ROWS, width, true), 0, 100);
    const array *offsets = put_dense(&c, OFFSETS, SB_I32, SHAPE(SEGMENTS + 1));
    for (int64_t s = 0; s <= SEGMENTS; s++) set_number(offsets, s, 2 * s * s + 1);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

static void long_segments_of_wide_transposed_rows(const target *t) {
  enum { ROWS = 70, WIDTH = 270 };
  sb_context *ctx = open_target(t);
  call c = {SEGMENT_SCAN, SB_SUM};
  put_dense(&c, OUT, SB_U8, SHAPE(ROWS, WIDTH));
  draw_around(put_matrix(&c, IN, SB_U8, ROWS, WIDTH, true), 100, 100);
  const array *offsets = put_dense(&c, OFFSETS, SB_I32, SHAPE(3));
  for (int64_t s = 0; s < 3; s++) set_number(offsets, s, 8 * s * s * s + 1);
  CHECK_CALL(ctx, &c);
  sb_close(ctx);
}

static void short_segments_of_a_few_transposed_rows(const target *t) {
  enum { ROWS = 5, WIDTH = 70, SEGMENTS = 2 };
  sb_context *ctx = open_eager_target(t);
  for (int scans = 0; scans < 2; scans++) {
    call c = {scans ? SEGMENT_SCAN : SEGMENT_REDUCE, SB_SUM};
    put_dense(&c, OUT, SB_F32, SHAPE(scans ? ROWS : SEGMENTS, WIDTH));
    draw_around(put_matrix(&c, IN, SB_F32, ROWS, WIDTH, true), 0, 100);
    const array *offsets = put_dense(&c, OFFSETS, SB_I32, SHAPE(SEGMENTS + 1));
    for (int64_t s = 0; s <= SEGMENTS; s++) set_number(offsets, s, s * s);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

static void histograms_of_columns(const target *t) {
  static const struct {
    int64_t shape[3], strides[3], bins;
  } cases[] = {{{1, 600, 19}, {0, 19, 1}, 40},  /* padded rows of counters, under several locks */
               {{9, 2, 20}, {1, 9, 18}, 2},     /* tiny histograms, whose order in the output is another */
               {{1, 70, 37}, {0, 37, 1}, 420}}; /* too many bins for tables, so neighbours take turns */
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(cases); k++) {
    const int64_t *s = cases[k].shape;
    call c = {HISTOGRAM, .axis_count = 1, .axes = {1}, .low = 20, .high = 180};
    put_dense(&c, OUT, SB_I32, SHAPE(s[0], s[2], cases[k].bins));
    draw_around(put_strided(&c, IN, k ? SB_F32 : SB_U8, SHAPE(s[0], s[1], s[2]), cases[k].strides), 100, 100);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

static void short_rows_of_queries_in_one_sorted_vector(const target *t) {
  sb_context *ctx = open_eager_target(t);
  call c = {SEARCHSORTED};
  put_dense(&c, OUT, SB_I32, SHAPE(400, 3));
  const array *sorted = put_dense(&c, IN, SB_F32, SHAPE(50));
  for (int64_t i = 0; i < 50; i++) set_number(sorted, i, 4 * i);
  draw_around(put_strided(&c, QUERIES, SB_F32, SHAPE(400, 3), (int64_t[]){4, 1}), 100, 100);
  CHECK_CALL(ctx, &c);
  sb_close(ctx);
}

/* The most and the fewest bins for tuples of each length. Some samples have no bin. */
static void long_histograms_with_few_bins(const target *t) {
  static const int64_t bins[] = {1, 7, 8, 15, 16, 63, 64};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(bins); k++) {
    call c = {HISTOGRAM, .axis_count = 1, .axes = {0}, .low = -60, .high = 60};
    put_dense(&c, OUT, SB_I32, SHAPE(bins[k]));
    draw_around(put_dense(&c, IN, SB_F32, SHAPE(13001)), 0, 100);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

const test cpu_shape_tests[] = {
    TEST(lines_of_narrow_numbers, ON_CPU),
    TEST(exclusive_scans_of_single_halves, ON_CPU),
    TEST(addends_that_are_interleaved_or_transposed, ON_ALL),
    TEST(addends_that_are_added_as_they_lie, ON_CPU),
    TEST(scans_down_a_few_transposed_columns, ON_CPU),
    TEST(axes_in_any_order, ON_CPU),
    TEST(reductions_of_odd_layouts, ON_CPU),
    TEST(long_segments_of_transposed_rows, ON_CPU),
    TEST(long_segments_of_wide_transposed_rows, ON_CPU),
    TEST(short_segments_of_a_few_transposed_rows, ON_CPU),
    TEST(histograms_of_columns, ON_CPU),
    TEST(short_rows_of_queries_in_one_sorted_vector, ON_CPU),
    TEST(long_histograms_with_few_bins, ON_CPU),
    {0},
};
