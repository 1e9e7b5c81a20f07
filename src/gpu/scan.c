#include "gpu/state.h"
#include "gpu/tile_plan.h"

sb_status gpu_scan(sb_context *ctx, const scan_task *task) {
  tile_plan plan;
  kernel k;
  line_arguments *a = &plan.arguments;
  TRY(plan_tiles(ctx, &task->lines, task->op, task->out_length, task->reversed, &plan));
  plan.is_carried = task->carry_count > 0;
  a->carries = plan.is_carried ? task->carries : NULL;
  a->carry_count = (u32)task->carry_count;
  TRY(get_tile_kernel(ctx, &plan, task->exclusive, &k));
  if (plan.is_short) return launch(ctx, k, blocks_for(ctx, &plan, plan.tiles), a, sizeof *a);

  launch_state state;
  TRY(take_state(ctx, (state_sizes){.counters = sizeof(u32), .slots = slot_bytes(&plan)}, &state));
  a->counters = state.counters;
  a->slots = state.slots;
  a->epoch = state.epoch;
  /* Blocks that all fit on the device take tiles until each has drawn a ticket too high. Any number would be right. */
  int64_t blocks = lesser(plan.tiles, (int64_t)properties_of(ctx)->processors * plan.blocks_each);
  return release_state(ctx, launch(ctx, k, blocks, a, sizeof *a));
}
