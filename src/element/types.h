/* Element types. Like all of element/, this is compiled by the host's C compiler and by the GPU compilers, so it keeps
   to the common subset of C and C++ and includes no system header there. Called with constant types, as kernels do,
   these functions fold to a few instructions. */
#ifndef SB_ELEMENT_TYPES_H
#define SB_ELEMENT_TYPES_H

#if defined(__CUDACC__) || defined(__HIPCC_RTC__)
#define INLINE static __device__ __inline__ __attribute__((always_inline))
typedef long long i64;
typedef unsigned long long u64;
#else
#include <stdbool.h>
#include <stdint.h>
#ifdef __OPTIMIZE__
#define INLINE static inline __attribute__((always_inline, unused))
#else
#define INLINE static inline __attribute__((unused))
#endif
typedef int64_t i64;
typedef uint64_t u64;
#endif

#define SB_OWN_INLINE_ INLINE /* for the headers that users share */
#include "samebits/detail/numbers.h"

typedef signed char i8;
typedef short i16;
typedef int i32;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef float f32;
typedef double f64;

/* The values of sb_dtype, sb_op and sb_index_mode as macros, for the kernels' #if. core/dtype.c checks them. */
#define TYPE_BOOL 1
#define TYPE_I8 2
#define TYPE_I16 3
#define TYPE_I32 4
#define TYPE_I64 5
#define TYPE_U8 6
#define TYPE_U16 7
#define TYPE_U32 8
#define TYPE_U64 9
#define TYPE_F16 10
#define TYPE_BF16 11
#define TYPE_F32 12
#define TYPE_F64 13
#define TYPE_C64 14
#define TYPE_C128 15

#define OP_SUM 1
#define OP_PROD 2
#define OP_MIN 3
#define OP_MAX 4
#define OP_AND 6
#define OP_OR 7
#define OP_XOR 8
#define OP_LOGSUMEXP 9
#define OP_ARGMIN (-1) /* internal, so outside the range of sb_op */
#define OP_ARGMAX (-2)
#define FIRST_DEFINED 0x10000 /* the operators and maps that users define are numbered from here */

#define INDEX_ERROR 0
#define INDEX_ZERO 1
#define INDEX_CLAMP 2
#define INDEX_WRAP 3
#define INDEX_FROM_END (-1) /* internal: a negative index counts from the end, and then as INDEX_ERROR */

#define IS_SIGNED(t) ((t) >= TYPE_I8 && (t) <= TYPE_I64)
#define IS_INTEGER(t) ((t) >= TYPE_I8 && (t) <= TYPE_U64)
#define IS_HALF(t) ((t) == TYPE_F16 || (t) == TYPE_BF16)
#define IS_FLOAT(t) ((t) >= TYPE_F16 && (t) <= TYPE_F64)
#define IS_COMPLEX(t) ((t) == TYPE_C64 || (t) == TYPE_C128)

/* One hexadecimal digit a type, from TYPE_C128 down to the unused 0, holds the logarithm of its size. */
#define SIZE_OF(t) (1 << (0x4332113210321000ull >> 4 * (t)&15))

/* The type in which results of type t are combined. */
#define ACCUMULATOR_OF(t) (IS_HALF(t) ? TYPE_F32 : (t))

/* The bytes of one element of any type, zero-extended. Only c128 reaches `high`. */
typedef struct element {
  u64 low, high;
} element;

INLINE element element_of(u64 low, u64 high) {
  element x = {low, high};
  return x;
}

#define bits_of_f32 sb_bits_of_f32_
#define f32_of_bits sb_f32_of_bits_
#define bits_of_f64 sb_bits_of_f64_
#define f64_of_bits sb_f64_of_bits_

#endif
