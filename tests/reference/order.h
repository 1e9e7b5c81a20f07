/* The contract's one ordering, and a stable sort. */
#ifndef SB_REFERENCE_ORDER_H
#define SB_REFERENCE_ORDER_H

#include "support/array.h"

typedef struct ranked {
  uint64_t key;
  int64_t position;
} ranked;

void merge_sort(ranked *items, int64_t count);

/* The first item after `begin` that has another key, or `count`. */
int64_t end_of_equals(const ranked *items, int64_t begin, int64_t count);

/* `count` elements from the row-major position `first` on, in the order of a sort with `flags`. Their positions count
   from `first`. From malloc. */
ranked *sorted_order(const array *keys, int64_t first, int64_t count, uint32_t flags);

/* to[first + i] = from[first + order[i].position]. The two may be one array. */
void permute(const array *to, const array *from, int64_t first, const ranked *order, int64_t count);

#endif
