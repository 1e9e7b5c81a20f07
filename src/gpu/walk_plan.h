/* Turns a task's loop into the axes of kernels/walk.h. */
#ifndef SB_GPU_WALK_PLAN_H
#define SB_GPU_WALK_PLAN_H

#include "core/loop_axes.h"
#include "gpu/kernel.h"

/* How far an operand's offsets can get from 0. */
int64_t reach_of(const loop *l, const int64_t *strides);

/* All of an operand's strides but the last, and its address, or-ed together to test their alignment. */
int64_t row_start_bits(const loop *l, const void *data, const int64_t *strides);

/* Makes `axis` take `count` steps of `factor` elements each. */
void coarsen(loop *l, int operands, int axis, int64_t factor, int64_t count);

typedef struct walk {
  int rank;
  int64_t items;
  bool far; /* some number needs 64 bits */
} walk;

walk plan_walk(const gpu_tuning *t, const loop *l, int operands, walk_axis *axes);

/* Items for each thread: the tuned number, unless the code would be huge. */
int items_each(walk w, int tuned);

/* Launches `threads` threads or a few more. `axes` is the last member of `arguments`. */
sb_status launch_walk(sb_context *ctx, kernel k, int64_t threads, const void *arguments, const walk_axis *axes,
                      int rank);

#endif
