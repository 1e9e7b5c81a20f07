/* A tensor's `length`, as a bound on one of a task's sizes. */
#ifndef SB_ELEMENT_LIMIT_H
#define SB_ELEMENT_LIMIT_H

#include "element/types.h"

/* Only a GPU's tasks have these. On the CPU, ops/ reads a length itself and hands over smaller tensors. */
typedef struct size_limit {
  const i64 *at; /* on the device; NULL if the size stands as it is */
  i64 most;      /* the tensor's shape[0] */
  i64 scale;     /* the size is most * scale, and each entry of axis 0 makes this much of it */
} size_limit;

INLINE i64 capped_length(i64 length, i64 most) { return length < 0 ? 0 : length < most ? length : most; }

INLINE i64 limited(i64 size, const size_limit *l) { return l->at ? capped_length(*l->at, l->most) * l->scale : size; }

#endif
