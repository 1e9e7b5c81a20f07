/* Segments, selection, runs, histograms and search. */
#include <stdlib.h>

#include "big/blocks.h"

/* Places in the small block, after its results. */
#define THE_COUNT ((int64_t *)(small + 1024))
#define THE_OFFSETS (small + 2048)

#define CHECK_SMALL(...)                                                          \
  for (size_t i = 0; i < sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t); i++) \
  CHECK_EQUAL(peek(small + 8 * i, 8), NUMBERS(__VA_ARGS__)[i])

static int64_t the_count(void) { return peek((const uint8_t *)THE_COUNT, 8); }

static void positions_of_far_flags(const target *t) {
  int64_t n = TWO_TO(32) + 10;
  begin(t, n, 0);
  poke(large + 3, 1);
  poke(large + TWO_TO(31) + 7, 1);
  CHECK_OK(sb_nonzero(ctx, LINE(small, SB_I64, 9), THE_COUNT, LINE(large, SB_BOOL, n)));
  CHECK_EQUAL(the_count(), 2);
  CHECK_SMALL(3, 2147483655);
  poke(large + n - 1, 1);
  CHECK_OK(sb_nonzero(ctx, MATRIX(small, SB_I64, 9, 2), THE_COUNT, MATRIX(large, SB_BOOL, 2, n / 2)));
  CHECK_EQUAL(the_count(), 3);
  CHECK_SMALL(0, 3, 1, 2, 1, n / 2 - 1);
}

/* The input is its own mask, and drops two zeros. */
static void select_more_than_2_32(const target *t) {
  int64_t n = TWO_TO(32) + 11;
  begin(t, n, 3);
  uint8_t *out = allocate(n - 1);
  poke(out + n - 2, GUARD);
  poke(large + 5, 0);
  poke(large + TWO_TO(32) + 1, 0);
  poke(large + n - 1, 4);
  CHECK_OK(sb_select(ctx, LINE(out, SB_U8, n - 1), THE_COUNT, LINE(large, SB_U8, n), LINE(large, SB_BOOL, n)));
  CHECK_EQUAL(the_count(), n - 2);
  check_marked(out, n - 2, 3, 4);
  sb_free(ctx, out);
}

static void a_segment_longer_than_2_32(const target *t) {
  int64_t n = TWO_TO(32) + 20, cuts[] = {1, 3, TWO_TO(32) + 8, TWO_TO(32) + 8, n};
  begin(t, n, 1);
  CHECK_OK(sb_upload(ctx, THE_OFFSETS, cuts, sizeof cuts));
  const sb_tensor *in = LINE(large, SB_U8, n), *offsets = LINE(THE_OFFSETS, SB_I64, 5);
  poke(large + TWO_TO(32) + 7, 2);
  CHECK_OK(sb_segment_reduce(ctx, LINE(small, SB_I64, 4), in, offsets, SB_SUM));
  CHECK_SMALL(2, TWO_TO(32) + 6, 0, 12);
  CHECK_OK(sb_segment_argmax(ctx, LINE(small, SB_I64, 4), in, offsets));
  CHECK_SMALL(1, TWO_TO(32) + 7, -1, TWO_TO(32) + 8);
  CHECK_OK(sb_segment_scan(ctx, in, in, offsets, SB_SUM, SB_EXCLUSIVE));
  CHECK_EQUAL(peek(large, 3), 0x010001);
  check_run(large + 3, TWO_TO(32) + 5, 0, 1);
  check_run(large + cuts[3], 12, 0, 1);
  CHECK_EQUAL(peek(large + n, 1), GUARD);
}

static void a_run_and_a_count_of_runs_past_2_32(const target *t) {
  int64_t n = TWO_TO(32) + 9;
  begin(t, n, 1);
  const sb_tensor *in = LINE(large, SB_U8, n);
  poke(large + TWO_TO(32) + 2, 2);
  CHECK_OK(sb_runs(ctx, NULL, LINE(small, SB_I64, 4), LINE(small + 32, SB_I64, 3), THE_COUNT, in));
  CHECK_EQUAL(the_count(), 3);
  CHECK_SMALL(0, TWO_TO(32) + 2, TWO_TO(32) + 3, n, TWO_TO(32) + 2, 1, 6);
  CHECK_OK(sb_scan(ctx, in, in, 0, SB_SUM, 0));
  CHECK_OK(sb_runs(ctx, NULL, LINE(small, SB_I64, 3), NULL, THE_COUNT, in));
  CHECK_EQUAL(the_count(), n);
  CHECK_SMALL(0, 1, 2);
}

static void a_bin_counts_past_2_32(const target *t) {
  int64_t n = TWO_TO(32) + 6;
  begin(t, n, 1);
  poke(large + n - 1, 2);
  CHECK_OK(sb_histogram(ctx, LINE(small, SB_I64, 2), LINE(large, SB_U8, n), NULL, -1, 0, 4, 0));
  CHECK_SMALL(4294967301, 1);
  CHECK_OK(sb_bincount(ctx, LINE(small, SB_I64, 4), THE_COUNT, LINE(large, SB_I8, n)));
  CHECK_EQUAL(the_count(), 3);
  CHECK_SMALL(0, 4294967301, 1, 0);
}

