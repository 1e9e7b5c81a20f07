#include "gpu/kernels/formula_arguments.h"
#include "gpu/mailbox.h"

extern const kernel_source formula_source;

enum { MOST_ITEMS = 16 }; /* enough to spread the cost of a thread's first search */

sb_status gpu_formula(sb_context *ctx, const formula_task *task) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  formula_arguments a = {task->formula, task->count, task->limit};
  if (task->kind == FORMULA_MOVE) a.f.team_log = log_up(lesser(a.f.width / a.f.word, properties_of(ctx)->lanes));
  int64_t indices = a.count << a.f.team_log, most_blocks = most_limited_blocks(ctx);
  a.items = lesser(divide_up(indices, most_blocks * t->walk_threads), MOST_ITEMS);
  int64_t blocks = lesser(divide_up(indices, a.items * t->walk_threads), a.limit.at ? most_blocks : INT32_MAX);
  kernel k, report = {NULL};
  TRY(get_kernel(ctx, &formula_source, t->walk_threads, (const setting[]){{"KIND", task->kind}, {NULL}}, &k));
  if (!task->explain && !task->first_bad) return launch(ctx, k, blocks, &a, sizeof a);

  a.report = (report_arguments){.first_bad = task->first_bad, .check.rows = task->bound};
  TRY(begin_report(ctx, task->explain, blocks > 1, &a.report, &report));
  return end_report(ctx, launch(ctx, k, blocks, &a, sizeof a), &a.report, &report);
}
