/* Checks of a whole sorted result in one pass. The inputs hold no NaN. */
#ifndef SB_BENCH_ORDER_H
#define SB_BENCH_ORDER_H

#include "cases.h"

/* As a share of one copy of the keys and their values or positions, or two of the keys if they are no output. */
#define MOST_SORT_SCRATCH 1.15

/* Whether each segment of host->out rises, and has the digest of the same segment of host->in. With NULL `offsets`
   there is one; otherwise there are w->parts. The order among zeros of both signs is not seen. */
bool keys_are_sorted(const workload *w, const buffers *host, const int32_t *offsets);

/* The front of each row's stable sort. */
typedef struct ranking {
  const char *keys; /* or NULL */
  const char *positions;
  sb_dtype position_type;
  int64_t k;
  bool descending;
} ranking;
bool ranking_is_right(const workload *w, const buffers *host, ranking r);

#endif
