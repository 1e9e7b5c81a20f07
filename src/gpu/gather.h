/* The ways in which a GPU gathers. */
#ifndef SB_GPU_GATHER_H
#define SB_GPU_GATHER_H

#include "gpu/kernel.h"

/* How far offsets in params can get from 0, when `l` walks the task. */
int64_t reach_in_params(const gather_task *task, const loop *l);

/* Serves any task. */
sb_status gather_by_words(sb_context *ctx, const gather_task *task);

/* Whether the loop's last axis runs through one row, whose elements are adjacent in out and far apart in params. */
bool has_transposed_rows(const gather_task *task);

/* For such a task, whose elements are aligned words. */
sb_status gather_transposed(sb_context *ctx, const gather_task *task);

#endif
