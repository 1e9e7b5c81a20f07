#include "core/scatter_order.h"

#include "core/view.h"

static sb_status take_array(sb_context *ctx, int64_t count, int size, char **data) {
  if (count > LARGEST_TENSOR / size) return FAIL(SB_ERROR_MEMORY, "out of memory: sorting needs over 2^60 bytes");
  void *taken = NULL;
  TRY(take_scratch(ctx, (size_t)(count * size), &taken));
  *data = taken;
  return SB_OK;
}

sb_status begin_order(sb_context *ctx, const scatter_task *task, sb_dtype type, scatter_order *order) {
  *order = (scatter_order){.type = type, .in = task->in};
  return take_array(ctx, task->indices.length, SIZE_OF(type), &order->keys);
}

/* Sorting single elements costs little more than sorting their positions, and saves reading them at random. */
static bool sorts_elements(const scatter_task *task) {
  if (task->op == SB_ASSIGN || task->width > 1 || is_opaque(task->in.type)) return false;
  int size = SIZE_OF(task->in.type);
  return size <= 8 && task->in.axis == size && (uintptr_t)task->in.data % (uintptr_t)size == 0;
}

sb_status sort_updates(sb_context *ctx, const scatter_task *task, scatter_order *order) {
  int64_t largest_key = task->rows - (task->mode >= INDEX_CLAMP);
  sort_task sort = {.rows = 1,
                    .length = task->indices.length,
                    .length_limit = task->indices_limit,
                    .type = order->type == SB_I32 ? SB_U32 : SB_U64,
                    .keys = order->keys,
                    .sorted = order->keys,
                    .high_bit = bit_length(largest_key | 1)};
  if (sorts_elements(task)) {
    sort.values = task->in.data;
    sort.value_size = SIZE_OF(task->in.type);
    TRY(take_array(ctx, sort.length, sort.value_size, &sort.moved));
    order->in.data = sort.moved;
  } else if (task->in.axis || task->op == SB_ASSIGN) { /* one row, broadcast, is in any order */
    sort.value_size = SIZE_OF(order->type);
    TRY(take_array(ctx, sort.length + POSITIONS_SLACK, sort.value_size, &sort.moved));
    order->positions = sort.moved;
  }
  int kept = ctx->scratch_count;
  TRY(ctx->backend->sort(ctx, &sort));
  release_scratch(ctx, kept);
  return SB_OK;
}

sb_status segment_updates(sb_context *ctx, const scatter_task *task, const scatter_order *order, segment_task *made) {
  int size = SIZE_OF(order->type);
  int64_t most = lesser(task->indices.length, task->rows + 1), count_entries = (int64_t)sizeof(int64_t) / size;
  char *memory = NULL;
  TRY(take_array(ctx, count_entries + 2 * most + 1, size, &memory));
  char *targets = memory + sizeof(int64_t), *offsets = targets + most * size;
  runs_task runs = {.in = {order->keys, order->type, task->indices.length, size},
                    .in_limit = task->indices_limit,
                    .values = {targets, order->type, most, size},
                    .offsets = {offsets, order->type, most + 1, size},
                    .count = (int64_t *)memory};
  *made = (segment_task){.segments = {offsets, offsets + size, size, order->type, false, most, {runs.count, most, 1}},
                         .rows = task->indices.length,
                         .width = task->width,
                         .rows_limit = task->indices_limit,
                         .out = task->out,
                         .in = order->in,
                         .op = task->op,
                         .scatter = task,
                         .positions = order->positions,
                         .targets = targets};
  return ctx->backend->runs(ctx, &runs);
}
