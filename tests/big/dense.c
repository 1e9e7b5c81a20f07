/* Scans, reductions, copies and gathers. */
#include "big/blocks.h"

static void scan_in_place(const target *t) {
  int64_t n = TWO_TO(32) + 3;
  begin(t, n, 0);
  for (int k = 0; k < 3; k++) poke(large + k * TWO_TO(31), 1);
  CHECK_OK(sb_scan(ctx, LINE(large, SB_U8, n), LINE(large, SB_U8, n), 0, SB_SUM, 0));
  for (int k = 0; k < 3; k++) check_run(large + k * TWO_TO(31), k < 2 ? TWO_TO(31) : 3, k + 1, 0);
  CHECK_EQUAL(peek(large + n, 1), GUARD);
}

static void scan_rows_that_together_pass_2_32(const target *t) {
  int64_t n = TWO_TO(30) + 7;
  begin(t, 5 * n, 1);
  CHECK_OK(sb_scan(ctx, MATRIX(large, SB_U8, 5, n), MATRIX(large, SB_U8, 5, n), 1, SB_SUM, 0));
  for (int row = 0; row < 5; row++) {
    check_run(large + row * n, n, 1, 1);
    CHECK_EQUAL(peek(large + row * n + n - 1, 1), 7);
  }
}

static void scan_columns_in_reverse(const target *t) {
  int64_t n = TWO_TO(30) + 7;
  begin(t, 5 * n, 1);
  CHECK_OK(sb_scan(ctx, MATRIX(large, SB_U8, 5, n), MATRIX(large, SB_U8, 5, n), 0, SB_SUM, SB_REVERSE));
  for (int row = 0; row < 5; row++) check_run(large + row * n, n, 5 - row, 0);
}

static void count_flags(const target *t) {
  int64_t n = TWO_TO(32) + 5;
  begin(t, n, 1);
  CHECK_OK(sb_reduce(ctx, ONE(small, SB_I64), LINE(large, SB_BOOL, n), NULL, -1, SB_SUM));
  CHECK_EQUAL(peek(small, 8), 4294967301);
  CHECK_OK(sb_reduce(ctx, LINE(small, SB_I64, 3), MATRIX(large, SB_BOOL, n / 3, 3), (int[]){0}, 1, SB_SUM));
  for (int column = 0; column < 3; column++) CHECK_EQUAL(peek(small + 8 * column, 8), n / 3);
}

static void find_far_positions(const target *t) {
  int64_t n = TWO_TO(32) + 9;
  begin(t, n, 5);
  poke(large + TWO_TO(31) + 7, 4);
  poke(large + TWO_TO(32) + 1, 4);
  poke(large + TWO_TO(32) + 3, 6);
  poke(large + TWO_TO(32) + 8, 6);
  CHECK_OK(sb_argmin(ctx, ONE(small, SB_I64), LINE(large, SB_U8, n), NULL, -1));
  CHECK_EQUAL(peek(small, 8), 2147483655);
  CHECK_OK(sb_argmax(ctx, ONE(small, SB_I64), LINE(large, SB_U8, n), NULL, -1));
  CHECK_EQUAL(peek(small, 8), TWO_TO(32) + 3);
}

static void fill_copy_and_add(const target *t) {
  int64_t n = TWO_TO(32) + 11;
  begin(t, n, 3);
  check_marked(large, n, 3, 3);
  uint8_t *other = allocate(n + 1);
  poke(other + n, GUARD);
  poke(large + n - 1, 4);
  CHECK_OK(sb_copy(ctx, LINE(other, SB_I8, n), LINE(large, SB_U8, n)));
  check_marked(other, n, 3, 4);
  const sb_tensor inputs[] = {*LINE(other, SB_U8, n), *LINE(large, SB_U8, n), *LINE(large, SB_U8, n)};
  CHECK_OK(sb_add_n(ctx, &inputs[0], inputs, COUNT_OF(inputs)));
  check_marked(other, n, 9, 12);
  CHECK_OK(sb_copy(ctx, LINE(other, SB_U8, n), LINE(large, SB_U8, n)));
  check_marked(other, n, 3, 4);
  sb_free(ctx, other);
}

