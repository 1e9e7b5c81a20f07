/* Sorts a long row of 16-bit keys, with no values, by counting them. */
#ifndef SB_GPU_COUNT_SORT_H
#define SB_GPU_COUNT_SORT_H

#include "gpu/queue.h"

bool suits_count_sort(const sb_context *ctx, const sort_task *task);
sb_status count_sort(sb_context *ctx, const sort_task *task);

#endif
