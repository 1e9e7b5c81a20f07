/* exp, log and the operator of logsumexp. They have no branches, so that loops over them become vector code. */
#ifndef SB_ELEMENT_EXPONENTIAL_H
#define SB_ELEMENT_EXPONENTIAL_H

#include "element/types.h"
#include "samebits/math.h"

INLINE f32 exp_f32(f32 x) { return sb_expf(x); }
INLINE f64 exp_f64(f64 x) { return sb_exp(x); }
INLINE f32 log_f32(f32 x) { return sb_logf(x); }
INLINE f64 log_f64(f64 x) { return sb_log(x); }

#ifdef __CUDACC__
#define fused __fmaf_rn
#else
#define fused __builtin_fmaf
#endif

/* The greater of two, or NaN if either is. Of two zeros, any. */
INLINE f32 highest_f32(f32 x, f32 y) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
  return x;
#else
  return x > y || x != x ? x : y;
#endif
}

/* log(exp(x) + exp(y)). With y = -inf that is x, but for a zero's sign, which results drop by adding +0. A scan applies
   it a dozen times for each element, so it has polynomials of its own, with fused steps. A term below 2^-126 of the
   other counts as 0. */
INLINE f32 logaddexp_f32(f32 x, f32 y) {
  const f32 shifter = 12583039.0f; /* 1.5 * 2^23 + 127: a sum with it has a biased exponent in its last bits */
#ifdef __CUDACC__
  f32 distance = fminf(fabsf(x - y), 88.0f);
#else
  f32 distance = f32_of_bits(bits_of_f32(x - y) & 0x7fffffffu);
  distance = distance < 88.0f ? distance : 88.0f; /* also for the NaN of two infinities */
#endif
  f32 shifted = fused(distance, -1.44269502f, shifter), r = fused(distance, -1.44269502f, shifter - shifted);
  f32 power = fused(
      fused(fused(fused(fused(0.0013269406f, r, 0.00967129413f), r, 0.0555071123f), r, 0.240222469f), r, 0.693147004f),
      r, 1.0f);
  f32 t = power * f32_of_bits(bits_of_f32(shifted) << 23);
  f32 ratio = fused(fused(fused(fused(0.00536542246f, t, -0.0300683007f), t, 0.0792088285f), t, -0.137541875f), t,
                    0.191538483f); /* log(1 + t) / t */
  ratio = fused(fused(fused(fused(ratio, t, -0.248572171f), t, 0.3332133f), t, -0.499996483f), t, 1.0f);
  return fused(t, ratio, highest_f32(x, y));
}

INLINE f64 logaddexp_f64(f64 x, f64 y) {
  f64 distance = f64_of_bits(bits_of_f64(x - y) & ~0ull >> 1);
  f64 t = exp_f64(distance < 746.0 ? -distance : -746.0), sum = 1.0 + t;
  return (x > y || x != x ? x : y) + (log_f64(sum) + (t - (sum - 1.0)) / sum); /* with what the sum rounded away */
}

#endif
