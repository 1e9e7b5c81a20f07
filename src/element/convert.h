/* The one conversion between element types (docs/contract.md). It relies on rounding to nearest and on subnormals. */
#ifndef SB_ELEMENT_CONVERT_H
#define SB_ELEMENT_CONVERT_H

#include "element/types.h"

#define canonical_f32 sb_canonical_f32_
#define canonical_f64 sb_canonical_f64_
#define f32_of_bf16 sb_f32_of_bf16_
#define bf16_of_f32 sb_bf16_of_f32_
#define f32_of_f16 sb_f32_of_f16_
#define f16_of_f32 sb_f16_of_f32_

/* A bool or an integer, extended to 64 bits. Any byte other than zero is a true bool. */
INLINE u64 integer_of(int type, element x) {
  switch (type) {
    case TYPE_BOOL: return (u8)x.low != 0;
    case TYPE_I8: return (u64)(i64)(i8)x.low;
    case TYPE_I16: return (u64)(i64)(i16)x.low;
    case TYPE_I32: return (u64)(i64)(i32)x.low;
    default: return x.low;
  }
}

/* The value of x, or of its real part. */
INLINE f32 f32_of(int type, element x) {
  switch (type) {
    case TYPE_F16: return f32_of_f16((u32)x.low);
    case TYPE_BF16: return f32_of_bf16((u32)x.low);
    case TYPE_F32:
    case TYPE_C64: return f32_of_bits((u32)x.low);
    case TYPE_F64:
    case TYPE_C128: return (f32)f64_of_bits(x.low);
    case TYPE_U64: return (f32)x.low;
    case TYPE_I64: return (f32)(i64)x.low;
    case TYPE_U32: return (f32)(u32)x.low;
    default: return (f32)(i32)integer_of(type, x);
  }
}

INLINE f64 f64_of(int type, element x) {
  switch (type) {
    case TYPE_F64:
    case TYPE_C128: return f64_of_bits(x.low);
    case TYPE_U64: return (f64)x.low;
    case TYPE_I64: return (f64)(i64)x.low;
    case TYPE_U32: return (f64)(u32)x.low;
    case TYPE_I32: return (f64)(i32)x.low;
    default: return (f64)f32_of(type, x); /* exact */
  }
}

INLINE f32 imaginary_f32_of(int type, element x) {
  return type == TYPE_C64 ? f32_of_bits((u32)(x.low >> 32)) : type == TYPE_C128 ? (f32)f64_of_bits(x.high) : 0.0f;
}

INLINE f64 imaginary_f64_of(int type, element x) {
  return type == TYPE_C128 ? f64_of_bits(x.high) : (f64)imaginary_f32_of(type, x);
}

/* All the bits of a type of up to 8 bytes. */
INLINE u64 mask_of(int type) { return ~0ull >> (64 - 8 * SIZE_OF(type)); }

/* Toward zero, saturating, NaN to 0. */
INLINE u64 saturate(int to, f64 x) {
  u64 highest = mask_of(to) >> (IS_SIGNED(to) ? 1 : 0);
  f64 beyond = 2.0 * (f64)((highest >> 1) + 1);
  if (x != x) return 0;
  if (x >= beyond) return highest;
  if (IS_SIGNED(to)) return x <= -beyond ? ~highest : (u64)(i64)x;
  return x <= 0.0 ? 0 : (u64)x;
}

/* The element of a float type nearest to x; f16 and bf16 go by way of f32. */
INLINE element element_of_f32(int to, f32 x) {
  return element_of(to == TYPE_F16 ? f16_of_f32(x) : to == TYPE_BF16 ? bf16_of_f32(x) : canonical_f32(x), 0);
}

/* Also where the types are equal, NaNs come out canonical and bools as 0 or 1; moves do not come here. A complex
   `from` needs a complex `to`. */
INLINE element convert(int to, int from, element x) {
  if (to == TYPE_BOOL) {
    if (from == TYPE_F64) return element_of(f64_of(from, x) != 0.0, 0);
    return element_of(IS_FLOAT(from) ? f32_of(from, x) != 0.0f : x.low != 0, 0);
  }
  if (IS_INTEGER(to)) {
    return element_of((IS_FLOAT(from) ? saturate(to, f64_of(from, x)) : integer_of(from, x)) & mask_of(to), 0);
  }
  if (to == TYPE_F64) return element_of(canonical_f64(f64_of(from, x)), 0);
  if (to == TYPE_C64) {
    return element_of(canonical_f32(f32_of(from, x)) | (u64)canonical_f32(imaginary_f32_of(from, x)) << 32, 0);
  }
  if (to == TYPE_C128) return element_of(canonical_f64(f64_of(from, x)), canonical_f64(imaginary_f64_of(from, x)));
  return element_of_f32(to, f32_of(from, x));
}

#endif
