/* Every f16 and bf16, every rounding boundary between them, and every pair of types. */
#include <math.h>

#include "suite/groups.h"
#include "support/operators.h"

enum { HALVES = 1 << 16 };

/* Back ends convert in separate code for moves and for arithmetic; an add_n of one input is the latter alone. */
static void check_conversion_of(sb_context *ctx, const array *in, sb_dtype to) {
  for (int combines = 0; combines <= !is_integer_type(to); combines++) {
    call c = {combines ? ADD_N : COPY};
    add_dense(&c, to, in->shape);
    add_array(&c, share_array(in));
    CHECK_CALL(ctx, &c);
  }
}

static array every_half(sb_dtype half) {
  array all = dense_array(half, SHAPE(HALVES));
  give_buffer(&all, 0, 0);
  for (int bits = 0; bits < HALVES; bits++) memcpy(element_at(&all, bits), &(uint16_t){(uint16_t)bits}, 2);
  return all;
}

static void from_every_half(const target *t) {
  static const sb_dtype results[] = {SB_F32, SB_F16, SB_BF16, SB_F64, SB_BOOL, SB_I32, SB_U8};
  sb_context *ctx = open_target(t);
  for (sb_dtype half = SB_F16; half <= SB_BF16; half++) {
    array all = every_half(half);
    for (int k = 0; k < (t->kind & ON_EMULATED ? 1 : COUNT_OF(results)); k++)
      check_conversion_of(ctx, &all, results[k]);
    free_array(&all);
  }
  sb_close(ctx);
}

/* Each half, the tie after it, and the tie's two neighbours in `wide`. From f64, those round to the tie first. */
static array every_boundary(sb_dtype half, sb_dtype wide) {
  array all = every_half(half), around = dense_array(wide, SHAPE(HALVES, 4));
  give_buffer(&around, 0, 0);
  for (int bits = 0; bits < HALVES; bits++) {
    double x = (double)number_at(&all, bits), next = (double)number_at(&all, (bits + 1) % HALVES);
    double tie = x + (isinf(next) ? x - (double)number_at(&all, bits - 1) : next - x) / 2;
    set_number(&around, 4 * bits, x);
    set_number(&around, 4 * bits + 1, tie);
    for (int up = 0; up < 2; up++) {
      float toward = up ? INFINITY : -INFINITY;
      set_number(&around, 4 * bits + 2 + up, wide == SB_F32 ? nextafterf((float)tie, toward) : nextafter(tie, toward));
    }
  }
  free_array(&all);
  return around;
}

static void to_every_half(const target *t) {
  sb_context *ctx = open_target(t);
  for (sb_dtype half = SB_F16; half <= SB_BF16; half++) {
    for (sb_dtype wide = SB_F32; wide <= (t->kind & ON_EMULATED ? SB_F32 : SB_F64); wide++) {
      array around = every_boundary(half, wide);
      check_conversion_of(ctx, &around, half);
      free_array(&around);
    }
  }
  sb_close(ctx);
}

/* A GPU would need thousands of kernels for this, so there the harness samples them. */
static void every_pair_of_types(const target *t) {
  enum { DRAWS = 300000 }; /* enough to meet the rarest family many times */
  sb_context *ctx = open_eager_target(t);
  dice d = {1};
  for (operation o = 0; o < OPERATIONS; o++) {
    uint8_t pairs[SB_LOGSUMEXP + 1][SB_C128 + 1][SB_C128 + 1] = {0}, seconds[SB_C128 + 1] = {0};
    for (int k = 0; k < DRAWS; k++) {
      family f = draw_family(&d, o);
      if (f.in_type > SB_C128 || f.out_type > SB_C128 || is_own_op(f.op)) continue;
      uint8_t *pair = &pairs[f.op][f.out_type][f.in_type], *second = &seconds[f.second_type];
      if (*pair >= 3 && *second >= 3) continue;
      *pair += *pair < 3;
      *second += *second < 3;
      call c = draw_call(&d, &f, 700);
      CHECK_CALL(ctx, &c);
    }
  }
  sb_close(ctx);
}

const test conversion_tests[] = {
    TEST(from_every_half, ON_ALL),
    TEST(to_every_half, ON_ALL),
    TEST(every_pair_of_types, ON_CPU),
    {0},
};
