/* The scan of kernels/scan_slabs.c. */
#ifndef SB_GPU_SCAN_SLABS_H
#define SB_GPU_SCAN_SLABS_H

#include "gpu/kernel.h"

/* Whether it can take the task, and keep its threads busy. */
bool has_small_slabs(const sb_context *ctx, const scan_task *task);

sb_status scan_slabs(sb_context *ctx, const scan_task *task);

#endif
