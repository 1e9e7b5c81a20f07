/* The sorts and top-k. */
#include "big/blocks.h"
#include "operations/definition.h"

/* Ones, but for three zeros and two threes. */
static void begin_keys(const target *t, int64_t n) {
  const int64_t zeros[] = {TWO_TO(31) + 1, TWO_TO(32), n - 1}, threes[] = {2, TWO_TO(32) + 3};
  begin(t, n, 1);
  for (int i = 0; i < COUNT_OF(zeros); i++) poke(large + zeros[i], 0);
  for (int i = 0; i < COUNT_OF(threes); i++) poke(large + threes[i], 3);
}

/* With its scratch, 9 GB. */
static void sort_more_than_2_32_keys(const target *t) {
  int64_t n = TWO_TO(32) + 21;
  begin_keys(t, n);
  const sb_tensor *keys = LINE(large, SB_U8, n);
  CHECK_OK(sb_sort(ctx, keys, keys, 0, 0));
  check_run(large, 3, 0, 0);
  check_run(large + 3, n - 5, 1, 0);
  check_marked(large + n - 2, 2, 3, 3);
}

/* The values are narrow positions: their places modulo 256. With its scratch, 20 GB. */
static void sort_more_than_2_32_pairs(const target *t) {
  int64_t n = TWO_TO(32) + 21;
  begin_keys(t, n);
  uint8_t *moved = allocate(n);
  const sb_tensor *keys = LINE(large, SB_U8, n), *values = LINE(moved, SB_U8, n);
  CHECK_OK(sb_fill(ctx, values, &(uint8_t){1}));
  CHECK_OK(sb_scan(ctx, values, values, 0, SB_SUM, SB_EXCLUSIVE));
  CHECK_OK(sb_sort_pairs(ctx, keys, values, keys, values, 0, SB_DESCENDING));
  CHECK_EQUAL(peek(moved, 4), 0x01000302);
  check_run(moved + 4, TWO_TO(31) - 2, 3, 1);
  check_run(moved + TWO_TO(31) + 2, TWO_TO(31) - 2, 2, 1);
  CHECK_EQUAL(peek(moved + TWO_TO(32), 2), 0x0201);
  check_run(moved + TWO_TO(32) + 2, 16, 4, 1);
  CHECK_EQUAL(peek(moved + n - 3, 3), 0x140001);
  check_run(large, 2, 3, 0);
  check_run(large + 2, n - 5, 1, 0);
  check_marked(large + n - 3, 3, 0, 0);
  sb_free(ctx, moved);
}

/* The i64 positions of one such row would take 34 GB. Short rows need no scratch, which keeps this to 22 GB. */
static void argsort_rows_that_together_pass_2_32(const target *t) {
  enum { LENGTH = 256 };
  int64_t rows = TWO_TO(24) + 3, n = rows * LENGTH;
  begin(t, n, 1);
  uint8_t *positions = allocate(4 * n);
  const int64_t marked[] = {0, TWO_TO(23), TWO_TO(24), rows - 1};
  for (int i = 0; i < COUNT_OF(marked); i++) poke(large + marked[i] * LENGTH + 10 + i, 0);
  CHECK_OK(sb_argsort(ctx, MATRIX(positions, SB_I32, rows, LENGTH), NULL, MATRIX(large, SB_U8, rows, LENGTH), 1, 0));
  for (int i = 0; i < COUNT_OF(marked); i++) {
    const uint8_t *row = positions + 4 * marked[i] * LENGTH;
    for (int j = 0; j < LENGTH; j++) CHECK_EQUAL(peek(row + 4 * j, 4), j == 0 ? 10 + i : j - (j <= 10 + i));
  }
  CHECK_OK(sb_reduce(ctx, ONE(small, SB_I64), LINE(positions, SB_I32, n), NULL, -1, SB_SUM));
  CHECK_EQUAL(peek(small, 8), n / 2 * (LENGTH - 1));
  sb_free(ctx, positions);
}

