/* As known_faults.c, for segments, selection, runs, histograms and search. */
#include <math.h>

#include "suite/known.h"

/* From once to about as many times as the greatest of `lengths`. */
#define ROUNDS (1 + COUNT_OF(lengths))
static int64_t copies_in_round(int k) { return k ? lengths[k - 1] : 1; }

/* Each sorted value is repeated in place, which multiplies the positions. */
static void search_agrees_with_sort(const target *t) {
  static const double sorted[] = {2, 4, 4, INFINITY, NAN, -NAN};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < 2 * ROUNDS; k++) {
    int64_t copies = copies_in_round(k / 2), query_copies = 1 + copies / 4;
    call c = {SEARCHSORTED, .side = k % 2 ? SB_SIDE_RIGHT : SB_SIDE_LEFT};
    put_dense(&c, OUT, SB_I64, SHAPE(4 * query_copies));
    const array *row = put_dense(&c, IN, SB_F32, SHAPE(6 * copies));
    for (int64_t i = 0; i < 6 * copies; i++) memcpy(element_at(row, i), &(float){(float)sorted[i / copies]}, 4);
    put_repeated(&c, QUERIES, SB_F32, LIST(1, 4, INFINITY, NAN), query_copies);
    CHECK(verify_call(ctx, &c));
    check_repeated(&c.arrays[OUT], k % 2 ? LIST(0, 3, 4, 6) : LIST(0, 1, 3, 4), query_copies, copies);
    free_call(&c);
  }
  sb_close(ctx);
}

static void empty_segments(const target *t) {
  static const int begins[] = {0, 0, 2, 2, 5};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < 2 * ROUNDS; k++) {
    int64_t copies = copies_in_round(k / 2);
    call c = {SEGMENT_REDUCE, k % 2 ? SB_MAX : SB_SUM};
    put_dense(&c, OUT, SB_F32, SHAPE(5 * copies));
    put_repeated(&c, IN, SB_F32, LIST(5, 1, 8, 2, 6), copies);
    const array *offsets = put_dense(&c, OFFSETS, SB_I32, SHAPE(5 * copies + 1));
    for (int64_t i = 0; i <= 5 * copies; i++) set_number(offsets, i, i - i % 5 + begins[i % 5]);
    CHECK(verify_call(ctx, &c));
    check_repeated(&c.arrays[OUT], k % 2 ? LIST(-INFINITY, 5, -INFINITY, 8, -INFINITY) : LIST(0, 6, 0, 16, 0), copies,
                   1);
    free_call(&c);
  }
  sb_close(ctx);
}

static void a_segments_sum_ignores_its_place(const target *t) {
  enum { LENGTH = 100000 };
  static const int64_t starts[] = {0, 1, 3, 4097};
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < COUNT_OF(starts); k++) {
    call c = {SEGMENT_REDUCE, SB_SUM};
    put_dense(&c, OUT, SB_F32, SHAPE(3));
    const array *in = put_dense(&c, IN, SB_F32, SHAPE(starts[k] + LENGTH + 5));
    for (int64_t i = 0; i < LENGTH; i++) set_number(in, starts[k] + i, 1.0F / (float)(i + 1));
    put_repeated(&c, OFFSETS, SB_I32, LIST(0, starts[k], starts[k] + LENGTH, starts[k] + LENGTH + 5), 1);
    CHECK(verify_call(ctx, &c));
    CHECK(memcmp(element_at(&c.arrays[OUT], 1), &(uint32_t){0x41417141}, 4) == 0);
    free_call(&c);
  }
  sb_close(ctx);
}

/* `places` has the bin of each value, or -1. */
static void check_bins(const target *t, sb_dtype type, numbers values, double low, double high, int bins,
                       numbers places) {
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < ROUNDS; k++) {
    call c = {HISTOGRAM, .axis_count = -1, .low = low, .high = high};
    put_dense(&c, OUT, SB_I64, SHAPE(bins));
    put_repeated(&c, IN, type, values, copies_in_round(k));
    CHECK(verify_call(ctx, &c));
    for (int bin = 0; bin < bins; bin++) {
      int64_t count = 0;
      for (int i = 0; i < places.count; i++) count += places.values[i] == bin;
      check_number(&c.arrays[OUT], bin, count * copies_in_round(k));
    }
    free_call(&c);
  }
  sb_close(ctx);
}

static void the_range_may_overflow_the_samples_type(const target *t) {
  check_bins(t, SB_I16, LIST(-30000, -1, 0, 12345, 29999), -30000, 30000, 4, LIST(0, 1, 2, 2, 3));
}

static void bins_are_not_computed_in_the_samples_type(const target *t) {
  check_bins(t, SB_BF16, LIST(0.5, 1.5, 2.5, 3.5), 0, 4, 1000, LIST(125, 375, 625, 875));
}

static void integers_past_2_53_are_binned_exactly(const target *t) {
  const long double x = 0x1p60L;
  check_bins(t, SB_I64, LIST(x - 1, x, x + 1023, x + 1024, x + 2048, x + 2049), 0x1p60, 0x1p60 + 2048, 2,
             LIST(-1, 0, 0, 1, 1, -1));
}

static void runs_join_zeros_and_nans(const target *t) {
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < ROUNDS; k++) {
    int64_t copies = copies_in_round(k);
    call c = {RUNS};
    put_dense(&c, OUT, SB_F32, SHAPE(3 * copies));
    put_repeated(&c, IN, SB_F32, LIST(-0.0, 0.0, NAN, NAN, NAN, 5), copies);
    put_dense(&c, COUNT, SB_I64, SCALAR);
    put_dense(&c, LENGTHS, SB_I32, SHAPE(3 * copies));
    CHECK(verify_call(ctx, &c));
    check_number(&c.arrays[COUNT], 0, 3 * copies);
    check_repeated(&c.arrays[LENGTHS], LIST(2, 3, 1), copies, 1);
    CHECK(signbit(number_at(&c.arrays[OUT], 3 * copies - 3)));
    free_call(&c);
  }
  sb_close(ctx);
}

static void a_cut_result_shows_in_its_count(const target *t) {
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < ROUNDS; k++) {
    int64_t copies = copies_in_round(k);
    call c = {SELECT};
    put_dense(&c, OUT, SB_F32, SHAPE(3 * (copies / 2)));
    put_repeated(&c, IN, SB_F32, LIST(1, 2, 3, 4, 5), copies);
    put_repeated(&c, MASK, SB_F32, LIST(NAN, -0.0, 1e-45, 0, -1), copies);
    put_dense(&c, COUNT, SB_I64, SCALAR);
    CHECK(verify_call(ctx, &c));
    check_number(&c.arrays[COUNT], 0, 3 * copies);
    check_repeated(&c.arrays[OUT], LIST(1, 3, 5), copies / 2, 1);
    free_call(&c);
  }
  sb_close(ctx);
}

const test ragged_fault_tests[] = {
    TEST(search_agrees_with_sort, ON_ALL),
    TEST(empty_segments, ON_ALL),
    TEST(a_segments_sum_ignores_its_place, ON_ALL),
    TEST(the_range_may_overflow_the_samples_type, ON_ALL),
    TEST(bins_are_not_computed_in_the_samples_type, ON_ALL),
    TEST(integers_past_2_53_are_binned_exactly, ON_ALL),
    TEST(runs_join_zeros_and_nans, ON_ALL),
    TEST(a_cut_result_shows_in_its_count, ON_ALL),
    {0},
};
