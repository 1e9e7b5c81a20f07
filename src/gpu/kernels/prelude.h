/* What the bodies of users' maps and operators can name on a GPU. This comes before them, and they before a kernel's
   own text. In C++ they share a namespace, where these declarations hide the compiler's: its int64_t may be missing,
   and its sqrt of a float would be a float, not a double as in C. */
#if defined(__CUDACC__) || defined(__HIPCC_RTC__)
#define SB_DEVICE_ static __device__ __inline__ __attribute__((always_inline))
#define SB_ENTER_ namespace sb_defined {
#define SB_LEAVE_(symbol) \
  }                       \
  using sb_defined::symbol;
#define SB_COPY_ memcpy
#define SB_LITERAL_(type) type
#else
#include <stdbool.h>
#include <stdint.h>
#define SB_DEVICE_ static inline
#define SB_ENTER_
#define SB_LEAVE_(symbol)
#define SB_COPY_ __builtin_memcpy
#define SB_LITERAL_(type) (type)
#endif

#ifdef __HIPCC_RTC__ /* C converts the numbers in braces, and so does NVRTC */
#pragma clang diagnostic ignored "-Wc++11-narrowing"
#endif

#define SB_OWN_INLINE_ SB_DEVICE_
#include "samebits/math.h"
#undef SB_OWN_INLINE_

#ifndef INFINITY
#define INFINITY sb_float_of_(0x7f800000u)
#endif
#ifndef NAN
#define NAN sb_float_of_(0x7fc00000u)
#endif
#ifndef FLT_MAX
#define FLT_MAX 3.40282347e38f
#define DBL_MAX 1.7976931348623157e308
#endif
#ifndef INT32_MAX
#define INT32_MAX 2147483647
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 4294967295u
#define INT64_MAX 9223372036854775807ll
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 18446744073709551615ull
#endif

SB_ENTER_
#ifdef __cplusplus
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long long uint64_t;

#define SB_OF_1_(name) \
  SB_DEVICE_ double name(double x) { return ::name(x); }
#define SB_OF_2_(name) \
  SB_DEVICE_ double name(double x, double y) { return ::name(x, y); }
SB_DEVICE_ double fma(double x, double y, double z) { return ::fma(x, y, z); }
SB_OF_2_(fmin)
SB_OF_2_(fmax)

#else
#define SB_OF_1_(name) \
  double name(double); \
  float name##f(float);
#define SB_OF_2_(name)         \
  double name(double, double); \
  float name##f(float, float);
double fma(double, double, double);
float fmaf(float, float, float);
#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf(x)
#define isfinite(x) __builtin_isfinite(x)

/* As on GPUs, -0 is less than +0. */
#define SB_PICK_(name, real, order) \
  static real name(real x, real y) { return y != y || (x == y ? 1 / x order 1 / y : x order y) ? x : y; }
SB_PICK_(fmin, double, <)
SB_PICK_(fminf, float, <)
SB_PICK_(fmax, double, >)
SB_PICK_(fmaxf, float, >)
#endif

SB_OF_1_(sqrt)
SB_OF_1_(fabs)
SB_OF_1_(floor)
SB_OF_1_(ceil)
SB_OF_1_(trunc)
SB_OF_1_(round)
SB_OF_1_(rint)
SB_OF_2_(copysign)
SB_OF_2_(fmod)

typedef struct {
  float re, im;
} sb_c64;

typedef struct {
  double re, im;
} sb_c128;

typedef union {
  int64_t integers[4];
  double reals[4];
  float floats[8];
  unsigned char bytes[32];
} sb_parameters;

/* A variable whose `value` is made of the words at `from`. */
#define SB_WORDS_(type, name)               \
  union {                                   \
    unsigned words[(sizeof(type) + 3) / 4]; \
    type value;                             \
  } name = {{0}}
#define SB_MOVE_(to, from, type) SB_UNROLL_ for (unsigned i = 0; i < (sizeof(type) + 3) / 4; i++) to[i] = from[i]
#define SB_READ_(type, name, from) \
  SB_WORDS_(type, name);           \
  SB_MOVE_(name.words, from, type)
#define SB_WRITE_(type, to, result) \
  SB_WORDS_(type, made);            \
  made.value = result;              \
  SB_MOVE_(to, made.words, type)

#ifdef __cplusplus
#define SB_UNROLL_ _Pragma("unroll")
}
#else
#define SB_UNROLL_
#endif
