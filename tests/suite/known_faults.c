/* Faults that users have met in other libraries. The right values are written out, so these also test the reference.
   Those that need gigabytes are in tests/big/. */
#include <math.h>

#include "suite/known.h"

typedef struct example {
  call call;
  sb_dtype out_type, in_type;
  int count;
  double in[5], padding, expected[5];
} example;

/* The example begins at `start` in a line of padding. */
static call padded(const example *e, int64_t length, int64_t start) {
  call c = e->call;
  c.axis_count = c.operation == SCAN ? 0 : -1;
  add_dense(&c, e->out_type, c.operation == SCAN ? SHAPE(length) : SCALAR);
  const array *in = add_dense(&c, e->in_type, SHAPE(length));
  for (int64_t i = 0; i < length; i++) {
    set_number(in, i, i >= start && i < start + e->count ? e->in[i - start] : e->padding);
  }
  return c;
}

static void check_examples(const target *t, const example *examples, int count) {
  sb_context *ctx = open_eager_target(t);
  for (const example *e = examples; e < examples + count; e++) {
    for (int k = -1; k < COUNT_OF(lengths); k++) {
      int64_t length = k < 0 ? e->count : lengths[k];
      call front = padded(e, length, 0), back = padded(e, length, length - e->count);
      CHECK(verify_call(ctx, &front));
      for (int i = 0; i < (e->call.operation == SCAN ? e->count : 1); i++) {
        check_number(&front.arrays[OUT], i, e->expected[i]);
      }
      free_call(&front);
      CHECK_CALL(ctx, &back);
    }
  }
  sb_close(ctx);
}

static void adds_in_the_outputs_type(const target *t) {
  check_examples(t, &(example){{SCAN, SB_SUM}, SB_I32, SB_I8, 4, {90, 90, 90, -128}, 0, {90, 180, 270, 142}}, 1);
}

static void cumsum_never_falls(const target *t) {
  check_examples(
      t, &(example){{SCAN, SB_SUM}, SB_F32, SB_F32, 4, {0x1p24, 1, 1, 0}, 0, {0x1p24, 0x1p24, 0x1p24, 0x1p24}}, 1);
  sb_context *ctx = open_eager_target(t);
  dice d = {1};
  call c = harmonic_call(SCAN, 50000);
  const array *out = &c.arrays[OUT], *in = &c.arrays[IN];
  for (int64_t i = 0; i < 50000; i += between(&d, 1, 3)) set_number(in, i, 0);
  CHECK(verify_call(ctx, &c));
  for (int64_t i = 1; i < 50000; i++) {
    long double rise = number_at(out, i) - number_at(out, i - 1);
    CHECK(number_at(in, i) == 0 ? rise == 0 : rise >= 0);
  }
  free_call(&c);
  sb_close(ctx);
}

static void identities_are_not_finite(const target *t) {
  static const example examples[] = {
      {{REDUCE, SB_MIN}, SB_F32, SB_F32, 2, {INFINITY, INFINITY}, INFINITY, {INFINITY}},
      {{ARGMIN}, SB_I64, SB_F32, 2, {INFINITY, INFINITY}, INFINITY, {0}},
      {{ARGMAX}, SB_I64, SB_F32, 2, {-INFINITY, -INFINITY}, -INFINITY, {0}},
      {{SCAN, SB_SUM, SB_EXCLUSIVE}, SB_F32, SB_F32, 3, {1, INFINITY, 1}, 0, {0, 1, INFINITY}},
  };
  check_examples(t, examples, COUNT_OF(examples));
}

static void first_nan_or_first_best_wins(const target *t) {
  static const example examples[] = {
      {{ARGMAX}, SB_I64, SB_F32, 5, {2, NAN, INFINITY, -5, NAN}, 0, {1}},
      {{ARGMIN}, SB_I64, SB_F32, 5, {2, NAN, INFINITY, -5, NAN}, 0, {1}},
      {{ARGMIN}, SB_I64, SB_F32, 4, {3, -NAN, -INFINITY, NAN}, NAN, {1}},
      {{ARGMAX}, SB_I64, SB_F32, 5, {6, 9, 6, 9, 6}, 9, {1}},
      {{ARGMIN}, SB_I64, SB_F32, 3, {1, 0.0, -0.0}, -0.0, {1}},
      {{ARGMAX}, SB_I64, SB_F32, 3, {-1, -0.0, 0.0}, 0.0, {1}},
  };
  check_examples(t, examples, COUNT_OF(examples));
}