static void gather_from_far_rows(const target *t) {
  int64_t n = TWO_TO(32) + 9, indices[] = {n - 1, 8, TWO_TO(31), n};
  begin(t, n, 1);
  poke(large + n - 1, 2);
  poke(large + TWO_TO(31), 3);
  CHECK_OK(sb_upload(ctx, small, indices, sizeof indices));
  uint8_t *out = small + sizeof indices, *first_bad = out + 8;
  CHECK_OK(sb_gather(ctx, LINE(out, SB_U8, 4), LINE(large, SB_U8, n), LINE(small, SB_I64, 4), 0, 0, SB_INDEX_ZERO,
                     (int64_t *)first_bad));
  CHECK_EQUAL(peek(out, 4), 0x00030102);
  CHECK_EQUAL(peek(first_bad, 8), 3);
}

/* The indices are two rows, each one index repeated: a good one and then a bad one. */
static void gather_with_far_positions(const target *t) {
  int64_t n = TWO_TO(32) + 2;
  begin(t, 2 * n, 1);
  CHECK_OK(sb_upload(ctx, small, (int32_t[]){1, 2, 0x0605}, 12));
  sb_tensor indices = {small, SB_I32, 2, NUMBERS(2, n), NUMBERS(1, 0)};
  CHECK_OK(sb_gather(ctx, MATRIX(large, SB_U8, 2, n), LINE(small + 8, SB_U8, 2), &indices, 0, 0, SB_INDEX_WRAP,
                     (int64_t *)(small + 16)));
  check_run(large, n, 6, 0);
  check_marked(large + n, n, 5, 5);
  CHECK_EQUAL(peek(small + 16, 8), n);
}

static void column_sums_do_not_stall(const target *t) {
  enum { ROWS = 17000000 };
  begin(t, 2 * ROWS * sizeof(float), 0);
  float sums[2];
  CHECK_OK(sb_fill(ctx, MATRIX(large, SB_F32, ROWS, 2), &(float){1}));
  CHECK_OK(sb_reduce(ctx, LINE(small, SB_F32, 2), MATRIX(large, SB_F32, ROWS, 2), (int[]){0}, 1, SB_SUM));
  CHECK_OK(sb_download(ctx, sums, small, sizeof sums));
  CHECK(sums[0] == ROWS && sums[1] == ROWS);
}

/* Only inputs of many megabytes can tell 5% from the 2 MiB that is always allowed. */
static void scratch_is_a_small_part_of_the_input(const target *t) {
  enum { BYTES = 1 << 27 };
  static const int64_t sides[] = {1, 2, 3, 16, 100, 1025, 8193, 1 << 16};
  begin(t, BYTES, 0);
  uint8_t *out = allocate(2 * BYTES);
  watched_allocator *w = open_allocator(t);
  for (int k = 0; k < 4 * COUNT_OF(sides); k++) {
    int axis = k % 2;
    int64_t side = sides[k / 4], other = BYTES / 2 / side, rows = k & 2 ? side : other, columns = k & 2 ? other : side;
    const sb_tensor *in = MATRIX(large, SB_BF16, rows, columns);
    int64_t kept = axis ? rows : columns;
    watch_scratch(ctx, w);
    CHECK_OK(sb_scan(ctx, in, in, axis, SB_SUM, 0));
    CHECK_OK(sb_reduce(ctx, LINE(out, SB_BF16, kept), in, &axis, 1, SB_SUM));
    CHECK_OK(sb_argmax(ctx, LINE(out, SB_I32, kept), in, &axis, 1));
    if (w->peak_bytes > scratch_limit(SCAN, BYTES)) {
      STOP("bf16 (%lld, %lld), axis %d, takes %zu bytes of scratch", (long long)rows, (long long)columns, axis,
           w->peak_bytes);
    }
  }
  close_allocator(w);
  sb_free(ctx, out);
}

const test dense_gigabyte_tests[] = {
    TEST(scan_in_place, ON_ALL),
    TEST(scan_rows_that_together_pass_2_32, ON_ALL),
    TEST(scan_columns_in_reverse, ON_ALL),
    TEST(count_flags, ON_ALL),
    TEST(find_far_positions, ON_ALL),
    TEST(fill_copy_and_add, ON_ALL),
    TEST(gather_from_far_rows, ON_ALL),
    TEST(gather_with_far_positions, ON_ALL),
    {0},
};

const test dense_megabyte_tests[] = {
    TEST(column_sums_do_not_stall, ON_ALL),
    TEST(scratch_is_a_small_part_of_the_input, ON_ALL),
    {0},
};
