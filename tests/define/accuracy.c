/* exp, log and logaddexp against the C library's long double. */
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "define/groups.h"
#include "element/exponential.h"

enum { SAMPLES = 200000, NEIGHBOURS = 300 };

typedef struct format {
  int digits, least_exponent;
  long double overflow; /* the least that rounds to infinity */
} format;

static const format of_f32 = {FLT_MANT_DIG, FLT_MIN_EXP, 0x1.ffffffp127L};
static const format of_f64 = {DBL_MANT_DIG, DBL_MIN_EXP, 0x1.fffffffffffff8p1023L};

/* In units of the last place of `scale`. A result that is not finite is right or infinitely wrong. */
static double error_of(const format *f, long double got, long double exact, long double scale) {
  if (isnan(exact) || isnan(got)) return isnan(exact) && isnan(got) ? 0 : INFINITY;
  if (fabsl(exact) >= f->overflow) return got == exact * INFINITY ? 0 : INFINITY;
  int exponent = scale == 0 ? f->least_exponent : ilogbl(scale) + 1;
  return (double)ldexpl(fabsl(got - exact), f->digits - (exponent > f->least_exponent ? exponent : f->least_exponent));
}

static double worst;

static void check_error(const char *name, double x, double y, double error, double most) {
  if (error > most) STOP("%s is %g ulp off at %a, %a", name, error, x, y);
  if (error > worst) worst = error;
}

static void try_f32(f32 x) {
  long double power = expl(x), logarithm = logl(x);
  check_error("sb_expf", x, 0, error_of(&of_f32, sb_expf(x), power, power), 2);
  check_error("sb_logf", x, 0, error_of(&of_f32, sb_logf(x), logarithm, logarithm), 2);
}

static void try_f64(f64 x) {
  long double power = expl(x), logarithm = logl(x);
  check_error("sb_exp", x, 0, error_of(&of_f64, sb_exp(x), power, power), 2);
  check_error("sb_log", x, 0, error_of(&of_f64, sb_log(x), logarithm, logarithm), 2);
}

/* Where results overflow, become subnormal or vanish, and where the argument is reduced another way. */
static const double edges[] = {0,
                               1,
                               0.7071067811865476,
                               1.4142135623730951,
                               0.34657359027997264,
                               FLT_MIN,
                               DBL_MIN,
                               FLT_MAX,
                               DBL_MAX,
                               INFINITY,
                               87.336544750553,
                               88.722839111673,
                               89,
                               103.972077083992,
                               104,
                               708.3964185322641,
                               709.782712893384,
                               710,
                               745.1332191019411,
                               746};

static void exp_and_log_within_2_ulp(const target *t) {
  dice d = dice_of(1, (uint64_t)t->kind);
  for (int k = 0; k < 2 * COUNT_OF(edges); k++) {
    f64 edge = k % 2 ? -edges[k / 2] : edges[k / 2];
    for (int step = -NEIGHBOURS; step <= NEIGHBOURS; step++) {
      try_f32(f32_of_bits(bits_of_f32((f32)edge) + (u32)step));
      try_f64(f64_of_bits(bits_of_f64(edge) + (u64)step));
    }
  }
  for (int i = 0; i < SAMPLES; i++) {
    u64 bits = roll(&d);
    f64 fraction = signed_fraction(&d);
    try_f32(f32_of_bits((u32)i * (UINT32_MAX / SAMPLES)));
    try_f32(f32_of_bits((u32)bits >> 9 >> i % 23));
    try_f64(f64_of_bits(bits));
    try_f64(f64_of_bits(bits >> 12 >> i % 52));
    try_f32((f32)(fraction * 105));
    try_f64(fraction * 747);
    try_f32((f32)(1 + ldexp(fraction, -(i % 16))));
    try_f64(1 + ldexp(fraction, -(i % 40)));
  }
  printf("at most %.3f ulp\n", worst);
}

