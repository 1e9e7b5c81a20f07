/* Shapes for which the CPU has a plan of its own, and which random cases seldom have. */
#include "suite/groups.h"

/* Around `middle`, and ever further from it, so that running minima and maxima keep changing. */
static void draw_around(const array *a, double middle, double reach) {
  dice d = {1};
  const int64_t count = count_of(&a->shape);
  for (int64_t i = 0; i < count; i++)
    set_number(a, i, middle + reach * signed_fraction(&d) * (double)(count + 7 * i) / (double)(8 * count));
}

static array *put_strided(call *c, int place, sb_dtype type, extents shape, const int64_t *strides) {
  array view = dense_array(type, shape);
  for (int a = 0; a < shape.rank; a++) view.strides[a] = strides[a];
  view.omits_strides = false;
  const size_t guard = place == OUT ? GUARD_BYTES : 0;
  give_buffer(&view, guard, guard);
  return put_array(c, place, view);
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

/* Several tiles and bands, runs of several axes, short runs as entries, and rows that are reversed or stepped. */
static void copies_across_the_inputs_runs(const target *t) {
  static const struct {
    int64_t shape[4], strides[4];
  } cases[] = {{{1, 1, 83, 341}, {0, 0, 1, 83}},   {{1, 21, 70, 5}, {0, 1, 21, 1470}},
               {{3, 7, 2, 64}, {1, 3, 1344, 21}},  {{1, 19, 120, 3}, {0, 3, 57, 1}},
               {{1, 2, 35, 23}, {0, 805, -1, 35}}, {{1, 1, 18, 90}, {0, 0, 2, -36}},
               {{17, 4, 3, 2}, {1, 17, 136, 408}}, {{1, 9, 40, 7}, {0, 7, 63, 1}},
               {{1, 3, 3, 1290}, {0, 1, 3, 9}},    {{1, 90, 3, 4}, {0, 1, 90, 270}}};
  static const sb_dtype types[] = {SB_U8, SB_I16, SB_F32, SB_I64, SB_C128};
  sb_context *ctx = open_eager_target(t), *plain = open_target(t);
  for (int k = 0; k < COUNT_OF(cases) * COUNT_OF(types) * 2; k++) {
    const int64_t *s = cases[k / 2 / COUNT_OF(types)].shape, *strides = cases[k / 2 / COUNT_OF(types)].strides;
    const sb_dtype type = types[k / 2 % COUNT_OF(types)];
    call c = {COPY};
    put_dense(&c, OUT, type, SHAPE(s[0], s[1], s[2], s[3]));
    put_strided(&c, IN, type, SHAPE(s[0], s[1], s[2], s[3]), strides);
    CHECK_CALL(k % 2 ? plain : ctx, &c);
  }
  sb_close(plain);
  sb_close(ctx);
}

/* Cropped, reversed, stepped, parted and interleaved rows and tiny matrices, read and then also written. */
static void narrow_rows_in_any_layout(const target *t) {
  static const struct {
    int64_t shape[3], strides[3];
  } cases[] = {{{1, 401, 3}, {0, 4, 1}},   {{1, 401, 3}, {0, -3, 1}},  {{1, 1, 1100}, {0, 0, -2}},
               {{1, 3, 400}, {0, 1, 3}},   {{1, 400, 3}, {0, 1, 400}}, {{90, 3, 5}, {15, 1, 3}},
               {{1, 200, 7}, {0, 1, 200}}, {{9, 12, 13}, {156, 1, 12}}};
  static const sb_dtype types[] = {SB_U8, SB_I16, SB_F32, SB_I64};
  sb_context *ctx = open_target(t);
  for (int k = 0; k < COUNT_OF(cases) * COUNT_OF(types) * 2; k++) {
    const int64_t *s = cases[k / 2 / COUNT_OF(types)].shape, *strides = cases[k / 2 / COUNT_OF(types)].strides;
    const sb_dtype type = types[k / 2 % COUNT_OF(types)];
    call c = {COPY};
    for (int place = OUT; place <= IN; place++) {
      if (place == k % 2) put_strided(&c, place, type, SHAPE(s[0], s[1], s[2]), strides);
      if (place != k % 2) put_dense(&c, place, type, SHAPE(s[0], s[1], s[2]));
    }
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

/* Each batch has its own indices. Half the calls have a bad one. */
static void gathered_rows_whose_elements_lie_apart(const target *t) {
  static const struct {
    int64_t batches, rows, width, picks, leap; /* from one index to the next */
    int64_t in[3], out[3];                     /* the strides */
  } cases[] = {
      {2, 7, 300, 9, 3, {2100, 1, 7}, {2700, 300, 1}},      /* a panel for each thread */
      {2, 7, 901, 9, 3, {6307, 1, 7}, {8109, 901, 1}},      /* whose strips overlap */
      {2, 5, 200, 6, 3, {1, 2, 10}, {1200, 200, 1}},        /* or have the batches in them */
      {2, 150, 70, 70, 67, {10500, 1, 150}, {4900, 70, 1}}, /* a shared panel */
      {2, 150, 70, 70, 2, {10500, 1, 150}, {4900, 70, 1}},  /* close indices, and so tiles */
      {2, 40, 5, 300, 7, {400, 10, 2}, {1500, 5, 1}},       /* tiles of compact rows */
      {2, 40, 13, 70, 7, {520, 13, -1}, {910, 13, 1}},      /* that are reversed */
      {2, 40, 9, 30, 7, {360, 9, 1}, {270, 1, 30}},         /* or leave transposed */
      {2, 5, 200, 6, 3, {1000, 1, 5}, {1200, 1, 6}},        /* short columns on both sides */
      {2, 90, 11, 150, 7, {990, 1, 90}, {1650, 1, 150}},    /* and long ones */
      {70, 20, 2, 9, 7, {1, 70, 1400}, {18, 2, 1}},         /* panels of batches */
      {70, 12, 3, 5, 7, {3, 210, 1}, {15, 3, 1}},           /* whose rows are adjacent bytes */
      {300, 30, 1, 9, 7, {1, 300, 0}, {1, 300, 0}},         /* batches side by side, in a panel for each thread */
      {70, 300, 1, 80, 7, {1, 70, 0}, {1, 70, 0}},          /* or in a shared one */
  };
  static const sb_dtype types[] = {SB_U8, SB_I16, SB_F64};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(cases) * 2; k++) {
    const int n = k / 2;
    const sb_dtype type = types[k % COUNT_OF(types)];
    const int64_t batches = cases[n].batches, rows = cases[n].rows, picks = cases[n].picks;
    call c = {GATHER, .axis = 1, .batch_dims = 1, .mode = SB_INDEX_ZERO};
    put_strided(&c, OUT, type, SHAPE(batches, picks, cases[n].width), cases[n].out);
    put_strided(&c, IN, type, SHAPE(batches, rows, cases[n].width), cases[n].in);
    const array *indices = put_dense(&c, INDICES, SB_I32, SHAPE(batches, picks));
    for (int64_t i = 0; i < batches * picks; i++) set_number(indices, i, (i * cases[n].leap + i / rows) % rows);
    if (k % 2) set_number(indices, picks + 2, rows);
    add_dense(&c, SB_I64, SCALAR);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* Several lines to a vector, several vectors to a line, and lines that fall, or have gaps on either side. */
static void picks_from_many_short_lines(const target *t) {
  enum { LINES = 1100 };
  static const struct {
    int64_t length, picks, in[2], out_step;
  } cases[] = {{5, 5, {5, 1}, 5}, {9, 7, {-11, -1}, 7}, {47, 70, {47, 1}, 70}, {20, 33, {41, 2}, 35}};
  static const sb_dtype types[] = {SB_U8, SB_I16, SB_F32};
  sb_context *ctx = open_target(t), *eager = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(cases) * COUNT_OF(types); k++) {
    const int n = k / COUNT_OF(types);
    const sb_dtype type = types[k % COUNT_OF(types)];
    call c = {GATHER, .axis = 1};
    put_strided(&c, OUT, type, SHAPE(LINES, cases[n].picks), (int64_t[]){cases[n].out_step, 1});
    put_strided(&c, IN, type, SHAPE(LINES, cases[n].length), cases[n].in);
    const array *indices = put_dense(&c, INDICES, SB_I32, SHAPE(cases[n].picks));
    for (int64_t i = 0; i < cases[n].picks; i++) set_number(indices, i, (i * 13 + 2) % cases[n].length);
    add_dense(&c, SB_I64, SCALAR);
    CHECK_CALL(n ? ctx : eager, &c);
  }
  sb_close(eager);
  sb_close(ctx);
}

/* Batches share cache lines, and each element has an index of its own. */
static void elements_taken_from_interleaved_batches(const target *t) {
  enum { BATCHES = 40, ROWS = 90, WIDTH = 3, PICKS = 30, TAKEN = BATCHES * PICKS * WIDTH };
  static int16_t table[ROWS][BATCHES][WIDTH], out[TAKEN];
  static int32_t indices[TAKEN];
  for (int i = 0; i < ROWS * BATCHES * WIDTH; i++)
    table[i / (BATCHES * WIDTH)][i / WIDTH % BATCHES][i % WIDTH] = (int16_t)i;
  for (int i = 0; i < TAKEN; i++) indices[i] = i * 37 % ROWS;
  const int64_t shape[] = {BATCHES, PICKS, WIDTH};
  const sb_tensor in = {table, SB_I16, 3, (int64_t[]){BATCHES, ROWS, WIDTH},
                        (int64_t[]){WIDTH, (int64_t)BATCHES * WIDTH, 1}};
  sb_context *ctx = open_eager_target(t);
  CHECK_OK(
      sb_take_along_axis(ctx, &(sb_tensor){out, SB_I16, 3, shape}, &in, &(sb_tensor){indices, SB_I32, 3, shape}, 1));
  CHECK(sb_scratch_bytes(ctx) > 0);
  int wrong = 0;
  for (int i = 0; i < TAKEN; i++) wrong += out[i] != table[indices[i]][i / (PICKS * WIDTH)][i % WIDTH];
  CHECK(wrong == 0);
  sb_close(ctx);
}

/* Each run is moved as one element, to or from places that are no multiple of its size apart. */
static void gathered_runs_of_bytes_at_odd_strides(const target *t) {
  sb_context *ctx = open_target(t);
  for (int k = 0; k < 6; k++) {
    const bool is_out_odd = k % 2;
    const int64_t run = 2 << k / 2, columns = is_out_odd ? 20 : 2, rows = is_out_odd ? 9 : 2400;
    const int64_t picks = is_out_odd ? 100 : 600, step = run + is_out_odd;
    call c = {GATHER};
    put_strided(&c, OUT, SB_U8, SHAPE(picks, columns, run), (int64_t[]){columns * step, step, 1});
    put_strided(&c, IN, SB_U8, SHAPE(rows, columns, run), (int64_t[]){run + 1, rows * (run + 1), 1});
    const array *indices = put_dense(&c, INDICES, SB_I32, SHAPE(picks));
    for (int64_t i = 0; i < picks; i++) set_number(indices, i, i * 67 % rows);
    add_dense(&c, SB_I64, SCALAR);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* Stepped elements are packed and compacted, and rows with gaps on two axes are read as a mapping. */
static void strided_elements_selected(const target *t) {
  static const int64_t strides[][3] = {{420, 140, 2}, {230, 75, 1}};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(strides); k++) {
    call c = {SELECT};
    put_dense(&c, OUT, SB_I16, SHAPE(630));
    put_dense(&c, COUNT, SB_I64, SCALAR);
    put_strided(&c, IN, SB_I16, SHAPE(3, 3, 70), strides[k]);
    const array *mask = put_dense(&c, MASK, SB_BOOL, SHAPE(3, 3, 70));
    for (int64_t i = 0; i < 630; i++) set_number(mask, i, i * i % 7 < 3);
    CHECK_CALL(ctx, &c);
  }
  sb_close(ctx);
}

/* Few marks are picked where they lie, and many are packed. One output has too little room. */
static void entries_selected_in_boxes(const target *t) {
  static const struct {
    sb_dtype type;
    int64_t shape[3], strides[3];
  } cases[] = {{SB_F32, {1, 99, 150}, {0, 1, 99}},     /* transposed entries, in strips */
               {SB_F64, {1, 64, 70}, {0, 1, 64}},      /* whose columns share sets of the cache */
               {SB_F32, {19, 45, 4}, {1, 19, 855}},    /* all axes transposed */
               {SB_I64, {40, 70, 1}, {1, 40, 0}},      /* only the mask's */
               {SB_C64, {70, 5, 3}, {15, 1, 5}},       /* tiny matrices */
               {SB_I16, {400, 2, 2}, {4, -2, 1}},      /* short batches */
               {SB_F32, {3, 200, 3}, {-700, 3, 1}},    /* long ones, which are never packed */
               {SB_I16, {1, 300, 9}, {0, 9, -1}},      /* reversed entries */
               {SB_U8, {1, 66000, 2}, {0, 1, 66000}}}; /* more flags in a box than in a chunk */
  static const int percents[] = {3, 60, 30};
  sb_context *eager = open_eager_target(t), *plain = open_target(t);
  dice d = {1};
  for (int k = 0; k < COUNT_OF(cases) * COUNT_OF(percents); k++) {
    const int n = k / COUNT_OF(percents), turn = k % COUNT_OF(percents);
    const int64_t *s = cases[n].shape, flags = s[0] * s[1];
    const bool is_long = n == COUNT_OF(cases) - 1;
    if (is_long && turn) break;
    call c = {turn == 2 ? PARTITION : SELECT};
    put_dense(&c, OUT, cases[n].type, SHAPE(turn == 2 ? flags : flags / 2, s[2]));
    put_dense(&c, COUNT, SB_I64, SCALAR);
    put_strided(&c, IN, cases[n].type, SHAPE(s[0], s[1], s[2]), cases[n].strides);
    const array *mask = put_dense(&c, MASK, SB_BOOL, SHAPE(s[0], s[1]));
    for (int64_t i = 0; i < flags; i++) set_number(mask, i, below(&d, 100) < percents[turn]);
    CHECK_CALL(is_long ? plain : eager, &c);
  }
  sb_close(plain);
  sb_close(eager);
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
    TEST(copies_across_the_inputs_runs, ON_CPU),
    TEST(narrow_rows_in_any_layout, ON_CPU),
    TEST(reductions_of_odd_layouts, ON_CPU),
    TEST(long_segments_of_transposed_rows, ON_CPU),
    TEST(long_segments_of_wide_transposed_rows, ON_CPU),
    TEST(short_segments_of_a_few_transposed_rows, ON_CPU),
    TEST(gathered_rows_whose_elements_lie_apart, ON_CPU),
    TEST(picks_from_many_short_lines, ON_CPU),
    TEST(elements_taken_from_interleaved_batches, ON_CPU),
    TEST(gathered_runs_of_bytes_at_odd_strides, ON_CPU),
    TEST(strided_elements_selected, ON_CPU),
    TEST(entries_selected_in_boxes, ON_CPU),
    TEST(histograms_of_columns, ON_CPU),
    TEST(short_rows_of_queries_in_one_sorted_vector, ON_CPU),
    TEST(long_histograms_with_few_bins, ON_CPU),
    {0},
};
