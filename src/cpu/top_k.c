#include "cpu/device.h"

sb_status cpu_top_k(sb_context *ctx, const top_k_task *task) {
  (void)ctx, (void)task;
  return FAIL(SB_ERROR_DEVICE, "this back end does not have the operation yet");
}
