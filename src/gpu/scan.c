#include "core/fold.h"
#include "gpu/scan_slabs.h"
#include "gpu/state.h"
#include "gpu/tile_plan.h"

/* Whether lanes would read neighbouring columns, and then each store single elements into a row of its own. A copy
   turns them sooner, and the scan is then in place. */
static bool is_better_copied(const sb_context *ctx, const scan_task *task, const tile_plan *p) {
  const line_arguments *a = &p->arguments;
  bool is_crossed = p->side > 1 && p->out_move == MOVE_EACH && a->out.axis &&
                    magnitude(a->out.inner) >= greater(4 * SECTOR_BYTES, 2 * magnitude(a->out.axis));
  return is_crossed && p->tiles > properties_of(ctx)->processors && p->in_type == p->out_type &&
         !is_opaque(task->lines.in.type) && task->out_length == task->lines.length && !p->is_limited &&
         a->in.data != a->out.data && !mapping_at(ctx, a->in.data);
}

static sb_status copy_input(sb_context *ctx, const lines *l) {
  copy_task copy;
  copy_of_lines(l, &copy);
  return gpu_copy(ctx, &copy);
}

sb_status gpu_scan(sb_context *ctx, const scan_task *task) {
  tile_plan plan;
  kernel k;
  line_arguments *a = &plan.arguments;
  TRY(plan_tiles(ctx, &task->lines, task->op, task->out_length, task->reversed, &plan));
  if (plan.is_short && plan.in_move == MOVE_STAGED && has_small_slabs(ctx, task)) return scan_slabs(ctx, task);
  bool copies = is_better_copied(ctx, task, &plan);
  if (copies) {
    lines in_place = task->lines;
    in_place.in = in_place.out;
    TRY(plan_tiles(ctx, &in_place, task->op, task->out_length, task->reversed, &plan));
  }
  plan.is_carried = task->carry_count > 0;
  a->carries = plan.is_carried ? task->carries : NULL;
  a->carry_count = (u32)task->carry_count;
  TRY(get_tile_kernel(ctx, &plan, task->exclusive, &k));

  int64_t blocks = blocks_for(ctx, &plan, plan.tiles);
  if (!plan.is_short) {
    launch_state state;
    TRY(take_state(ctx, (state_sizes){.counters = sizeof(u32), .slots = slot_bytes(&plan)}, &state));
    a->counters = state.counters;
    a->slots = state.slots;
    a->epoch = state.epoch;
    /* Blocks that all fit on the device take tiles until each has drawn a ticket too high. Any number is right. */
    blocks = lesser(plan.tiles, (int64_t)properties_of(ctx)->processors * plan.blocks_each);
  }
  sb_status status = copies ? copy_input(ctx, &task->lines) : SB_OK;
  return release_state(ctx, status == SB_OK ? launch(ctx, k, blocks, a, sizeof *a) : status);
}
