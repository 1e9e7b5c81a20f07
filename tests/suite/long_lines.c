/* Lines of very many tiles, which random cases seldom have. They reach the top levels of the tree, and give blocks and
   threads the most chances to race. One type and a few layouts keep a GPU to a few kernels. */
#include "emulator/emulator.h"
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
  int64_t most = (int64_t)1 << (t->kind == ON_CUDA ? t->size_bits : t->size_bits + 2);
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

const test long_line_tests[] = {TEST(long_scans, ON_ALL), TEST(long_reductions, ON_ALL), {0}};
