/* The library's own exp and log: within 2 ulp, and with the same bits on every device. They need rounding to nearest
   and subnormals, as the body of a map or an operator has them. They have no branches, so loops over them vectorise. */
#ifndef SAMEBITS_MATH_H
#define SAMEBITS_MATH_H

#if defined(SB_OWN_INLINE_) /* the library's own code, all of which is compiled with exact arithmetic */
#define SB_INLINE_ SB_OWN_INLINE_
#elif defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__) || \
    defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__)
#error "samebits: fast-math and its parts change the bits of results. Compile this file with -fno-fast-math."
#elif __FLT_EVAL_METHOD__ == 1 || __FLT_EVAL_METHOD__ == 2
#error "samebits: excess precision changes the bits of results. Compile this file with -mfpmath=sse."
#elif !defined(__GNUC__) && !defined(__CUDACC_RTC__)
#error "samebits: this header needs GCC or Clang, since it must keep the compiler from fusing a * b + c."
#endif

/* SB_EXACT_ goes before a function, and SB_UNFUSED_ first in its body. GCC inlines such a function only into another
   with the same options, so it stays exact wherever it is called. The options after the first let loops vectorise. */
#if defined(__clang__)
#define SB_EXACT_
#if defined(__x86_64__) && !defined(SB_OWN_INLINE_) && !defined(__HIP_DEVICE_COMPILE__)
#define SB_UNFUSED_ _Pragma("float_control(precise, on)") _Pragma("clang fp contract(off)")
#else
#define SB_UNFUSED_ _Pragma("clang fp contract(off) reassociate(off)")
#endif
#elif defined(__CUDA_ARCH__)
#define SB_EXACT_
#define SB_UNFUSED_
#else
#define SB_UNFUSED_
#define SB_OPTIONS_(vectors) optimize("fp-contract=off", "no-trapping-math", "vect-cost-model=dynamic", vectors)

/* Whatever it is told, GCC's vectoriser fuses the products of a complex multiplication on Arm, and before 12.3 on x86.
 */
#if defined(__ARM_FEATURE_COMPLEX) || defined(__ARM_FEATURE_SVE)
#define SB_EXACT_ __attribute__((SB_OPTIONS_("no-tree-loop-vectorize,no-tree-slp-vectorize")))
#elif __GNUC__ == 12 && __GNUC_MINOR__ < 3 && (defined(__FMA__) || defined(__FMA4__) || defined(__AVX512F__)) && \
    !defined(SB_OWN_INLINE_)
#define SB_EXACT_ __attribute__((SB_OPTIONS_("tree-vectorize"), target("no-fma,no-fma4,no-avx512f")))
#else
#define SB_EXACT_ __attribute__((SB_OPTIONS_("tree-vectorize")))
#endif
#endif

#ifndef SB_INLINE_
#define SB_INLINE_ static inline __attribute__((unused)) SB_EXACT_
#endif

#if (defined(__CUDACC__) || defined(__HIP__)) && !defined(SB_OWN_INLINE_)
#define SB_MATH_ __host__ __device__ SB_INLINE_
#else
#define SB_MATH_ SB_INLINE_
#endif

/* NVIDIA's compiler has no pragma against fusing, but leaves alone an operation that names its rounding. */
#if defined(__CUDA_ARCH__) && !defined(SB_OWN_INLINE_)
#define SB_ROUNDED_(name)                                                                     \
  __device__ SB_INLINE_ float sb_##name##_(float a, float b) { return __f##name##_rn(a, b); } \
  __device__ SB_INLINE_ double sb_##name##_(double a, double b) { return __d##name##_rn(a, b); }
SB_ROUNDED_(add)
SB_ROUNDED_(sub)
SB_ROUNDED_(mul)
#define SB_ADD_ sb_add_
#define SB_SUB_ sb_sub_
#define SB_MUL_ sb_mul_
#else
#define SB_ADD_(a, b) ((a) + (b))
#define SB_SUB_(a, b) ((a) - (b))
#define SB_MUL_(a, b) ((a) * (b))
#endif

#define SB_SAME_BITS_(name, from, to) \
  SB_MATH_ to name(from x) {          \
    union {                           \
      from given;                     \
      to same;                        \
    } both = {x};                     \
    return both.same;                 \
  }
SB_SAME_BITS_(sb_float_bits_, float, unsigned)
SB_SAME_BITS_(sb_float_of_, unsigned, float)
SB_SAME_BITS_(sb_double_bits_, double, unsigned long long)
SB_SAME_BITS_(sb_double_of_, unsigned long long, double)

/* x = k log 2 + r, with log 2 in two parts so that the first product is exact; then Taylor's series in r. A sum with
   1.5 * 2^23 rounds k and holds it in its last bits. 2^k is two factors, since it may not be a normal number. */
