/* Select and partition of entries that are not one strand of adjacent bytes. */
#ifndef SB_CPU_SELECT_BOXES_H
#define SB_CPU_SELECT_BOXES_H

#include "cpu/device.h"

/* For a task with a `grid`. */
sb_status select_in_boxes(sb_context *ctx, const select_task *task);

#endif
