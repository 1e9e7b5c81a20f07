/* The operator of logsumexp. It has no branches, so that loops over it become vector code. */
#ifndef SAMEBITS_DETAIL_LOGSUMEXP_H
#define SAMEBITS_DETAIL_LOGSUMEXP_H

#include "samebits/detail/numbers.h"
#include "samebits/math.h"

#ifdef __CUDACC__
#define SB_FMA_ __fmaf_rn
#else
#define SB_FMA_ __builtin_fmaf
#endif

/* The greater of two, or NaN if either is. Of two zeros, any. */
SB_FUNCTION_ float sb_highest_f32_(float x, float y) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
  return x;
#else
  return x > y || x != x ? x : y;
#endif
}

/* log(exp(x) + exp(y)). With y = -inf that is x, but for a zero's sign, which results drop by adding +0. A scan applies
   it a dozen times for each element, so it has polynomials of its own, with SB_FMA_ steps. A term below 2^-126 of the
   other counts as 0. */
SB_FUNCTION_ float sb_logaddexp_f32_(float x, float y) {
  SB_UNFUSED_
  const float shifter = 12583039.0f; /* 1.5 * 2^23 + 127: a sum with it has a biased exponent in its last bits */
#ifdef __CUDACC__
  float distance = fminf(fabsf(SB_SUB_(x, y)), 88.0f);
#else
  float distance = sb_f32_of_bits_(sb_bits_of_f32_(SB_SUB_(x, y)) & 0x7fffffffu);
  distance = distance < 88.0f ? distance : 88.0f; /* also for the NaN of two infinities */
#endif
  float shifted = SB_FMA_(distance, -1.44269502f, shifter), r = SB_FMA_(distance, -1.44269502f, shifter - shifted);
  float power =
      SB_FMA_(SB_FMA_(SB_FMA_(SB_FMA_(SB_FMA_(0.0013269406f, r, 0.00967129413f), r, 0.0555071123f), r, 0.240222469f), r,
                      0.693147004f),
              r, 1.0f);
  float t = power * sb_f32_of_bits_(sb_bits_of_f32_(shifted) << 23);
  float ratio =
      SB_FMA_(SB_FMA_(SB_FMA_(SB_FMA_(0.00536542246f, t, -0.0300683007f), t, 0.0792088285f), t, -0.137541875f), t,
              0.191538483f); /* log(1 + t) / t */
  ratio = SB_FMA_(SB_FMA_(SB_FMA_(SB_FMA_(ratio, t, -0.248572171f), t, 0.3332133f), t, -0.499996483f), t, 1.0f);
  return SB_FMA_(t, ratio, sb_highest_f32_(x, y));
}

SB_FUNCTION_ double sb_logaddexp_f64_(double x, double y) {
  SB_UNFUSED_
  double distance = sb_f64_of_bits_(sb_bits_of_f64_(SB_SUB_(x, y)) & ~0ull >> 1);
  double t = sb_exp(distance < 746.0 ? -distance : -746.0), sum = 1.0 + t;
  /* The quotient is what the sum rounded away. */
  return SB_ADD_(x > y || x != x ? x : y, sb_log(sum) + (t - (sum - 1.0)) / sum);
}

#endif
