/* Definitions, in both C and C++, that use all that the manual allows, and whose bits a careless compiler would change.
 */
#ifndef SB_DEFINE_BODIES_H
#define SB_DEFINE_BODIES_H

#include "samebits/define.h"

SB_STRUCT(affine, float a, b;)
SB_STRUCT(pack, double m[2][2];) /* the kernels have a type of this name */
SB_STRUCT(padded, int8_t tag; float weight; uint16_t counts[3]; double mean;)

SB_OPERATOR(compose, affine, affine both = {left.a * right.a, right.a *left.b + right.b}; return both;)
SB_OPERATOR(blend, float, return left * right + left;)
SB_OPERATOR(multiply, pack, {
  pack product;
  for (int i = 0; i < 4; i++) {
    product.m[i / 2][i % 2] = left.m[i / 2][0] * right.m[0][i % 2] + left.m[i / 2][1] * right.m[1][i % 2];
  }
  return product;
})
SB_OPERATOR(merge, padded, {
  left.tag ^= right.tag;
  left.counts[2] = (uint16_t)(left.counts[0] + right.counts[1]);
  left.mean = left.mean * right.weight + right.mean;
  return left;
})
SB_OPERATOR(turn, sb_c64, {
  sb_c64 z = {left.re * right.re - left.im * right.im, left.re * right.im + left.im * right.re};
  return z;
})

SB_MAP(powers, double, (float, double), return sb_expf(x * 9) + sb_logf(x * x) * sb_exp(a) + sb_log(a * a);)
SB_MAP(pair, affine, (float, float), affine step = {x, x *a + (float)position *parameters.floats[7]}; return step;)
SB_MAP(of_floats, float, (float, float, float), {
  float whole = floorf(x) + ceilf(a) + truncf(b) + roundf(x * 8) + rintf(a * 8);
  return sqrtf(fabsf(x)) + fmaf(x, a, b) + copysignf(whole, a) + fmodf(x, b) + fminf(x, a) * fmaxf(a, b);
})
// NOLINTBEGIN(performance-type-promotion-in-math-fn): C++ must promote as C does
SB_MAP(as_doubles, double, (float, float, float), {
  double whole = floor(x) * a + ceil(a) * b + trunc(b) * a + round(x) * b + rint(a) * b;
  return sqrt(fabs(x)) + fma(x, a, b) + copysign(x, a) * b + fmod(x, b) * a + fmin(x, a) * fmax(a, b) + whole;
})
// NOLINTEND(performance-type-promotion-in-math-fn)
SB_MAP(of_zeros, pack, (float, float), {
  pack picks = {{{fminf(x * 0, a * 0), fmaxf(x * 0, a * 0)}, {fmin(x * 0, a * 0), fmax(fmin(NAN, x * 0), a * 0)}}};
  return picks;
})
SB_MAP(of_limits, uint64_t, (uint8_t, int16_t, unsigned, sb_c128), {
  bool odd = isnan(NAN) && isinf(-INFINITY) && isfinite(FLT_MAX) && c.im < DBL_MAX && a < 0;
  return (odd ? UINT64_MAX - UINT32_MAX : (uint64_t)(INT64_MIN + INT32_MAX) + INT64_MAX + INT32_MIN) + x + b;
})

enum { OPERATORS = 5, MAPS = 6 };
static const sb_operator_definition *const operators[OPERATORS] = {&compose, &blend, &multiply, &merge, &turn};
static const sb_map_definition *const maps[MAPS] = {&powers, &pair, &of_floats, &as_doubles, &of_zeros, &of_limits};

static inline size_t size_of(const sb_type *type) {
  static const size_t sizes[] = {0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16};
  return type->dtype > SB_C128 ? (size_t)(type->dtype - SB_BYTES(0)) : sizes[type->dtype];
}

/* Each word is a float between 1/2 and 2 in size, so that any two are a double between 2^-15 and 2. */
static inline void fill_with_numbers(uint32_t *words, size_t count, uint64_t seed) {
  for (size_t i = 0; i < count; i++) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    words[i] = ((uint32_t)(seed >> 32) & 0x80ffffffu) | 0x3f000000u;
  }
}

#endif
