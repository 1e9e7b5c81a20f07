#include "gpu/kernel.h"

extern const kernel_source sort_merge_source;

sb_status gpu_merge(sb_context *ctx, const merge_task *task) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  kernel k;
  TRY(get_kernel(ctx, &sort_merge_source, t->walk_threads, (const setting[]){{"IN", task->type}, {NULL}}, &k));
  const int64_t most = (int64_t)properties_of(ctx)->processors * t->limited_blocks;
  return launch(ctx, k, lesser(divide_up(task->wanted, k.threads), most), task, sizeof *task);
}
