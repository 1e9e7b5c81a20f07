#include "gpu/walk_plan.h"

enum { MOST_UNROLLED_RANK = 6 };

int64_t reach_of(const loop *l, const int64_t *strides) {
  int64_t reach = 0;
  for (int a = 0; a < l->rank; a++) reach += magnitude(strides[a]) * (l->shape[a] - 1);
  return reach;
}

int64_t row_start_bits(const loop *l, const void *data, const int64_t *strides) {
  int64_t bits = (intptr_t)data;
  for (int a = 0; a < l->rank - 1; a++) bits |= strides[a];
  return bits;
}

void coarsen(loop *l, int operands, int axis, int64_t factor, int64_t count) {
  l->shape[axis] = count;
  /* A stride that overflows is never taken, as the axis then has one step. */
  for (int k = 0; k < operands; k++) l->strides[k][axis] = (int64_t)((uint64_t)l->strides[k][axis] * (uint64_t)factor);
}

walk plan_walk(const gpu_tuning *t, const loop *l, int operands, walk_axis *axes) {
  walk w = {l->rank, 1, false};
  for (int a = 0; a < l->rank; a++) {
    axes[a] = (walk_axis){divisor_of(greater(l->shape[a], 1))};
    for (int k = 0; k < operands; k++) axes[a].strides[k] = l->strides[k][a];
    w.items *= l->shape[a];
  }
  w.far = w.items >= t->near_limit;
  for (int k = 0; k < operands; k++) w.far |= reach_of(l, l->strides[k]) >= t->near_limit;
  return w;
}

int items_each(walk w, int tuned) { return w.rank > MOST_UNROLLED_RANK ? 1 : tuned; }

sb_status launch_walk(sb_context *ctx, kernel k, int64_t threads, const void *arguments, const walk_axis *axes,
                      int rank) {
  size_t size = (size_t)((const char *)(axes + rank) - (const char *)arguments);
  return launch(ctx, k, divide_up(threads, k.threads), arguments, size);
}