SB_MATH_ float sb_expf(float x) {
  SB_UNFUSED_
  x = x > 89.0f ? 89.0f : x;
  x = x < -104.0f ? -104.0f : x;
  float shifted = SB_MUL_(x, 1.44269502f) + 12582912.0f, k = shifted - 12582912.0f;
  float r = x - SB_MUL_(k, 0.693359375f) + SB_MUL_(k, 2.12194440e-4f);
  float tail = 1.0f / 24 + SB_MUL_(r, 1.0f / 120 + SB_MUL_(r, 1.0f / 720 + SB_MUL_(r, 1.0f / 5040)));
  float power = 1.0f + (r + SB_MUL_(SB_MUL_(r, r), 0.5f + SB_MUL_(r, 1.0f / 6 + SB_MUL_(r, tail))));
  unsigned both = sb_float_bits_(shifted) - 0x4b400000u + 2 * 127, half = both >> 1;
  return SB_MUL_(SB_MUL_(power, sb_float_of_(half << 23)), sb_float_of_((both - half) << 23));
}

SB_MATH_ double sb_exp(double x) {
  SB_UNFUSED_
  x = x > 710.0 ? 710.0 : x;
  x = x < -746.0 ? -746.0 : x;
  double shifted = SB_MUL_(x, 1.4426950408889634) + 6755399441055744.0, k = shifted - 6755399441055744.0;
  double r = x - SB_MUL_(k, 0.6931471803691238) - SB_MUL_(k, 1.9082149292705877e-10);
  double tail =
      1.0 / 3628800 + SB_MUL_(r, 1.0 / 39916800 + SB_MUL_(r, 1.0 / 479001600 + SB_MUL_(r, 1.0 / 6227020800.0)));
  tail = 1.0 / 720 + SB_MUL_(r, 1.0 / 5040 + SB_MUL_(r, 1.0 / 40320 + SB_MUL_(r, 1.0 / 362880 + SB_MUL_(r, tail))));
  double power =
      1.0 + (r + SB_MUL_(SB_MUL_(r, r),
                         0.5 + SB_MUL_(r, 1.0 / 6 + SB_MUL_(r, 1.0 / 24 + SB_MUL_(r, 1.0 / 120 + SB_MUL_(r, tail))))));
  unsigned long long both = sb_double_bits_(shifted) - 0x4338000000000000ull + 2ull * 1023, half = both >> 1;
  return SB_MUL_(SB_MUL_(power, sb_double_of_(half << 52)), sb_double_of_((both - half) << 52));
}

/* x = 2^k (1 + f), with 1 + f between the roots of 1/2 and 2. Then log(1 + f) is 2 atanh(s) for s = f / (2 + f), which
   is summed so that its leading term is f itself. */
SB_MATH_ float sb_logf(float x) {
  SB_UNFUSED_
  unsigned moved = sb_float_bits_(x * (x < 1.17549435e-38f ? 8388608.0f : 1.0f)) + (0x3f800000u - 0x3f3504f3u);
  float k = (float)(int)(moved >> 23) - (x < 1.17549435e-38f ? 150.0f : 127.0f);
  float f = sb_float_of_((moved & 0x7fffffu) + 0x3f3504f3u) - 1.0f, s = f / (2.0f + f), z = SB_MUL_(s, s),
        h = SB_MUL_(SB_MUL_(0.5f, f), f);
  float tail = SB_MUL_(z, 2.0f / 3 + SB_MUL_(z, 2.0f / 5 + SB_MUL_(z, 2.0f / 7 + SB_MUL_(z, 2.0f / 9))));
  float result = SB_MUL_(k, 0.693359375f) + (f - (h - (SB_MUL_(s, h + tail) - SB_MUL_(k, 2.12194440e-4f))));
  result = x > 3.40282347e38f ? x : result;
  return x > 0 ? result : sb_float_of_(x == 0 ? 0xff800000u : 0x7fc00000u);
}

SB_MATH_ double sb_log(double x) {
  SB_UNFUSED_
  unsigned long long moved = sb_double_bits_(x * (x < 2.2250738585072014e-308 ? 4503599627370496.0 : 1.0)) +
                             (0x3ff0000000000000ull - 0x3fe6a09e667f3bcdull);
  double k = sb_double_of_(moved >> 52 | 0x4330000000000000ull) - 4503599627370496.0 -
             (x < 2.2250738585072014e-308 ? 1075.0 : 1023.0);
  double f = sb_double_of_((moved & 0xfffffffffffffull) + 0x3fe6a09e667f3bcdull) - 1.0;
  double s = f / (2.0 + f), z = SB_MUL_(s, s), h = SB_MUL_(SB_MUL_(0.5, f), f);
  double tail = 2.0 / 13 + SB_MUL_(z, 2.0 / 15 + SB_MUL_(z, 2.0 / 17 + SB_MUL_(z, 2.0 / 19 + SB_MUL_(z, 2.0 / 21))));
  tail = SB_MUL_(
      z, 2.0 / 3 +
             SB_MUL_(z, 2.0 / 5 + SB_MUL_(z, 2.0 / 7 + SB_MUL_(z, 2.0 / 9 + SB_MUL_(z, 2.0 / 11 + SB_MUL_(z, tail))))));
  double result =
      SB_MUL_(k, 0.6931471803691238) + (f - (h - (SB_MUL_(s, h + tail) + SB_MUL_(k, 1.9082149292705877e-10))));
  result = x > 1.7976931348623157e308 ? x : result;
  return x > 0 ? result : sb_double_of_(x == 0 ? 0xfff0000000000000ull : 0x7ff8000000000000ull);
}

#endif
