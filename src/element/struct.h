/* The structs that users' maps and operators give. */
#ifndef SB_ELEMENT_STRUCT_H
#define SB_ELEMENT_STRUCT_H

#include "element/convert.h"

#define STRUCT_WORDS 8 /* of the largest */

/* What is where in a value of a user's type, a number too. */
typedef struct field_masks {
  u32 bytes;      /* one bit for each byte that is not padding */
  u32 f32s, f64s; /* one for each word at which a float begins */
} field_masks;

/* Zeroes the padding and makes NaNs canonical, since compilers and devices leave both as they like. */
INLINE void tidy_words(u32 *words, int count, field_masks fields) {
#ifdef __CUDACC__
#pragma unroll
#endif
  for (int i = 0; i < count; i++) {
    words[i] &= ((fields.bytes >> 4 * i & 15) * 0x204081u & 0x01010101u) * 0xffu;
    if (fields.f32s >> i & 1) words[i] = canonical_f32(f32_of_bits(words[i]));
    if (i + 1 < count && fields.f64s >> i & 1) {
      u64 bits = canonical_f64(f64_of_bits(words[i] | (u64)words[i + 1] << 32));
      words[i] = (u32)bits;
      words[i + 1] = (u32)(bits >> 32);
    }
  }
}

#endif
