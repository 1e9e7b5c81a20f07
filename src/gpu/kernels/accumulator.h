/* The accumulator for the operator OP and the result type OUT.

   The accumulator of a built-in operator has an exact identity, so a kernel PADS freely. Where the operator has none,
   the accumulator carries a flag that says it is absent. For a user's operator, kernels count what is there instead.
   gpu/tile_plan.c knows their sizes. */
#ifndef SB_KERNELS_ACCUMULATOR_H
#define SB_KERNELS_ACCUMULATOR_H

#include "element/empty.h"
#include "element/exponential.h"
#include "element/key.h"
#include "gpu/kernels/defined_operator.h"

#define FINDS_POSITION (OP == OP_ARGMIN || OP == OP_ARGMAX)
#if FINDS_POSITION
#define VALUE ACCUMULATOR_OF(IN)
#else
#define VALUE ACCUMULATOR_OF(OUT)
#endif
#define COMPARES (OP == OP_MIN || OP == OP_MAX || (VALUE == TYPE_BOOL && OP != OP_XOR))

/* Whether every order of combination gives the same bits. */
#define EXACT (OP != FIRST_DEFINED && (COMPARES || IS_INTEGER(VALUE) || OP == OP_XOR))

#if BYTES_OF(VALUE) >> IS_COMPLEX(VALUE) == 8
typedef u64 word;
typedef f64 real;
#define real_of f64_of
#define imaginary_of imaginary_f64_of
#define canonical canonical_f64
#else
typedef u32 word;
typedef f32 real;
#define real_of f32_of
#define imaginary_of imaginary_f32_of
#define canonical canonical_f32
#endif

#if OP == FIRST_DEFINED
/* See defined_operator.h. */

#elif FINDS_POSITION
typedef struct accumulator {
  word key;
  u32 low, high; /* the position, in halves so that a narrow key leaves no gap */
} accumulator;

INLINE accumulator found(word key, i64 position) {
  accumulator a = {key, (u32)position, (u32)(position >> 32)};
  return a;
}
INLINE accumulator identity(void) { return found(0, 0); } /* only ever on the right, where ties lose */
INLINE accumulator combine(accumulator left, accumulator right) { return right.key > left.key ? right : left; }

/* Orders as best_key does, in fewer steps: a sum with +0 makes the zeros equal, and the canonical NaN is above +inf. */
INLINE u32 key_of_f32(f32 x) {
  u32 bits = canonical_f32(OP == OP_ARGMIN ? 0.0f - x : 0.0f + x);
  return bits ^ ((u32)((i32)bits >> 31) | 0x80000000u);
}

INLINE accumulator accumulate(int from, element x, i64 position) {
  if (VALUE == TYPE_F32) return found(key_of_f32(f32_of(from, x)), position);
  return found((word)best_key(VALUE, convert(VALUE, from, x), OP == OP_ARGMIN, true), position);
}
INLINE element result_of(accumulator a) { return element_of(OUT == TYPE_I32 ? a.low : a.low | (u64)a.high << 32, 0); }

#elif COMPARES && VALUE == TYPE_F32 && ORDERS_F32
typedef f32 accumulator;

INLINE accumulator identity(void) { return f32_of_bits(OP == OP_MIN ? 0x7f800000u : 0xff800000u); }
INLINE accumulator combine(accumulator left, accumulator right) { return best_f32(left, right, OP == OP_MIN); }
INLINE accumulator accumulate(int from, element x, i64 position) { return f32_of(from, x); }
INLINE element result_of(accumulator a) { return element_of_f32(OUT, a); }

#elif COMPARES
#define LEAST (OP == OP_MIN || OP == OP_PROD || OP == OP_AND) /* of bools, the other operators are a maximum */
typedef word accumulator;

INLINE accumulator identity(void) { return 0; }
INLINE accumulator combine(accumulator left, accumulator right) { return right > left ? right : left; }
INLINE accumulator accumulate(int from, element x, i64 position) {
  return (word)best_key(VALUE, convert(VALUE, from, x), LEAST, false);
}
INLINE element result_of(accumulator a) { return convert(OUT, VALUE, element_of_key(VALUE, a, LEAST)); }

#elif EXACT
typedef word accumulator; /* the low bits of wider sums and products are those of narrow ones */

INLINE accumulator identity(void) { return OP == OP_AND ? ~(word)0 : OP == OP_PROD; }
INLINE accumulator combine(accumulator left, accumulator right) {
  if (OP == OP_SUM || OP == OP_PROD) return OP == OP_SUM ? left + right : left * right;
  return OP == OP_AND ? left & right : OP == OP_OR ? left | right : left ^ right;
}
INLINE accumulator accumulate(int from, element x, i64 position) {
  return (word)(VALUE == TYPE_BOOL ? convert(VALUE, from, x).low : integer_of(from, x));
}
INLINE element result_of(accumulator a) { return element_of(a & mask_of(OUT), 0); }

#elif IS_FLOAT(VALUE)
typedef real accumulator;

#if OP == OP_LOGSUMEXP
INLINE accumulator identity(void) { return f32_of_bits(0xff800000u); } /* exact but for a zero's sign */
INLINE accumulator combine(accumulator left, accumulator right) {
  return VALUE == TYPE_F64 ? (real)logaddexp_f64(left, right) : logaddexp_f32((f32)left, (f32)right);
}
#else
INLINE accumulator identity(void) { return OP == OP_SUM ? -0.0f : 1.0f; } /* -0, because -0 + +0 would lose the sign */
INLINE accumulator combine(accumulator left, accumulator right) { return OP == OP_SUM ? left + right : left * right; }
#endif
INLINE accumulator accumulate(int from, element x, i64 position) { return real_of(from, x); }
INLINE element result_of(accumulator a) {
  if (OP == OP_LOGSUMEXP) a += 0.0f;
  return OUT == TYPE_F64 ? element_of(canonical(a), 0) : element_of_f32(OUT, (f32)a);
}

#else
typedef struct accumulator {
  real re, im;
#if OP == OP_PROD
  u32 absent; /* a product with 1 + 0i would turn an infinity into NaN */
#endif
} accumulator;

INLINE accumulator complex_of(real re, real im) {
  accumulator a = {re, im};
  return a;
}
#if OP == OP_SUM
INLINE accumulator identity(void) { return complex_of(-0.0f, -0.0f); }
INLINE accumulator combine(accumulator left, accumulator right) {
  return complex_of(left.re + right.re, left.im + right.im);
}
#else
INLINE accumulator identity(void) {
  accumulator a = {0, 0, 1};
  return a;
}
INLINE accumulator combine(accumulator left, accumulator right) {
  accumulator both = complex_of(left.re * right.re - left.im * right.im, left.re * right.im + left.im * right.re);
  return left.absent ? right : right.absent ? left : both;
}
#endif
INLINE accumulator accumulate(int from, element x, i64 position) {
  return complex_of(real_of(from, x), imaginary_of(from, x));
}
INLINE element result_of(accumulator a) {
  u64 re = canonical(a.re), im = canonical(a.im);
  return OUT == TYPE_C64 ? element_of(re | im << 32, 0) : element_of(re, im);
}
#endif

#if OP != FIRST_DEFINED
/* What a reduction of no elements gives. */
INLINE element result_of_none(void) { return FINDS_POSITION ? element_of(mask_of(OUT), 0) : empty_result(OP, OUT); }
#endif

#include "gpu/kernels/tree.h"

#endif
