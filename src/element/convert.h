/* The one conversion between element types (docs/contract.md). It relies on rounding to nearest and on subnormals. */
#ifndef SB_ELEMENT_CONVERT_H
#define SB_ELEMENT_CONVERT_H

#include "element/types.h"

/* The bits of x, with every NaN as the positive quiet one. */
INLINE u32 canonical_f32(f32 x) { return x == x ? bits_of_f32(x) : 0x7fc00000u; }
INLINE u64 canonical_f64(f64 x) { return x == x ? bits_of_f64(x) : 0x7ff8000000000000ull; }

INLINE f32 f32_of_bf16(u32 bits) { return f32_of_bits(bits << 16); }

INLINE u32 bf16_of_f32(f32 x) {
  u32 bits = canonical_f32(x);
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  u16 rounded;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(rounded) : "f"(x));
  return x == x ? rounded : 0x7fc0u;
#else
  return (bits + 0x7fffu + (bits >> 16 & 1)) >> 16;
#endif
}

INLINE f32 f32_of_f16(u32 bits) {
#ifdef __CUDA_ARCH__
  f32 x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"((u16)bits));
  return x;
#else
  u32 magnitude = bits & 0x7fffu;
  u32 normal = (magnitude << 13) + (magnitude >= 0x7c00u ? 224u << 23 : 112u << 23);
  u32 subnormal = bits_of_f32((f32)(i32)magnitude * 5.9604644775390625e-8f); /* 2^-24 */
  return f32_of_bits((bits & 0x8000u) << 16 | (magnitude < 0x400u ? subnormal : normal));
#endif
}

INLINE u32 f16_of_f32(f32 x) {
#ifdef __CUDA_ARCH__
  u16 rounded;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(rounded) : "f"(x));
  return x == x ? rounded : 0x7e00u;
#else
  u32 magnitude = bits_of_f32(x) & 0x7fffffffu;
  u32 normal = (magnitude - (112u << 23) + 0xfffu + (magnitude >> 13 & 1)) >> 13;
  /* The last place of 0.5 is 2^-24, the step of f16's subnormals, so this addition does their rounding. */
  u32 subnormal = bits_of_f32(f32_of_bits(magnitude) + 0.5f) - 0x3f000000u;
  u32 rounded = magnitude < 113u << 23 ? subnormal : normal < 0x7c00u ? normal : 0x7c00u;
  return magnitude > 0x7f800000u ? 0x7e00u : (bits_of_f32(x) >> 16 & 0x8000u) | rounded;
#endif
}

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