static void half_sums_do_not_stall(const target *t) {
  sb_context *ctx = open_eager_target(t);
  static const int64_t counts[] = {1000, 4096, 8192 + 64, 65536}; /* bf16 holds each exactly */
  for (int k = 0; k < COUNT_OF(counts); k++) {
    call c = padded(&(example){{SCAN, SB_SUM}, SB_BF16, SB_BF16, .padding = 1}, counts[k], 0);
    CHECK(verify_call(ctx, &c));
    check_number(&c.arrays[OUT], counts[k] - 1, counts[k]);
    for (int i = 0; i < 3; i++) check_number(&c.arrays[OUT], 256 + i, 256 + 2 * i);
    free_call(&c);
  }
  sb_close(ctx);
}

static void sum_ignores_the_address(const target *t) {
  enum { LENGTH = 100000 };
  sb_context *ctx = open_eager_target(t);
  for (size_t shift = 0; shift < 4; shift++) {
    call c = harmonic_call(REDUCE, LENGTH);
    array aligned = c.arrays[IN];
    give_buffer(&c.arrays[IN], shift * sizeof(float), 0);
    memcpy(element_at(&c.arrays[IN], 0), element_at(&aligned, 0), LENGTH * sizeof(float));
    CHECK(verify_call(ctx, &c));
    CHECK(memcmp(element_at(&c.arrays[OUT], 0), &(uint32_t){0x41417141}, 4) == 0);
    free_array(&aligned);
    free_call(&c);
  }
  sb_close(ctx);
}

static void strides_may_be_negative_or_zero(const target *t) {
  sb_context *ctx = open_eager_target(t);
  for (int k = -1; k < COUNT_OF(lengths); k++) {
    for (int64_t stride = -1; stride <= 0; stride++) {
      int64_t n = k < 0 ? 5 : lengths[k];
      call c = {SCAN, SB_SUM};
      add_dense(&c, SB_I32, SHAPE(n));
      array *in = add_array(&c, (array){.type = SB_I32, .shape = SHAPE(n), .strides = {stride}});
      give_buffer(in, 0, 0);
      for (int64_t i = 0; i < n; i++) set_number(in, i, stride ? n - i : 7);
      CHECK(verify_call(ctx, &c));
      for (int64_t i = 1; i <= n; i++) {
        int64_t falling_sum = i * (2 * n - i + 1) / 2;
        check_number(&c.arrays[OUT], i - 1, stride ? falling_sum : 7 * i);
      }
      free_call(&c);
    }
  }
  sb_close(ctx);
}

static void more_rows_than_a_grid_dimension(const target *t) {
  enum { ROWS = 70000 };
  sb_context *ctx = open_eager_target(t);
  call scan = {SCAN, SB_SUM, .axis = 1}, argmin = {ARGMIN, .axis_count = 1, .axes = {1}};
  add_dense(&scan, SB_F32, SHAPE(ROWS, 3));
  const array *in = add_dense(&scan, SB_F32, SHAPE(ROWS, 3));
  for (int64_t i = 0; i < 3 * ROWS; i++) set_number(in, i, (int)((i / 3 + i % 3) % 3));
  add_dense(&argmin, SB_I64, SHAPE(ROWS));
  add_array(&argmin, share_array(in));
  CHECK(verify_call(ctx, &scan) && verify_call(ctx, &argmin));
  check_number(&scan.arrays[OUT], 3 * 65536 + 1, 3);
  check_number(&argmin.arrays[OUT], 65536, 2);
  free_call(&scan);
  free_call(&argmin);
  sb_close(ctx);
}

static void fill_value_keeps_all_bits(const target *t) {
  sb_context *ctx = open_eager_target(t);
  for (int k = 0; k < 2 * COUNT_OF(lengths); k++) {
    call c = {k % 2 ? FILL : COPY};
    add_dense(&c, SB_I64, SHAPE(lengths[k / 2]));
    set_number(add_dense(&c, SB_I64, SCALAR), 0, 0x1p60L + 1);
    CHECK(verify_call(ctx, &c));
    check_number(&c.arrays[OUT], lengths[k / 2] - 1, 1152921504606846977);
    free_call(&c);
  }
  sb_close(ctx);
}

