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
  CROWDED_OVERHEAD = 35, /* see sort_traits */
};

/* Some rows, or all, of tensors whose shapes differ at most along the sorted axis. */
typedef struct batch {
  const view *views[BATCH_VIEWS]; /* the keys, and others that may be NULL */
  row_order order;
  bool is_reserved; /* no scratch can be refused, so an output may be written at any time */
  bool lends;       /* unless it is reserved, a task may borrow the memory of outputs that are packed */
  int64_t piece;    /* 0, or the batch is one row, of which a task may take this many keys at once; see pieces.h */
} batch;

/* A batch with views of its own. */
typedef struct slices {
  batch batch;
  view views[BATCH_VIEWS];
} slices;

typedef struct batched_work {
  /* The most scratch that `run` takes, if the task takes `copy` for each byte that it could need a copy of. */
  int64_t (*need)(const batch *b, int64_t copy, const void *argument);
  sb_status (*run)(sb_context *ctx, const batch *b, const void *argument);
  const void *argument;

  int64_t promised;
  int key_size, value_size; /* for describe_sort */
  int64_t segments;         /* 0, or their number in the one row */
  bool is_frugal;           /* the task takes no copy, however long the rows are */
} batched_work;

sb_status run_in_batches(sb_context *ctx, const batch *whole, const batched_work *work);

/* Makes a length on the device, unless it is NULL, count from a later entry. It may become negative. */
sb_status skip_in_length(sb_context *ctx, int64_t entries, const int64_t **length);

#endif
