/* The task that merges two sorted runs, which is also what a GPU's kernel gets. */
#ifndef SB_ELEMENT_MERGE_TASK_H
#define SB_ELEMENT_MERGE_TASK_H

#include "element/limit.h"

/* Keys and their values, which may be NULL. */
typedef struct merge_vectors {
  char *keys, *values;
  i64 key_step, value_step;
} merge_vectors;

typedef struct index_span {
  i64 begin, end;
} index_span;

/* Entries 0 to `middle` - 1 of the row are in `left`, and the others start at right's first. With none of those, this
   is a copy. `out` overlaps neither. */
typedef struct merge_task {
  merge_vectors out, left, right;
  i64 middle, count;
  i64 wanted; /* the places of `out` */

  /* What these leave out is neither read nor written. The span is NULL, or on the device, and in it entry 0 has the
     index `first`. */
  size_limit limit;
  const index_span *span;
  i64 first;

  int type;        /* of the keys, and not a signed integer */
  u64 flip, mask;  /* they are in the order of (sort_key() ^ flip) & mask */
  int width, word; /* bytes in a value, and in one access to it: 1, 2, 4 or 8 */
  i64 origin;      /* added to right's values, if those are positions */
} merge_task;

#endif
