/* Scans in shapes for which a GPU has a plan of its own. */
#include "samebits/define.h"
#include "suite/odd_shapes.h"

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

/* Rows start at every place in a vector, and some take one tile more for that. */
static void exact_scans_of_long_odd_rows(const target *t) {
  static const struct {
    sb_dtype out, in;
    sb_op op;
  } cases[] = {{SB_I8, SB_I8, SB_SUM},    {SB_I32, SB_I8, SB_SUM},  {SB_BF16, SB_BF16, SB_MAX},
               {SB_I16, SB_I16, SB_PROD}, {SB_F32, SB_F32, SB_MIN}, {SB_I64, SB_I64, SB_XOR},
               {SB_I32, SB_I32, SB_XOR}};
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

const test odd_scan_tests[] = {
    TEST(columns_of_one_or_two_tiles, ON_GPU),
    TEST(scans_from_columns_into_odd_rows, ON_GPU),
    TEST(long_columns_at_odd_addresses, ON_GPU),
    TEST(exact_scans_of_small_slabs, ON_GPU),
    TEST(exact_scans_of_long_odd_rows, ON_GPU),
    TEST(an_operator_meets_only_elements_and_zeros, ON_EMULATOR),
    {0},
};
