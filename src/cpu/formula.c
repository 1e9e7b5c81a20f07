#include <stdatomic.h>

#include "cpu/device.h"

enum { INDEX_TRAFFIC = 32 }; /* an index takes about as long as moving this many bytes */

typedef struct formula_job {
  const formula_task *task;
  _Atomic u64 lowest_bad; /* -1 is none */
} formula_job;

static i64 evaluate_kind(const formula_task *task, i64 begin, i64 end) {
  const formula f = task->formula; /* a copy, which no store can alias */
  switch (task->kind) {
    case FORMULA_CHECK_OFFSETS: return evaluate_formula(FORMULA_CHECK_OFFSETS, &f, begin, end, 1);
    case FORMULA_PACK: return evaluate_formula(FORMULA_PACK, &f, begin, end, 1);
    case FORMULA_UNPACK: return evaluate_formula(FORMULA_UNPACK, &f, begin, end, 1);
    case FORMULA_COLUMN_KEYS: return evaluate_formula(FORMULA_COLUMN_KEYS, &f, begin, end, 1);
    case FORMULA_BOUNDS: return evaluate_formula(FORMULA_BOUNDS, &f, begin, end, 1);
    case FORMULA_SPREAD: return evaluate_formula(FORMULA_SPREAD, &f, begin, end, 1);
    case FORMULA_DESCRIBE: return evaluate_formula(FORMULA_DESCRIBE, &f, begin, end, 1);
    case FORMULA_REPORT: return evaluate_formula(FORMULA_REPORT, &f, begin, end, 1);
    case FORMULA_COUNT: return evaluate_formula(FORMULA_COUNT, &f, begin, end, 1);
    case FORMULA_PLACE: return evaluate_formula(FORMULA_PLACE, &f, begin, end, 1);
    default: return evaluate_formula(FORMULA_MOVE, &f, begin, end, 1);
  }
}

static void evaluate_share(void *argument, i64 begin, i64 end) {
  formula_job *job = argument;
  u64 bad = (u64)evaluate_kind(job->task, begin, end), seen = atomic_load(&job->lowest_bad);
  while (bad < seen && !atomic_compare_exchange_weak(&job->lowest_bad, &seen, bad)) continue;
}

sb_status cpu_formula(sb_context *ctx, const formula_task *task) {
  if (ctx->dry) return SB_OK;
  formula_job job = {task, (u64)-1};
  i64 count = limited(task->count, &task->limit);
  double traffic = (double)count * (INDEX_TRAFFIC + 2 * task->formula.width);
  if (count) run_items(threads_for(ctx, traffic), count, evaluate_share, &job);
  i64 bad = (i64)atomic_load(&job.lowest_bad);
  if (task->first_bad) *task->first_bad = bad;
  return bad < 0 || !task->explain ? SB_OK : task->explain(bad, task->bound);
}