static void search_a_row_longer_than_2_32(const target *t) {
  int64_t n = TWO_TO(32) + 6;
  begin(t, n, 1);
  poke(large + n - 1, 2);
  CHECK_OK(sb_upload(ctx, THE_OFFSETS, (uint8_t[]){0, 1, 2}, 3));
  CHECK_OK(
      sb_searchsorted(ctx, LINE(small, SB_I64, 3), LINE(large, SB_U8, n), LINE(THE_OFFSETS, SB_U8, 3), SB_SIDE_RIGHT));
  CHECK_SMALL(0, n - 1, n);
}

static void counts_do_not_stall(const target *t) {
  enum { COPIES = 16777219 };
  begin(t, COPIES * sizeof(float), 0);
  CHECK_OK(sb_fill(ctx, LINE(large, SB_F32, COPIES), &(float){0.25F}));
  CHECK_OK(sb_histogram(ctx, LINE(small, SB_I64, 2), LINE(large, SB_F32, COPIES), NULL, -1, 0, 1, 0));
  CHECK_SMALL(16777219, 0);
}

/* Only inputs of many megabytes can tell 10% from the 2 MiB that is always allowed. */
enum { BYTES = 1 << 26 };

static void check_scratch(watched_allocator *w, operation o, int64_t input_bytes, int64_t variant) {
  if (w->peak_bytes > scratch_limit(o, (size_t)input_bytes)) {
    STOP("%s, variant %lld, takes %zu bytes of scratch for %lld of input", function_names[o], (long long)variant,
         w->peak_bytes, (long long)input_bytes);
  }
  watch_scratch(ctx, w);
}

enum { NARROW = 33 };

/* The contract's tree over each column. The imaginary parts are +0. */
static void total_rows(double totals[NARROW][2], const uint8_t *rows, int64_t count, sb_op op) {
  if (count == 1) {
    for (int c = 0; c < NARROW; c++) totals[c][0] = rows[c], totals[c][1] = 0;
    return;
  }
  int64_t left = TWO_TO(63 - __builtin_clzll((uint64_t)count - 1));
  double right[NARROW][2];
  total_rows(totals, rows, left, op);
  total_rows(right, rows + left * NARROW, count - left, op);
  for (int c = 0; c < NARROW; c++)
    totals[c][0] = op == SB_SUM ? totals[c][0] + right[c][0] : totals[c][0] * right[c][0];
}

/* So many rows of u8 into c128 that a GPU makes its pieces deeper than usual, to have fewer partials. They are ones but
   for about 64 odd numbers a column, so that a product is finite, and its rounding shows the order. */
static void check_narrow_rows(const target *t, watched_allocator *w, uint8_t *out) {
  const int64_t rows = TWO_TO(t->kind & ON_HARDWARE ? 20 : 17) + 2345, cuts[] = {0, 5, rows - 1000, rows};
  uint8_t *values = memset(zeroed((size_t)rows, NARROW), 1, (size_t)rows * NARROW);
  dice d = dice_of(1, 1);
  for (int i = 0; i < 64 * NARROW; i++) {
    int64_t place = below(&d, rows * NARROW);
    values[place] = (uint8_t)(roll(&d) | 1);
  }
  CHECK_OK(sb_upload(ctx, large, values, (size_t)rows * NARROW));
  CHECK_OK(sb_upload(ctx, THE_OFFSETS, cuts, sizeof cuts));
  for (int k = 0; k < 2; k++) {
    const sb_op op = k ? SB_PROD : SB_SUM;
    CHECK_OK(sb_segment_reduce(ctx, MATRIX(out, SB_C128, 3, NARROW), MATRIX(large, SB_U8, rows, NARROW),
                               LINE(THE_OFFSETS, SB_I64, 4), op));
    check_scratch(w, SEGMENT_REDUCE, rows * NARROW, NARROW);
    double expected[3][NARROW][2];
    for (int s = 0; s < 3; s++) total_rows(expected[s], values + cuts[s] * NARROW, cuts[s + 1] - cuts[s], op);
    for (size_t at = 0; at < sizeof expected; at += 8) {
      int64_t bits = 0;
      memcpy(&bits, (const char *)expected + at, 8);
      CHECK_EQUAL(peek(out + at, 8), bits);
    }
  }
  free(values);
}

