/* Each thread merges a stretch of the result, from its start and from its middle at once: a step waits for the one
   before it, and the other half's fills that time. */
#include "cpu/device.h"
#include "element/merge.h"

enum { MERGED_KEY_COST = 24 }; /* merging a key takes about as long as moving this many bytes */

INLINE void merge_typed(int type, const merge_task *task, i64 begin, i64 end) {
  const merge_task m = *task; /* a copy, which no store can alias */
  const merge_runs r = runs_of(&m);
  const i64 first = r.begin + begin, count = end - begin, half = count / 2;
  i64 lower = find_next_left(type, &m, r, first, r.begin, first);
  i64 upper = find_next_left(type, &m, r, first + half, lower, lower + half);
  for (i64 place = first; place < first + half; place++) {
    lower = merge_one(type, &m, r, place, lower);
    upper = merge_one(type, &m, r, place + half, upper);
  }
  if (count % 2) merge_one(type, &m, r, first + count - 1, upper);
}

static void merge_share(void *argument, i64 begin, i64 end) {
  const merge_task *task = argument;
  switch (task->type) {
    case TYPE_BOOL: merge_typed(TYPE_BOOL, task, begin, end); break;
    case TYPE_U8: merge_typed(TYPE_U8, task, begin, end); break;
    case TYPE_U16: merge_typed(TYPE_U16, task, begin, end); break;
    case TYPE_U32: merge_typed(TYPE_U32, task, begin, end); break;
    case TYPE_U64: merge_typed(TYPE_U64, task, begin, end); break;
    case TYPE_F16: merge_typed(TYPE_F16, task, begin, end); break;
    case TYPE_BF16: merge_typed(TYPE_BF16, task, begin, end); break;
    case TYPE_F32: merge_typed(TYPE_F32, task, begin, end); break;
    default: merge_typed(TYPE_F64, task, begin, end);
  }
}

sb_status cpu_merge(sb_context *ctx, const merge_task *task) {
  if (ctx->dry) return SB_OK;
  const merge_runs r = runs_of(task);
  const i64 places = lesser(r.end, task->wanted) - r.begin;
  const int threads = threads_for(ctx, (double)places * (MERGED_KEY_COST + 2 * task->width));
  if (places > 0) run_items(threads, places, merge_share, (void *)task);
  return SB_OK;
}
