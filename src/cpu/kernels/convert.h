/* Conversions of arrays: element/convert.h in loops that the compiler vectorises. */
#ifndef SB_CPU_KERNELS_CONVERT_H
#define SB_CPU_KERNELS_CONVERT_H

#include "cpu/kernels/intrinsics.h"
#include "element/convert.h"

/* X(to, from) for each step of stage.c's routes. A signed integer stands for the unsigned one too, where that gives
   the same bits. */
// clang-format off
#define EACH_CONVERSION(X)                                                                         \
  X(I32, BOOL) X(I32, I8) X(I32, U8) X(I32, I16) X(I32, U16) X(I32, I64)                           \
  X(I64, BOOL) X(I64, I8) X(I64, U8) X(I64, I16) X(I64, U16) X(I64, I32) X(I64, U32)               \
  X(I8, I32) X(I16, I32) X(BOOL, I32) X(BOOL, I64) X(BOOL, F32) X(BOOL, F64)                       \
  X(F32, F16) X(F32, BF16) X(F16, F32) X(BF16, F32)                                                \
  X(F32, I32) X(F32, U32) X(F32, I64) X(F32, U64) X(F32, F64)                                      \
  X(F64, I32) X(F64, U32) X(F64, I64) X(F64, U64) X(F64, F32)                                      \
  X(I8, F32) X(U8, F32) X(I16, F32) X(U16, F32) X(I32, F32) X(U32, F32) X(I64, F32) X(U64, F32)    \
  X(I8, F64) X(U8, F64) X(I16, F64) X(U16, F64) X(I32, F64) X(U32, F64) X(I64, F64) X(U64, F64)    \
  X(C64, F32) X(C64, C128) X(C128, F64) X(C128, C64)
// clang-format on

INLINE element read_element(int type, const char *from) {
  switch (SIZE_OF(type)) {
    case 1: return element_of(*(const u8 *)from, 0);
    case 2: return element_of(*(const u16 *)from, 0);
    case 4: return element_of(*(const u32 *)from, 0);
    default: break;
  }
  if (type == TYPE_C64) return element_of(((const u32 *)from)[0] | (u64)((const u32 *)from)[1] << 32, 0);
  return element_of(((const u64 *)from)[0], type == TYPE_C128 ? ((const u64 *)from)[1] : 0);
}

INLINE void write_element(int type, char *to, element x) {
  if (SIZE_OF(type) == 1) *(u8 *)to = (u8)x.low;
  if (SIZE_OF(type) == 2) *(u16 *)to = (u16)x.low;
  if (SIZE_OF(type) == 4 || type == TYPE_C64) ((u32 *)to)[0] = (u32)x.low;
  if (type == TYPE_C64) ((u32 *)to)[1] = (u32)(x.low >> 32);
  if (SIZE_OF(type) >= 8 && type != TYPE_C64) ((u64 *)to)[0] = x.low;
  if (type == TYPE_C128) ((u64 *)to)[1] = x.high;
}

/* Converts whole vectors with the processor's own instruction, if it has one, and says how many elements that was. */
INLINE i64 convert_in_hardware(int to, int from, char *out, const char *in, i64 count) {
  i64 done = 0;
#ifdef HAS_F16
  if ((to != TYPE_F16 || from != TYPE_F32) && (to != TYPE_F32 || from != TYPE_F16)) return 0;
  for (; done + VECTOR_WORDS <= count; done += VECTOR_WORDS) {
    vec x = from == TYPE_F16 ? load_f16(in + 2 * done) : load(in + 4 * done);
    x = canonical_floats(x);
    if (to == TYPE_F16) store_f16(out + 2 * done, x);
    if (to == TYPE_F32) store(out + 4 * done, x);
  }
#else
  (void)to, (void)from, (void)out, (void)in, (void)count;
#endif
  return done;
}

INLINE void convert_array(int to, int from, char *restrict out, const char *restrict in, i64 count) {
  for (i64 i = convert_in_hardware(to, from, out, in, count); i < count; i++) {
    write_element(to, out + i * SIZE_OF(to), convert(to, from, read_element(from, in + i * SIZE_OF(from))));
  }
}

#define DEFINE_CONVERTER(to, from)                                                       \
  static void to##_from_##from(char *restrict out, const char *restrict in, i64 count) { \
    convert_array(TYPE_##to, TYPE_##from, out, in, count);                               \
  }
EACH_CONVERSION(DEFINE_CONVERTER)

#endif
