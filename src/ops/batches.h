/* Keeps sort and top-k within their promise of scratch where packed copies would come on top of the task's own: the
   rows are taken in a few batches, each of which is packed, sorted and unpacked in the same memory. */
#ifndef SB_OPS_BATCHES_H
#define SB_OPS_BATCHES_H

#include "ops/rows.h"

enum {
  BATCH_VIEWS = 4,

  /* Scratch is reckoned in percent of a byte for each key. A task takes its copies, and this much besides. */
  ONE_COPY = 100,
  OVERHEAD = 15,
};

/* Some rows, or all, of tensors whose shapes differ at most along the sorted axis. */
typedef struct batch {
  const view *views[BATCH_VIEWS]; /* the keys, and others that may be NULL */
  row_order order;
  bool is_reserved; /* no scratch can be refused, so an output may be written at any time */
} batch;

typedef struct batched_work {
  int64_t promised;
  bool is_frugal; /* the task is expected to take no copy, as for short rows */

  /* The most scratch that `run` takes, if the task takes `copy` for each byte that it could need a copy of. */
  int64_t (*need)(const batch *b, int64_t copy);
  sb_status (*run)(sb_context *ctx, const batch *b, const void *argument);
  const void *argument;
} batched_work;

/* Whether a back end sorts these rows within its caches. `widest` is the larger size of a key and its value. */
bool are_short_rows(const sb_context *ctx, const batch *b, int64_t widest);

sb_status run_in_batches(sb_context *ctx, const batch *whole, const batched_work *work);

#endif
