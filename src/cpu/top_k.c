/* Top-k: the start of each row's sort. */
#include <string.h>

#include "cpu/device.h"

sb_status cpu_top_k(sb_context *ctx, const top_k_task *task) {
  i64 size = SIZE_OF(task->type), position_size = task->positions ? task->position_size : 8;
  void *sorted, *moved;
  TRY(take_scratch(ctx, (size_t)(task->length * size), &sorted));
  TRY(take_scratch(ctx, (size_t)(task->length * position_size), &moved));
  sort_task sort = {.rows = 1, .length = task->length, .type = task->type, .descending = task->descending};
  sort.sorted = sorted, sort.moved = moved, sort.value_size = (int)position_size, sort.high_bit = 8 * (int)size;
  for (i64 row = 0, kept = ctx->scratch_count; row < task->rows; row++) {
    sort.keys = task->keys + row * task->length * size;
    TRY(cpu_sort(ctx, &sort));
    release_scratch(ctx, (int)kept);
    if (task->values) memcpy(task->values + row * task->k * size, sorted, (size_t)(task->k * size));
    if (task->positions) {
      memcpy(task->positions + row * task->k * position_size, moved, (size_t)(task->k * position_size));
    }
  }
  return SB_OK;
}
