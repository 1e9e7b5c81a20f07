/* Folds all axes of some operands into a task's loop, in one pass. It is inlined for each number of operands, since
   small calls would notice the loops over those. */
#ifndef SB_CORE_FOLD_LOOP_H
#define SB_CORE_FOLD_LOOP_H

#include "core/fold.h"

#define EACH_OPERAND(k, operands) _Pragma("GCC unroll 4") for (int k = 0; (k) < (operands); (k)++)

enum { NO_CUT = -1 };

/* The operands have one shape, and the first leads, as in order_axes. Gives each one's offset. The axis `cut`, unless
   it is NO_CUT, is walked forward and outermost in its loop. Returns a loop of which a length on it keeps the front. */
INLINE int fold_loop(loop *folded, const int64_t *shape, int rank, const int64_t *const *strides, int operands, int cut,
                     int64_t *offsets) {
  const int64_t *lead = strides[0];
  int64_t axes[MAX_RANK], count = 0;
  for (int64_t a = 0, at; a < rank; a++) {
    if (shape[a] == 1) continue;
    for (at = count++; at && coarseness(lead[axes[at - 1]]) < coarseness(lead[a]); at--) axes[at] = axes[at - 1];
    axes[at] = a;
  }

  int last = 0, cut_loop = 0; /* if the axis has one entry, a length keeps all or nothing of any loop */
  folded->shape[0] = 1;
  EACH_OPERAND (k, operands) offsets[k] = folded->strides[k][0] = 0;
  for (int64_t i = 0; i < count; i++) {
    const int64_t a = axes[i], sign = lead[a] < 0 && a != cut ? -1 : 1;
    if (i) {
      bool joins = a != cut;
      EACH_OPERAND (k, operands) joins = joins && folded->strides[k][last] == sign * strides[k][a] * shape[a];
      if (!joins) folded->shape[++last] = 1;
    }
    if (a == cut) cut_loop = last;
    folded->shape[last] *= shape[a];
    EACH_OPERAND (k, operands) folded->strides[k][last] = sign * strides[k][a];
    if (sign > 0) continue;
    EACH_OPERAND (k, operands) offsets[k] += strides[k][a] * (shape[a] - 1);
  }
  folded->rank = last + 1;
  return cut_loop;
}

#endif
