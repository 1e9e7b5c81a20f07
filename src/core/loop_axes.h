/* Builds the loop of a copy, axis by axis. */
#ifndef SB_CORE_LOOP_AXES_H
#define SB_CORE_LOOP_AXES_H

#include "core/task.h"

/* For loops of two operands. */
static inline void append_loop(loop *l, int64_t length, int64_t out_stride, int64_t in_stride) {
  l->shape[l->rank] = length;
  l->strides[0][l->rank] = out_stride;
  l->strides[1][l->rank++] = in_stride;
}

/* For a copy to a row-major array, of which each step along the axes so far has `bytes`. Adds the next axis of the
   source, unless that stands still, and changes its `stride` to the array's. */
static inline void lay_axis(loop *copy, int64_t length, int64_t *stride, int64_t *bytes) {
  if (!*stride) return;
  *bytes /= length;
  if (length > 1) append_loop(copy, length, *bytes, *stride);
  *stride = *bytes;
}

#endif
