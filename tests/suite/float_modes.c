/* The caller's rounding mode, flush-to-zero flags and traps change no result, and are as they were after the call. */
#include <fenv.h>
#include <float.h>

#include "suite/groups.h"

#ifdef __x86_64__
#include <xmmintrin.h>
enum { FLUSH_BITS = 0x8040, EXCEPTION_BITS = 0x3f }; /* FTZ and DAZ; the sticky flags, which are no mode */
enum { MASK_BITS = 0x1f80 };                         /* without them, any inexact result ends the process */
static uint64_t read_control(void) { return _mm_getcsr() & ~(unsigned)EXCEPTION_BITS; }
static void write_control(uint64_t bits) { _mm_setcsr((unsigned)bits); }
#else
enum { FLUSH_BITS = 1 << 24, MASK_BITS = 0 }; /* FZ; few Arm processors can trap */
static uint64_t read_control(void) {
  uint64_t bits = 0;
  __asm__ volatile("mrs %0, fpcr" : "=r"(bits));
  return bits;
}
static void write_control(uint64_t bits) { __asm__ volatile("msr fpcr, %0" : : "r"(bits)); }
#endif

static const int roundings[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};

static sb_status issue_in_mode(sb_context *ctx, const call *c, int rounding, bool flushes) {
  CHECK(fesetround(rounding) == 0);
  if (flushes) write_control((read_control() | FLUSH_BITS) & ~(uint64_t)MASK_BITS);
  uint64_t before = read_control();
  sb_status status = issue_call(ctx, c);
  uint64_t after = read_control();
  int rounding_after = fegetround();
  CHECK(fesetenv(FE_DFL_ENV) == 0 && !(read_control() & FLUSH_BITS));
  CHECK_EQUAL(after, before);
  CHECK_EQUAL(rounding_after, rounding);
  return status;
}

/* A mode is a rounding, with flushing if it is even. */
static void check_in_modes(sb_context *ctx, call c, int first, int count) {
  for (int mode = first; mode < first + count; mode++) {
    upload_call(ctx, &c);
    CHECK(verify_outcome(ctx, &c, issue_in_mode(ctx, &c, roundings[mode / 2], mode % 2 == 0)));
  }
  free_call(&c);
}

static void check_in_every_mode(sb_context *ctx, call c) { check_in_modes(ctx, c, 0, 2 * COUNT_OF(roundings)); }

/* The first call starts the workers, which inherit the mode of that moment. */
static void sums_ignore_the_mode(const target *t) {
  enum { LENGTH = 20000 };
  sb_context *ctx = open_eager_target(t);
  for (operation o = SCAN; o <= REDUCE; o++) {
    call subnormal = harmonic_call(o, LENGTH);
    for (int64_t i = 0; i < LENGTH; i++) set_number(&subnormal.arrays[IN], i, FLT_TRUE_MIN * (long double)(i % 9));
    check_in_every_mode(ctx, subnormal);
    check_in_every_mode(ctx, harmonic_call(o, LENGTH));
  }
  sb_close(ctx);
}

static void random_calls_ignore_the_mode(const target *t) {
  sb_context *ctx = open_eager_target(t);
  dice d = {1};
  for (int k = 0; k < 60 * OPERATIONS; k++) {
    family f = draw_family(&d, (operation)(k % OPERATIONS));
    f.maps = one_in(&d, 6) ? roll(&d) : 0;
    check_in_modes(ctx, draw_call(&d, &f, k % 5 ? 300 : 8000), 2 * (k / OPERATIONS % COUNT_OF(roundings)), 2);
  }
  sb_close(ctx);
}

static void a_refusal_restores_the_mode(const target *t) {
  sb_context *ctx = open_target(t);
  call c = harmonic_call(SCAN, 10);
  c.axis = 1;
  upload_call(ctx, &c);
  CHECK_EQUAL(issue_in_mode(ctx, &c, FE_UPWARD, true), SB_ERROR_ARGUMENT);
  free_call(&c);
  sb_close(ctx);
}

const test float_mode_tests[] = {
    TEST(sums_ignore_the_mode, ON_ALL),
    TEST(random_calls_ignore_the_mode, ON_CPU),
    TEST(a_refusal_restores_the_mode, ON_ALL),
    {0},
};
