/* The tasks that find where values belong: in bins, or in sorted rows. The rules at the top of task.h hold. */
#ifndef SB_CORE_SEARCH_TASK_H
#define SB_CORE_SEARCH_TASK_H

#include "core/task.h"
#include "element/bins.h"

/* Adds to `out`, which is wide enough: bin b of line (o, i) is its element (o, b, i). Lines share their bins where
   out.outer or out.inner is 0. `in` has a real type, and only the line of BINS_OF_VALUES keeps its order. */
typedef struct histogram_task {
  lines lines;
  binning bins; /* its edges, if any, are in the host's memory, and valid only during the call */

  /* BINS_OF_VALUES has one line, of integers or bools, and maybe no bins. A negative value is not counted, and the
     lowest position of one goes to explain(position, rows) after all others are. */
  explanation *explain;
  int64_t rows;
  int64_t *count; /* NULL, or on the device: gets the largest value plus 1, at most INT64_MAX */

  const struct view *cleared[2]; /* NULL, or for clear_counts() */
  sb_status (*fill)(sb_context *ctx, const struct view *out, const void *value);
} histogram_task;

/* Zeroes `out` and `count` in a call's first task. A back end does this when it can no longer refuse the call. */
static inline sb_status clear_counts(sb_context *ctx, const histogram_task *task) {
  for (int i = 0; i < 2 && task->cleared[i]; i++) TRY(task->fill(ctx, task->cleared[i], NULL));
  return SB_OK;
}

/* Query (r, q) is at queries.data + r * outer + q * axis, and so is its result in `out`, which is i32 or i64 and wide
   enough. Value (r, p) is likewise in `sorted`, whose data may be NULL if its length is 0. Every `inner` is 0.

   So that devices agree even on rows that are not sorted, all probe alike: from place = 0, for each power of two from
   the highest down, add it to place if the sum is at most `length` and value [sum - 1] goes before the query. */
typedef struct search_task {
  int64_t rows, length, queries_each;
  side out, sorted, queries;
  bool right;               /* equal values go before the query */
  size_limit length_limit;  /* of `length` */
  size_limit queries_limit; /* keeps the first queries, in the order r * queries_each + q */
} search_task;

#endif