static void bad_indices_follow_the_mode(const target *t) {
  static const int indices[] = {2, 3, -4, 0};
  static const int expected[][4] = {[SB_INDEX_ERROR] = {30, 0, 0, 10},
                                    [SB_INDEX_ZERO] = {30, 0, 0, 10},
                                    [SB_INDEX_CLAMP] = {30, 30, 10, 10},
                                    [SB_INDEX_WRAP] = {30, 10, 30, 10}};
  sb_context *ctx = open_eager_target(t);
  for (int k = -1; k < COUNT_OF(lengths); k++) {
    for (sb_index_mode mode = SB_INDEX_ERROR; mode <= SB_INDEX_WRAP; mode++) {
      int64_t n = k < 0 ? 4 : lengths[k];
      call c = {GATHER, .mode = mode};
      add_dense(&c, SB_F32, SHAPE(n));
      add_dense(&c, SB_F32, SHAPE(3));
      add_dense(&c, SB_I32, SHAPE(n));
      add_dense(&c, SB_I64, SCALAR);
      for (int i = 0; i < 3; i++) set_number(&c.arrays[IN], i, 10 * (i + 1));
      for (int64_t i = 0; i < n; i++) set_number(&c.arrays[INDICES], i, indices[i % 4]);
      CHECK(verify_call(ctx, &c));
      for (int64_t i = 0; i < n; i++) check_number(&c.arrays[OUT], i, expected[mode][i % 4]);
      check_number(&c.arrays[FIRST_BAD], 0, 1);
      free_call(&c);
    }
  }
  sb_close(ctx);
}

/* Columns are cut into strips, and the last may be a single line whose tiles are shorter than a vector. */
static void a_last_strip_may_have_one_column(const target *t) {
  sb_context *ctx = open_eager_target(t);
  for (int64_t width = 17; width < 2000; width = 2 * width - 1) {
    call c = {SCAN, SB_SUM};
    add_dense(&c, SB_I32, SHAPE(19, width));
    const array *in = add_dense(&c, SB_I32, SHAPE(19, width));
    for (int64_t i = 0; i < 19 * width; i++) set_number(in, i, 1);
    CHECK(verify_call(ctx, &c));
    CHECK(number_at(&c.arrays[OUT], 19 * width - 1) == 19);
    free_call(&c);
  }
  sb_close(ctx);
}

/* Packed in full, this would take 4 PiB. */
static void the_maximum_of_a_broadcast_reads_it_once(const target *t) {
  sb_context *ctx = open_target(t);
  call c = harmonic_call(REDUCE, 1024);
  c.op = SB_MAX;
  upload_call(ctx, &c);
  sb_tensor out = {tensor_of(&c.arrays[OUT]).data, SB_F32};
  sb_tensor in = {tensor_of(&c.arrays[IN]).data, SB_F32, 2, (int64_t[]){(int64_t)1 << 40, 1024}, (int64_t[]){0, 1}};
  CHECK(verify_outcome(ctx, &c, sb_reduce(ctx, &out, &in, NULL, -1, SB_MAX)));
  free_call(&c);
  sb_close(ctx);
}

const test known_fault_tests[] = {
    TEST(the_maximum_of_a_broadcast_reads_it_once, ON_ALL),
    TEST(a_last_strip_may_have_one_column, ON_ALL),
    TEST(adds_in_the_outputs_type, ON_ALL),
    TEST(cumsum_never_falls, ON_ALL),
    TEST(identities_are_not_finite, ON_ALL),
    TEST(first_nan_or_first_best_wins, ON_ALL),
    TEST(half_sums_do_not_stall, ON_ALL),
    TEST(sum_ignores_the_address, ON_ALL),
    TEST(strides_may_be_negative_or_zero, ON_ALL),
    TEST(more_rows_than_a_grid_dimension, ON_ALL),
    TEST(fill_value_keeps_all_bits, ON_ALL),
    TEST(bad_indices_follow_the_mode, ON_ALL),
    {0},
};
