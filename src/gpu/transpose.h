/* Copies whose input and output run along different axes. */
#ifndef SB_GPU_TRANSPOSE_H
#define SB_GPU_TRANSPOSE_H

#include "gpu/kernel.h"

/* An axis of the loop, and the one that it lies inside, or -1. */
typedef struct axis_pair {
  int fine, outer;
} axis_pair;

/* The sides of the matrix, along which the input and the output run. */
typedef struct turn {
  axis_pair tall, broad;
} turn;

/* Says whether the copy is worth turning. */
bool find_turn(const gpu_tuning *t, const copy_task *task, turn *found);

/* The positions in the input along the tall side, as a dense vector on the device. */
typedef struct row_list {
  const char *rows;
  sb_dtype type;
  size_limit limit;
  int64_t reach; /* of the input, in bytes */
} row_list;

/* With a `list`, the loop has two axes. */
sb_status transpose(sb_context *ctx, const copy_task *task, turn sides, const row_list *list);

#endif
