/* Keys: unsigned integers that compare as the values of a real type do. */
#ifndef SB_ELEMENT_KEY_H
#define SB_ELEMENT_KEY_H

#include "element/convert.h"

INLINE u64 sign_bit_of(int type) { return (mask_of(type) >> 1) + 1; }

/* The greater key belongs to the greater value, or to the lesser if `least`. NaN has the greatest key either way, and
   -0 is below +0 unless `equal_zeros`. `type` is an accumulator type, and x comes from convert(). */
INLINE u64 best_key(int type, element x, bool least, bool equal_zeros) {
  u64 bits = IS_FLOAT(type) && equal_zeros && x.low == sign_bit_of(type) ? 0 : x.low;
  return sb_key_(bits, mask_of(type), IS_FLOAT(type), IS_SIGNED(type), least);
}

/* The one ordering, for an element of any real type: NaN is greatest, and -0 equals +0. */
INLINE u64 order_key(int type, element x) {
  return best_key(ACCUMULATOR_OF(type), convert(ACCUMULATOR_OF(type), type, x), false, true);
}

/* The same ordering in the type's own width, which is what a sort compares. A bool's key is 0 or 1. */
INLINE u64 sort_key(int type, u64 bits) {
  u64 sign = sign_bit_of(type), all = mask_of(type), size = bits & (sign - 1);
  if (!IS_FLOAT(type)) return type == TYPE_BOOL ? bits != 0 : bits ^ (IS_SIGNED(type) ? sign : 0);
  u64 infinity = type == TYPE_F16    ? 0x7c00u
                 : type == TYPE_BF16 ? 0x7f80u
                 : type == TYPE_F32  ? 0x7f800000u
                                     : 0x7ffull << 52;
  return size > infinity ? all : bits > sign ? bits ^ all : bits | sign;
}

/* The inverse of best_key; the greatest key of a float gives some NaN. */
INLINE element element_of_key(int type, u64 key, bool least) {
  return element_of(sb_bits_of_key_(key, mask_of(type), IS_FLOAT(type), IS_SIGNED(type), least), 0);
}

#endif
