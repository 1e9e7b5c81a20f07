/* Lines of very many tiles, which random cases seldom have. They reach the top levels of the tree, and give blocks and
   threads the most chances to race. One type and a few layouts keep a GPU to a few kernels. */
#include "emulator/emulator.h"
#include "gpu/queue.h"
#include "suite/groups.h"

/* (length, width), along axis 0. */
static void check_lines(sb_context *ctx, operation o, int64_t length, int64_t width, bool in_place) {
  dice d = dice_of((uint64_t)length, (uint64_t)width);
  call c = {o, SB_SUM, .axis_count = o == REDUCE};
  const array *out = add_dense(&c, SB_F32, SHAPE(o == REDUCE ? 1 : length, width));
  const array *in = in_place ? add_array(&c, share_array(out)) : add_dense(&c, SB_F32, SHAPE(length, width));
  for (int64_t i = 0; i < length * width; i++) set_number(in, i, 0.01 + signed_fraction(&d));
  emulator_seed(roll(&d));
  CHECK_CALL(ctx, &c);
}

static void check_lengths(const target *t, operation o) {
  static const int64_t widths[] = {1, 3, 32};
  sb_context *ctx = open_eager_target(t);
  dice d = {1};
  int64_t most = (int64_t)1 << (t->kind & ON_HARDWARE ? t->size_bits : t->size_bits + 2);
  for (int w = 0; w < COUNT_OF(widths); w++) {
    int64_t longest = most / widths[w];
    /* Just short of a power of two of tiles, where the most subtrees are left to join at the end. */
    check_lines(ctx, o, longest - longest / 1024 - 1, widths[w], o == SCAN);
    for (int k = 0; k < 12; k++) {
      int64_t length = between(&d, 1, longest >> (3 + k % 3));
      check_lines(ctx, o, length, widths[w], o == SCAN && k % 4);
    }
  }
  sb_close(ctx);
}

static void long_scans(const target *t) { check_lengths(t, SCAN); }
static void long_reductions(const target *t) { check_lengths(t, REDUCE); }

/* Axes 0 and 2: in two stages where the order allows that, and otherwise through a mapping. Neither copies the input.
 */
static void axes_that_are_not_adjacent(const target *t) {
  static const struct {
    sb_dtype type;
    sb_op op;
    int64_t outer, kept, inner;
  } rows[] = {{SB_F32, SB_SUM, 37, 5, 64}, {SB_BF16, SB_SUM, 7, 3, 256}, {SB_F32, SB_SUM, 37, 5, 49},
              {SB_F32, SB_SUM, 300, 9, 2}, {SB_F16, SB_MAX, 300, 9, 3},  {SB_I32, SB_SUM, 3, 9, 301}};
  sb_context *ctx = open_eager_target(t);
  dice d = {1};
  for (int k = 0; k < COUNT_OF(rows); k++) {
    call c = {REDUCE, rows[k].op, .axes = {0, 2}, .axis_count = 2};
    add_dense(&c, rows[k].type, SHAPE(rows[k].kept));
    const array *in = add_dense(&c, rows[k].type, SHAPE(rows[k].outer, rows[k].kept, rows[k].inner));
    int64_t count = count_of(&in->shape);
    for (int64_t i = 0; i < count; i++) set_number(in, i, 1000 * signed_fraction(&d));
    upload_call(ctx, &c);
    sb_status status = issue_call(ctx, &c);
    CHECK(sb_scratch_bytes(ctx) < (size_t)count / 2);
    CHECK(verify_outcome(ctx, &c, status));
    free_call(&c);
  }
  sb_close(ctx);
}

enum { LEAST_FAR = 1 << 15 }; /* the emulator's own */

/* Rows x length keys, of which `k` sixteenths are wanted. A type of 0 leaves that output out. */
typedef struct heads {
  int64_t rows, length, k;
  sb_dtype values, positions;
} heads;

/* With 3 of the 4 digits differing, the passes use the spares in another order. */
static void check_heads(sb_context *ctx, heads h, int64_t scale) {
  for (int bits = 24; bits <= 32; bits += 8) {
    dice d = dice_of((uint64_t)h.length, (uint64_t)bits);
    int64_t length = h.length * scale, k = length * h.k / 16 - 1;
    call c = {TOP_K, .axis = 1};
    const array *in = put_dense(&c, IN, SB_U32, SHAPE(h.rows, length));
    for (int64_t i = 0; i < h.rows * length; i++) set_number(in, i, roll(&d) >> (64 - bits) & 0xf3ff0f7f);
    if (h.values) put_dense(&c, OUT, h.values, SHAPE(h.rows, k));
    if (h.positions) put_dense(&c, POSITIONS, h.positions, SHAPE(h.rows, k));
    emulator_seed(roll(&d));
    CHECK_CALL(ctx, &c);
  }
}

/* The first is written slot by slot. The last two are far, and the very last is split. */
static void top_k_of_long_rows(const target *t) {
  static const heads cases[] = {
      {1, 5001, 9, SB_U32, SB_I32},  {3, 6001, 8, SB_U32, SB_I32}, {2, 6001, 16, 0, SB_I32},
      {2, 6001, 11, SB_U32, SB_I64}, {2, 6001, 5, SB_U32, 0},      {1, 33001, 13, SB_U32, SB_I64},
      {1, 33001, 2, SB_U32, SB_I64},
  };
  sb_context *ctx = open_eager_target(t);
  for (int i = 0; i < COUNT_OF(cases); i++) {
    bool is_far = cases[i].length > LEAST_FAR;
    if (is_far) queue_of(ctx)->tuning.near_limit = LEAST_FAR;
    check_heads(ctx, cases[i], !(t->kind & ON_HARDWARE) ? 1 : is_far ? 135 : 215);
  }
  sb_close(ctx);
}

static void near_and_far_segments(const target *t) {
  static const int64_t lengths[] = {70, LEAST_FAR - 1, 3, LEAST_FAR, 600, 16385};
  sb_context *ctx = open_eager_target(t);
  queue_of(ctx)->tuning.near_limit = LEAST_FAR;
  call c = {SEGMENT_ARGSORT};
  const array *offsets = put_dense(&c, OFFSETS, SB_I32, SHAPE(COUNT_OF(lengths) + 1));
  int64_t n = 0;
  set_number(offsets, 0, 0);
  for (int s = 0; s < COUNT_OF(lengths); s++) set_number(offsets, s + 1, n += lengths[s]);
  const array *in = put_dense(&c, IN, SB_U16, SHAPE(n));
  dice d = {1};
  for (int64_t i = 0; i < n; i++) set_number(in, i, below(&d, 1 << 16));
  put_array(&c, SORTED, share_array(in));
  put_dense(&c, OUT, SB_I64, SHAPE(n));
  CHECK_CALL(ctx, &c);
  sb_close(ctx);
}

const test long_line_tests[] = {
    TEST(long_scans, ON_ALL),         TEST(long_reductions, ON_ALL),       TEST(axes_that_are_not_adjacent, ON_ALL),
    TEST(top_k_of_long_rows, ON_GPU), TEST(near_and_far_segments, ON_GPU), {0},
};
