/* The bits of numbers, for the library and for samebits/device.h: one NaN, f16 and bf16, and keys. Like all of this
   folder, it is in the common subset of C and C++, and may change in any release. */
#ifndef SAMEBITS_DETAIL_NUMBERS_H
#define SAMEBITS_DETAIL_NUMBERS_H

#ifdef SB_OWN_INLINE_
#define SB_FUNCTION_ SB_OWN_INLINE_
#else
#define SB_FUNCTION_ static __device__ __inline__ __attribute__((always_inline, unused))
#endif

#ifdef __CUDACC__
SB_FUNCTION_ unsigned sb_bits_of_f32_(float x) { return __float_as_uint(x); }
SB_FUNCTION_ float sb_f32_of_bits_(unsigned bits) { return __uint_as_float(bits); }
SB_FUNCTION_ unsigned long long sb_bits_of_f64_(double x) { return (unsigned long long)__double_as_longlong(x); }
SB_FUNCTION_ double sb_f64_of_bits_(unsigned long long bits) { return __longlong_as_double((long long)bits); }
#else
#define SB_REINTERPRET_(name, from, to)    \
  SB_FUNCTION_ to name(from x) {           \
    to same;                               \
    __builtin_memcpy(&same, &x, sizeof x); \
    return same;                           \
  }
SB_REINTERPRET_(sb_bits_of_f32_, float, unsigned)
SB_REINTERPRET_(sb_f32_of_bits_, unsigned, float)
SB_REINTERPRET_(sb_bits_of_f64_, double, unsigned long long)
SB_REINTERPRET_(sb_f64_of_bits_, unsigned long long, double)
#endif

/* The bits of x, with every NaN as the positive quiet one. */
SB_FUNCTION_ unsigned sb_canonical_f32_(float x) { return x == x ? sb_bits_of_f32_(x) : 0x7fc00000u; }
SB_FUNCTION_ unsigned long long sb_canonical_f64_(double x) {
  return x == x ? sb_bits_of_f64_(x) : 0x7ff8000000000000ull;
}

SB_FUNCTION_ float sb_f32_of_bf16_(unsigned bits) { return sb_f32_of_bits_(bits << 16); }

SB_FUNCTION_ unsigned sb_bf16_of_f32_(float x) {
  unsigned bits = sb_canonical_f32_(x);
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  unsigned short rounded;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(rounded) : "f"(x));
  return x == x ? rounded : 0x7fc0u;
#else
  return (bits + 0x7fffu + (bits >> 16 & 1)) >> 16;
#endif
}

SB_FUNCTION_ float sb_f32_of_f16_(unsigned bits) {
#ifdef __CUDA_ARCH__
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"((unsigned short)bits));
  return x;
#else
  unsigned magnitude = bits & 0x7fffu;
  unsigned normal = (magnitude << 13) + (magnitude >= 0x7c00u ? 224u << 23 : 112u << 23);
  unsigned subnormal = sb_bits_of_f32_((float)(int)magnitude * 5.9604644775390625e-8f); /* 2^-24 */
  return sb_f32_of_bits_((bits & 0x8000u) << 16 | (magnitude < 0x400u ? subnormal : normal));
#endif
}

SB_FUNCTION_ unsigned sb_f16_of_f32_(float x) {
#ifdef __CUDA_ARCH__
  unsigned short rounded;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(rounded) : "f"(x));
  return x == x ? rounded : 0x7e00u;
#else
  unsigned magnitude = sb_bits_of_f32_(x) & 0x7fffffffu;
  unsigned normal = (magnitude - (112u << 23) + 0xfffu + (magnitude >> 13 & 1)) >> 13;
  /* The last place of 0.5 is 2^-24, the step of f16's subnormals, so this addition does their rounding. */
  unsigned subnormal = sb_bits_of_f32_(sb_f32_of_bits_(magnitude) + 0.5f) - 0x3f000000u;
  unsigned rounded = magnitude < 113u << 23 ? subnormal : normal < 0x7c00u ? normal : 0x7c00u;
  return magnitude > 0x7f800000u ? 0x7e00u : (sb_bits_of_f32_(x) >> 16 & 0x8000u) | rounded;
#endif
}

/* An unsigned key that is greater for a greater value, or for a lesser if `least`. `all` has every bit of the type.
   NaN, which must be canonical, has the greatest key either way, and -0 is below +0. */
SB_FUNCTION_ unsigned long long sb_key_(unsigned long long bits, unsigned long long all, bool is_float, bool is_signed,
                                        bool least) {
  unsigned long long sign = (all >> 1) + 1, turn = least ? all : 0;
  if (!is_float) return bits ^ (is_signed ? sign : 0) ^ turn;
  unsigned long long nan = all == 0xffffffffu ? 0x7fc00000u : 0x7ff8000000000000ull;
  return bits == nan ? all : bits ^ (bits & sign ? all : sign) ^ turn;
}

/* Its inverse. The greatest key of a float gives some NaN. */
SB_FUNCTION_ unsigned long long sb_bits_of_key_(unsigned long long key, unsigned long long all, bool is_float,
                                                bool is_signed, bool least) {
  unsigned long long sign = (all >> 1) + 1, bits = key ^ (least ? all : 0);
  return bits ^ (is_float ? (bits & sign ? sign : all) : is_signed ? sign : 0);
}

#endif
