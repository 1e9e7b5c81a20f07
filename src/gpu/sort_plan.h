/* What the planners of tiny, short and long lines share; kernels/sort_arguments.h explains the words. */
#ifndef SB_GPU_SORT_PLAN_H
#define SB_GPU_SORT_PLAN_H

#include "gpu/kernel.h"
#include "gpu/kernels/sort_arguments.h"

/* Parts of one block of scratch. With a NULL `data`, taking them only measures it. */
typedef struct arena {
  char *data;
  size_t used;
} arena;

static inline void *take_part(arena *from, int64_t count, size_t size) {
  void *part = from->data ? from->data + from->used : NULL;
  from->used += ((size_t)count * size + SCRATCH_ALIGNMENT - 1) & -(size_t)SCRATCH_ALIGNMENT;
  return part;
}

static inline int payload_of(const sort_task *task) {
  return !task->moved ? WITH_NOTHING : task->values ? WITH_VALUES : WITH_POSITIONS;
}

/* Short rows can be sorted into outputs that have only the first `kept` of each. */
bool has_short_rows(const sb_context *ctx, const sort_task *task);
sb_status sort_heads(sb_context *ctx, const sort_task *task, int64_t kept);

typedef struct long_plan {
  kernel count, pass;
  int64_t lines, tiles; /* the most that there can be */
  int carried_size;     /* of values between passes */
  bool far;
} long_plan;

/* For lines of more than `shorter` keys. Sets `tile`, `digits`, `passes`, `ahead` and `in_place`. */
sb_status plan_long_lines(sb_context *ctx, const sort_task *task, int64_t shorter, sort_arguments *a, long_plan *p);

/* The first is to be cleared with the ledger. */
void take_bases(const long_plan *p, arena *from, sort_arguments *a);
void take_long_parts(const sort_task *task, const long_plan *p, arena *from, sort_arguments *a);

sb_status sort_long_lines(sb_context *ctx, const sort_task *task, const long_plan *p, sort_arguments *a);

#endif