/* Narrow elements with wide accumulators need the most. */
static void segments_take_little_scratch(const target *t) {
  static const struct {
    int32_t width, length;
  } variants[] = {{1, 33}, {1, 1025}, {1, BYTES}, {4, 257}, {512, 65}, {512, BYTES / 512}, {BYTES / 1024, 1024}};
  begin(t, BYTES, 1);
  uint8_t *out = allocate(BYTES / 2), *cuts = allocate(BYTES / 4);
  watched_allocator *w = open_allocator(t);
  for (int k = 0; k < COUNT_OF(variants); k++) {
    int64_t width = variants[k].width, rows = BYTES / width, n = rows / variants[k].length, bytes = BYTES + 4 * n;
    const sb_tensor *in = MATRIX(large, SB_U8, rows, width), *offsets = LINE(cuts, SB_I32, n + 1);
    CHECK_OK(sb_fill(ctx, offsets, &variants[k].length));
    CHECK_OK(sb_scan(ctx, offsets, offsets, 0, SB_SUM, SB_EXCLUSIVE));
    watch_scratch(ctx, w);
    CHECK_OK(sb_segment_reduce(ctx, MATRIX(out, SB_F64, n, width), in, offsets, SB_SUM));
    check_scratch(w, SEGMENT_REDUCE, bytes, k);
    CHECK_OK(sb_segment_argmax(ctx, MATRIX(out, SB_I64, n, width), in, offsets));
    check_scratch(w, SEGMENT_ARGMAX, bytes, k);
    CHECK_OK(sb_segment_scan(ctx, in, in, offsets, SB_MAX, 0));
    check_scratch(w, SEGMENT_SCAN, bytes, k);
  }
  check_narrow_rows(t, w, out);
  close_allocator(w);
  sb_free(ctx, out);
  sb_free(ctx, cuts);
}

static void selection_takes_little_scratch(const target *t) {
  static const int64_t widths[] = {1, 8, 80, 81, 4096};
  begin(t, BYTES, 1);
  uint8_t *out = allocate(BYTES);
  watched_allocator *w = open_allocator(t);
  watch_scratch(ctx, w);
  for (int k = 0; k < COUNT_OF(widths); k++) {
    int64_t rows = BYTES / widths[k];
    const sb_tensor *in = MATRIX(large, SB_U8, rows, widths[k]), *mask = LINE(large, SB_BOOL, rows);
    CHECK_OK(sb_select(ctx, MATRIX(out, SB_U8, rows, widths[k]), NULL, in, mask));
    check_scratch(w, SELECT, BYTES, k);
    CHECK_OK(sb_partition(ctx, MATRIX(out, SB_U8, rows, widths[k]), NULL, in, mask));
    check_scratch(w, PARTITION, BYTES, k);
  }
  const sb_tensor *in = LINE(large, SB_U8, BYTES);
  CHECK_OK(sb_nonzero(ctx, LINE(out, SB_I32, BYTES / 4), THE_COUNT, in));
  check_scratch(w, NONZERO, BYTES, 0);
  CHECK_OK(sb_runs(ctx, NULL, NULL, LINE(out, SB_I32, BYTES / 4), THE_COUNT, in));
  check_scratch(w, RUNS, BYTES, 0);
  close_allocator(w);
  sb_free(ctx, out);
}

/* The smaller input already keeps four threads busy. */
static void a_histograms_scratch_does_not_grow(const target *t) {
  static const int64_t bin_counts[] = {256, 4096, 65536};
  begin(t, BYTES, 1);
  CHECK_OK(sb_set_threads(ctx, 4));
  uint8_t *out = allocate(8 * 65536);
  watched_allocator *w = open_allocator(t);
  for (int k = 0; k < 2 * COUNT_OF(bin_counts); k++) {
    size_t peaks[2];
    for (int whole = 0; whole < 2; whole++) {
      const sb_tensor *counts = LINE(out, SB_I64, bin_counts[k / 2]),
                      *in = LINE(large, SB_I32, BYTES / (whole ? 4 : 8));
      watch_scratch(ctx, w);
      CHECK_OK(k % 2 ? sb_bincount(ctx, counts, THE_COUNT, in) : sb_histogram(ctx, counts, in, NULL, -1, 0, 1e9, 0));
      peaks[whole] = w->peak_bytes;
    }
    CHECK_EQUAL(peaks[1], peaks[0]);
    check_scratch(w, HISTOGRAM, BYTES / 2, k);
  }
  close_allocator(w);
  sb_free(ctx, out);
}

const test ragged_gigabyte_tests[] = {
    TEST(positions_of_far_flags, ON_ALL),
    TEST(select_more_than_2_32, ON_ALL),
    TEST(a_segment_longer_than_2_32, ON_ALL),
    TEST(a_run_and_a_count_of_runs_past_2_32, ON_ALL),
    TEST(a_bin_counts_past_2_32, ON_ALL),
    TEST(search_a_row_longer_than_2_32, ON_ALL),
    {0},
};

const test ragged_megabyte_tests[] = {
    TEST(counts_do_not_stall, ON_ALL),
    TEST(segments_take_little_scratch, ON_ALL),
    TEST(selection_takes_little_scratch, ON_ALL),
    TEST(a_histograms_scratch_does_not_grow, ON_ALL),
    {0},
};
