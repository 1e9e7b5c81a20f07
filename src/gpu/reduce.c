#include "gpu/state.h"
#include "gpu/tile_plan.h"

/* Few enough chunks that one block joins them quickly, and enough to keep every processor busy. */
static void cut_into_chunks(const gpu_queue *queue, tile_plan *plan) {
  line_arguments *a = &plan->arguments;
  int64_t blocks = (int64_t)queue->device->properties.processors * queue->tuning.reduce_chunks;
  int chunk_log = log_up(divide_up(a->down, greater(blocks / plan->strips, 1)));
  a->chunk_tiles = 1u << lesser(chunk_log, STACK_DEPTH - 1);
  a->chunks = (u32)divide_up(a->down, a->chunk_tiles);
}

sb_status gpu_reduce(sb_context *ctx, const reduce_task *task) {
  tile_plan plan;
  kernel k;
  line_arguments *a = &plan.arguments;
  TRY(plan_tiles(ctx, &task->lines, task->op, 0, &plan));
  TRY(get_tile_kernel(ctx, &plan, false, &k));
  if (plan.is_short) return launch(ctx, k, plan.tiles, a, sizeof *a);

  cut_into_chunks(queue_of(ctx), &plan);
  int64_t blocks = plan.strips * a->chunks;
  if (a->chunks > 1) {
    launch_state state;
    state_sizes sizes = {.counters = (size_t)plan.strips * sizeof(u32),
                         .plain = (size_t)(blocks * plan.side * plan.wide * plan.accumulator_bytes)};
    TRY(take_state(ctx, sizes, &state));
    a->counters = state.counters;
    a->partials = state.plain;
  }
  return release_state(ctx, launch(ctx, k, blocks, a, sizeof *a));
}