#define CHECK_BITS(got, expected) CHECK_EQUAL(bits_of_f64(got), bits_of_f64(expected))

static void exact_values_of_exp_and_log(const target *t) {
  (void)t;
  static const double powers[][2] = {{0, 1}, {-0.0, 1}, {-INFINITY, 0}, {-1000, 0}, {INFINITY, INFINITY}};
  static const double logarithms[][2] = {{1, 0}, {0, -INFINITY}, {-0.0, -INFINITY}, {INFINITY, INFINITY}};
  for (int i = 0; i < COUNT_OF(powers); i++) {
    CHECK_BITS(sb_expf((f32)powers[i][0]), powers[i][1]);
    CHECK_BITS(sb_exp(powers[i][0]), powers[i][1]);
  }
  for (int i = 0; i < COUNT_OF(logarithms); i++) {
    CHECK_BITS(sb_logf((f32)logarithms[i][0]), logarithms[i][1]);
    CHECK_BITS(sb_log(logarithms[i][0]), logarithms[i][1]);
  }
}

static long double exact_logaddexp(long double x, long double y) { return fmaxl(x, y) + log1pl(expl(-fabsl(x - y))); }

/* The sum of a negative maximum and the logarithm may cancel, so the unit is that of the result or of 1. */
static void logaddexp_is_accurate(const target *t) {
  dice d = dice_of(2, (uint64_t)t->kind);
  for (int i = 0; i < SAMPLES; i++) {
    f64 x = ldexp(signed_fraction(&d), i % 13 - 4);
    f64 y = x + ldexp(signed_fraction(&d), i % 17 - 6);
    long double narrow = exact_logaddexp((f32)x, (f32)y), wide = exact_logaddexp(x, y);
    check_error("logaddexp_f32", x, y,
                error_of(&of_f32, logaddexp_f32((f32)x, (f32)y), narrow, fmaxl(fabsl(narrow), 1)), 2);
    check_error("logaddexp_f64", x, y, error_of(&of_f64, logaddexp_f64(x, y), wide, fmaxl(fabsl(wide), 1)), 2);
    CHECK_BITS(logaddexp_f32((f32)x, (f32)y), logaddexp_f32((f32)y, (f32)x));
    CHECK_BITS(logaddexp_f64(x, y), logaddexp_f64(y, x));
  }
  printf("at most %.3f ulp\n", worst);
}

static void special_values_of_logaddexp(const target *t) {
  (void)t;
  static const f32 values[] = {0, 1e-45f, -FLT_MIN, 1, -3.5f, FLT_MAX, -FLT_MAX, INFINITY, -INFINITY};
  for (int i = 0; i < COUNT_OF(values); i++) {
    f32 x = values[i];
    for (int swapped = 0; swapped < 2; swapped++) {
#define BOTH_WAYS(function, y) (swapped ? function(y, x) : function(x, y))
      CHECK_BITS(BOTH_WAYS(logaddexp_f32, -INFINITY), x);
      CHECK_BITS(BOTH_WAYS(logaddexp_f64, -INFINITY), x);
      CHECK_BITS(BOTH_WAYS(logaddexp_f32, INFINITY), INFINITY);
      CHECK_BITS(BOTH_WAYS(logaddexp_f64, INFINITY), INFINITY);
      CHECK_BITS(BOTH_WAYS(logaddexp_f32, FLT_MAX), fmaxf(x, FLT_MAX));
      CHECK(isnan(BOTH_WAYS(logaddexp_f32, NAN)) && isnan(BOTH_WAYS(logaddexp_f64, NAN)));
    }
  }
}

const test accuracy_tests[] = {
    TEST(exp_and_log_within_2_ulp, ON_CPU),
    TEST(exact_values_of_exp_and_log, ON_CPU),
    TEST(logaddexp_is_accurate, ON_CPU),
    TEST(special_values_of_logaddexp, ON_CPU),
    {0},
};
