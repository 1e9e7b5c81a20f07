/* Shapes that the CPU copies, gathers or selects by a plan of its own, and which random cases seldom have. */
#include "suite/groups.h"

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

const test cpu_move_tests[] = {
    TEST(copies_across_the_inputs_runs, ON_CPU),
    TEST(narrow_rows_in_any_layout, ON_CPU),
    TEST(gathered_rows_whose_elements_lie_apart, ON_CPU),
    TEST(picks_from_many_short_lines, ON_CPU),
    TEST(elements_taken_from_interleaved_batches, ON_CPU),
    TEST(gathered_runs_of_bytes_at_odd_strides, ON_CPU),
    TEST(strided_elements_selected, ON_CPU),
    TEST(entries_selected_in_boxes, ON_CPU),
    {0},
};
