#include "gpu/kernels/formula_arguments.h"
#include "gpu/mailbox.h"
#include "gpu/state.h"

extern const kernel_source formula_source;

enum { MOST_ITEMS = 16 }; /* enough to spread the cost of a thread's first search */

sb_status gpu_formula(sb_context *ctx, const formula_task *task) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  const gpu_properties *device = properties_of(ctx);
  formula_arguments a = {task->formula, task->count, task->limit};
  if (task->kind == FORMULA_MOVE) a.f.team_log = log_up(lesser(a.f.width / a.f.word, device->lanes));
  int64_t indices = a.count << a.f.team_log, most_blocks = (int64_t)device->processors * t->limited_blocks;
  a.items = lesser(divide_up(indices, most_blocks * t->walk_threads), MOST_ITEMS);
  int64_t blocks = lesser(divide_up(indices, a.items * t->walk_threads), a.limit.at ? most_blocks : INT32_MAX);
  kernel k, report;
  TRY(get_kernel(ctx, &formula_source, t->walk_threads, (const setting[]){{"KIND", task->kind}, {NULL}}, &k));
  if (!task->explain && !task->first_bad) return launch(ctx, k, blocks, &a, sizeof a);

  launch_state state;
  a.report = (report_arguments){.first_bad = task->first_bad, .check.rows = task->bound};
  if (blocks > 1) TRY(get_report_kernel(ctx, &report));
  if (task->explain) TRY(address_report(ctx, task->explain, &a.report));
  TRY(take_state(ctx, (state_sizes){.counters = sizeof(u64)}, &state));
  a.report.lowest_bad = state.counters;
  sb_status status = launch(ctx, k, blocks, &a, sizeof a);
  if (status == SB_OK && blocks > 1) status = launch(ctx, report, 1, &a.report, sizeof a.report);
  return release_state(ctx, status);
}
