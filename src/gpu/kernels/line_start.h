/* Where a line begins that sort or top-k reads or writes as it lies. */
#ifndef SB_KERNELS_LINE_START_H
#define SB_KERNELS_LINE_START_H

#include "gpu/kernels/pack.h"

/* Lines are numbered o * inner + i. */
INLINE char *line_start(const line_side *s, u64 line, const divisor *inner) {
  u64 outer = divide(line, inner);
  return s->data + (i64)outer * s->outer + (i64)(line - outer * inner->value) * s->inner;
}

#endif
