#include "gpu/state.h"
#include "gpu/tile_plan.h"

/* A lag pays where a tile would wait for the one just before it, unless all tiles run at once anyway. */
static uint32_t choose_lag(const gpu_queue *queue, const tile_plan *plan) {
  const gpu_tuning *t = &queue->tuning;
  int64_t processors = queue->device->properties.processors;
  if (plan->is_short || plan->strips >= t->lag_strips || plan->tiles <= processors * t->scan_blocks) return 0;
  return (uint32_t)(processors * t->lag_percent / 100);
}

sb_status gpu_scan(sb_context *ctx, const scan_task *task) {
  tile_plan plan;
  kernel k;
  line_arguments *a = &plan.arguments;
  TRY(plan_tiles(ctx, &task->lines, task->op, task->out_length, &plan));
  a->lag = choose_lag(queue_of(ctx), &plan);
  a->in_place = a->in.data == a->out.data;
  TRY(get_tile_kernel(ctx, &plan, queue_of(ctx)->tuning.scan_blocks, task->exclusive, a->lag > 0, &k));
  if (!plan.is_short) {
    launch_state state;
    TRY(take_state(ctx, (state_sizes){.counters = sizeof(u32), .slots = slot_bytes(&plan)}, &state));
    a->counters = state.counters;
    a->slots = state.slots;
    a->epoch = state.epoch;
  }
  return launch(ctx, k, plan.tiles + a->lag, a, sizeof *a);
}
