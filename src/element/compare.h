/* Tests on elements of any number's type. */
#ifndef SB_ELEMENT_COMPARE_H
#define SB_ELEMENT_COMPARE_H

#include "element/convert.h"

/* NaN is not zero, and -0 is. */
INLINE bool is_nonzero(int type, element x) {
  if (type == TYPE_C128) return (x.low | x.high) << 1 != 0;
  if (type == TYPE_C64) return (x.low & 0x7fffffff7fffffffull) != 0;
  return (x.low & mask_of(type) >> (IS_FLOAT(type) ? 1 : 0)) != 0;
}

/* Equal as numbers, or both NaN. A complex is NaN if either part is. */
INLINE bool is_same_value(int type, element a, element b) {
  if (type == TYPE_BOOL) return is_nonzero(type, a) == is_nonzero(type, b);
  if (IS_INTEGER(type)) return a.low == b.low;
  if (type == TYPE_F64 || type == TYPE_C128) {
    f64 a_re = f64_of(type, a), a_im = imaginary_f64_of(type, a), b_re = f64_of(type, b),
        b_im = imaginary_f64_of(type, b);
    return (a_re == b_re && a_im == b_im) || ((a_re != a_re || a_im != a_im) && (b_re != b_re || b_im != b_im));
  }
  f32 a_re = f32_of(type, a), a_im = imaginary_f32_of(type, a), b_re = f32_of(type, b),
      b_im = imaginary_f32_of(type, b);
  return (a_re == b_re && a_im == b_im) || ((a_re != a_re || a_im != a_im) && (b_re != b_re || b_im != b_im));
}

#endif
