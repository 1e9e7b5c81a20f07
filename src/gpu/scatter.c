#include "gpu/queue.h"

sb_status gpu_scatter(sb_context *ctx, const scatter_task *task) {
  (void)ctx, (void)task;
  return FAIL(SB_ERROR_DEVICE, "this back end does not have the operation yet");
}
