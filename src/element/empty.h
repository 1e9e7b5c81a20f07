/* What an operator gives for no elements. */
#ifndef SB_ELEMENT_EMPTY_H
#define SB_ELEMENT_EMPTY_H

#include "element/convert.h"

/* For a built-in operator. This is a result, not padding: float sums are padded with -0. */
INLINE element empty_result(int op, int type) {
  if (op == OP_AND) return convert(type, TYPE_I8, element_of(0xff, 0));
  if (op == OP_SUM || op == OP_PROD || op == OP_OR || op == OP_XOR)
    return convert(type, TYPE_U8, element_of(op == OP_PROD, 0));
  return convert(type, type == TYPE_BOOL ? TYPE_U8 : TYPE_F32,
                 element_of(type == TYPE_BOOL ? op == OP_MIN
                            : op == OP_MIN    ? 0x7f800000u
                                              : 0xff800000u,
                            0));
}

#endif
