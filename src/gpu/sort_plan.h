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
  from->used += padded_bytes((size_t)count * size);
  return part;
}

static inline int payload_of(const sort_task *task) {
  return !task->moved ? WITH_NOTHING : task->values ? WITH_VALUES : WITH_POSITIONS;
}

/* Those that all kernels share. */
sort_arguments arguments_of(const sort_task *task, int64_t kept);

/* Top-k's way with a small `kept`; see sort_strided in core/context.h. */
sb_status pick_strided(sb_context *ctx, const strided_sort_task *task, bool *is_done);

/* Sorts rows into outputs that have only the first `kept` of each, and that are not the inputs unless that is all. */
sb_status sort_heads(sb_context *ctx, const sort_task *task, int64_t kept);
size_t scratch_for_heads(const sb_context *ctx, const sort_task *task, int64_t kept);

/* From one dense array to another. */
sb_status copy_words(sb_context *ctx, char *to, const char *from, int64_t count, int size);

typedef struct tile_shape {
  int threads, rows;
  bool is_small;
} tile_shape;

/* For one class of long lines: those of more than `shorter` keys, up to `longest`. */
typedef struct long_plan {
  int64_t shorter, longest;
  sort_arguments arguments;
  kernel count, pass;
  tile_shape shape;
  int64_t lines, tiles; /* the most that there can be */
  int carried_size;     /* of values between passes */
  bool far;
} long_plan;

/* Fills a plan for each class that lines of more than `shorter` keys can fall in, and returns their number. */
int plan_long_lines(const sb_context *ctx, const sort_task *task, int64_t shorter, const sort_arguments *common,
                    long_plan *plans);
sb_status get_long_kernels(sb_context *ctx, const sort_task *task, long_plan *p);

/* What must be cleared, what lists segments, and what is needed only while sort_long_lines runs. */
void take_counters(long_plan *p, arena *from);
long_queue take_long_queue(long_plan *p, arena *from);
void take_spares(const sort_task *task, long_plan *p, arena *from);

sb_status sort_long_lines(sb_context *ctx, const sort_task *task, long_plan *p);

#endif
