#include "gpu/kernel.h"

extern const kernel_source sort_merge_source;

sb_status gpu_merge(sb_context *ctx, const merge_task *task) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  kernel k;
  TRY(get_kernel(ctx, &sort_merge_source, t->walk_threads, (const setting[]){{"IN", task->type}, {NULL}}, &k));
  return launch(ctx, k, lesser(divide_up(task->wanted, k.threads), most_limited_blocks(ctx)), task, sizeof *task);
}