static void top_k_finds_far_positions(const target *t) {
  int64_t n = TWO_TO(32) + 21, smallest[] = {TWO_TO(31) + 1, TWO_TO(32), n - 1, 0, 1, 3};
  begin_keys(t, n);
  CHECK_OK(sb_top_k(ctx, NULL, LINE(small, SB_I64, 6), LINE(large, SB_U8, n), 0, SB_SMALLEST));
  for (int i = 0; i < COUNT_OF(smallest); i++) CHECK_EQUAL(peek(small + 8 * i, 8), smallest[i]);
}

/* Only inputs of many megabytes can tell 15% from the 2 MiB that is always allowed. */
static void check_scratch(sb_context *sorter, watched_allocator *w, call *c) {
  upload_call(sorter, c);
  watch_scratch(sorter, w);
  CHECK_OK(issue_call(sorter, c));
  CHECK_OK(sb_sync(sorter));
  size_t limit = scratch_limit(c->operation, 0) + definitions[c->operation]->scratch_bytes(c);
  CHECK(limit < NO_PROMISE);
  if (w->peak_bytes > limit) {
    print_call(c);
    STOP("it takes %zu bytes of scratch, but only %zu are promised", w->peak_bytes, limit);
  }
  free_call(c);
}

typedef struct sort_variant {
  operation operation;
  sb_dtype keys, moved;
  enum { APART, IN_PLACE, NO_KEYS_OUT } form;
  int64_t length; /* of a row or a segment; 0 for all */
} sort_variant;

/* The keys are the junk of their buffer. */
static call call_of(sort_variant v, int64_t n) {
  call c = {v.operation, .axis = -1};
  bool segmented = v.operation >= SEGMENT_SORT;
  extents shape = v.length && !segmented ? SHAPE(n / v.length, v.length) : SHAPE(n);
  put_dense(&c, IN, v.keys, shape);
  int sorted = v.moved ? SORTED : OUT;
  if (v.moved) put_dense(&c, OUT, v.moved, shape);
  if (v.form == APART) put_dense(&c, sorted, v.keys, shape);
  if (v.form == IN_PLACE) put_array(&c, sorted, share_array(&c.arrays[IN]));
  if (v.operation == SORT_PAIRS) put_array(&c, VALUES, share_array(&c.arrays[OUT]));
  if (segmented) put_dense(&c, OFFSETS, SB_I32, SHAPE(n / v.length + 1));
  for (int64_t s = 0; segmented && s <= n / v.length; s++) set_number(&c.arrays[OFFSETS], s, s * v.length);
  return c;
}

static void sorts_take_one_copy_of_scratch(const target *t) {
  static const sort_variant variants[] = {
      {SORT, SB_F32, 0, APART},
      {SORT, SB_U8, 0, IN_PLACE},
      {SORT, SB_BF16, 0, APART},
      {SORT, SB_I64, 0, IN_PLACE},
      {SORT, SB_F32, 0, APART, 50000},
      {ARGSORT, SB_F32, SB_I32, APART},
      {ARGSORT, SB_F32, SB_I32, NO_KEYS_OUT},
      {ARGSORT, SB_BF16, SB_I64, NO_KEYS_OUT, 1 << 20},
      {SORT_PAIRS, SB_U8, SB_U8, IN_PLACE},
      {SORT_PAIRS, SB_I64, SB_F32, IN_PLACE},
      {SEGMENT_SORT, SB_F32, 0, APART, 33},
      {SEGMENT_SORT, SB_U8, 0, IN_PLACE, 44033},
      {SEGMENT_ARGSORT, SB_F32, SB_I32, NO_KEYS_OUT, 1 << 22},
  };
  sb_context *sorter = open_target(t);
  watched_allocator *w = open_allocator(t);
  for (int k = 0; k < COUNT_OF(variants); k++) {
    call c = call_of(variants[k], TWO_TO(t->kind & ON_HARDWARE ? 25 : 22));
    check_scratch(sorter, w, &c);
  }
  close_allocator(w);
  sb_close(sorter);
}

const test sort_gigabyte_tests[] = {
    TEST(sort_more_than_2_32_keys, ON_ALL),
    TEST(sort_more_than_2_32_pairs, ON_HARDWARE),
    TEST(argsort_rows_that_together_pass_2_32, ON_HARDWARE),
    TEST(top_k_finds_far_positions, ON_ALL),
    {0},
};

const test sort_megabyte_tests[] = {TEST(sorts_take_one_copy_of_scratch, ON_ALL), {0}};
