/* What the ways to gather share. Where the elements of a row are not adjacent, the axis along which they lie, and the
   index stands still, gives the *columns*. The points of the other axes are *picks*. */
#ifndef SB_CPU_GATHER_H
#define SB_CPU_GATHER_H

#include <stdatomic.h>

#include "cpu/device.h"
#include "cpu/move.h"
#include "cpu/tiling.h"

#define NO_ROW INT64_MIN /* in place of an offset: the result is zeros */

enum {
  WIDEST_ENTRY = 32, /* wider ones are moved well wherever they lie */
  HELD_SHARES = 2,   /* for each thread, where a share begins by fetching a whole strip or table */
};

typedef struct gather_call {
  const sb_context *ctx;
  const gather_task *task;
  i64 stream_run;
  _Atomic i64 *first_bad;

  /* If not 0, the rows are overlapping strips of longer ones, so that whole cache lines can be streamed. Each is
     written up to the first line boundary from this byte on, and from its first boundary unless it `is_first`. */
  i64 own_bytes;
  bool is_first;

  bool has_short_runs; /* of the output and the indices, which the processor would not prefetch */
  bool holds_tables;   /* each batch has a table that should stay in one thread's L2 */
} gather_call;

INLINE double points_of(const loop *l) {
  double points = (double)l->shape[0];
  for (int a = 1; a < l->rank; a++) points *= (double)l->shape[a];
  return points;
}

/* However narrow a row is, a whole cache line is read for it. */
INLINE int threads_to_gather(const gather_call *call) {
  return threads_for(call->ctx, points_of(&call->task->loop) * (2 * (double)call->task->width + CACHE_LINE));
}

/* Gives the offset in params of each point's row, and notes bad indices. Says whether there were none. */
bool resolve_indices(const gather_call *call, const tiling *blocks, const place *at, i64 *restrict sources);

/* Reads params where it lies. */
void gather_directly(const gather_call *call);

/* These two do nothing, and return false, unless they suit the layout. */
bool gather_by_columns(const gather_call *call);
bool gather_through_panels(sb_context *ctx, const gather_call *call);

#endif
