#include "gpu/count_sort.h"

bool suits_count_sort(const sb_context *ctx, const sort_task *task) {
  (void)ctx, (void)task;
  return false;
}

sb_status count_sort(sb_context *ctx, const sort_task *task) { return gpu_sort(ctx, task); }
