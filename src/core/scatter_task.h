/* The task of scatter and weighted bincount. The rules at the top of task.h hold, but see the sizes below. */
#ifndef SB_CORE_SCATTER_TASK_H
#define SB_CORE_SCATTER_TASK_H

#include "core/select_task.h"
#include "element/scatter.h"

/* Row p of `in` updates the row of `out` that indices[p] names. Both sides are matrices of `width` columns with strides
   `axis` and `inner`, of any size and sign; `outer` is 0. If `width` is 0, as it is where `rows` is, their data may be
   NULL and the indices are only checked. The lowest bad position is reported after all other updates are applied. */
typedef struct scatter_task {
  strand indices; /* i32 or i64, or with INDEX_BINS any integers or bools */
  size_limit indices_limit;
  int64_t rows, width;
  side out, in;
  int op, mode;
  bool unique;

  /* For SB_ASSIGN a column is this many bytes, at any address, and the types of the sides mean nothing. */
  int64_t column_bytes;

  /* For INDEX_BINS, which is a sum and never `unique`. */
  int64_t *count;             /* NULL, or on the device: gets the largest bins_needed() */
  const struct view *cleared; /* for clear_bins() */
  sb_status (*fill)(sb_context *ctx, const struct view *out, const void *value);
} scatter_task;

/* Zeroes a bincount's `out`. A back end does this when it can no longer refuse the call. */
static inline sb_status clear_bins(sb_context *ctx, const scatter_task *task) {
  return task->cleared ? task->fill(ctx, task->cleared, NULL) : SB_OK;
}

static inline explanation *explanation_of(const scatter_task *task) {
  return task->mode == INDEX_BINS ? fail_negative_value : fail_bad_index;
}

#endif
