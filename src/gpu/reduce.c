#include "gpu/state.h"
#include "gpu/tile_plan.h"

sb_status gpu_reduce(sb_context *ctx, const reduce_task *task) {
  tile_plan plan;
  kernel k;
  line_arguments *a = &plan.arguments;
  TRY(plan_tiles(ctx, &task->lines, task->op, 0, false, &plan));
  TRY(get_tile_kernel(ctx, &plan, false, &k));
  if (plan.is_short) return launch(ctx, k, blocks_for(ctx, &plan, plan.tiles), a, sizeof *a);

  const gpu_tuning *t = &queue_of(ctx)->tuning;
  int64_t processors = properties_of(ctx)->processors;
  bool are_few_staged = plan.in_move == MOVE_STAGED && plan.side == 1 && plan.strips < processors * t->reduce_chunks;
  a->most_blocks = (u32)(processors * (are_few_staged ? t->staged_chunks : t->reduce_chunks));
  cut_into_chunks(a);
  /* A limit can leave more chunks than the capacity has, since each is a power of two of tiles. */
  int64_t chunks = greater(plan.strips * a->chunks, plan.is_limited ? lesser(plan.tiles, a->most_blocks) : 0);
  if (a->chunks > 1 || plan.is_limited) {
    launch_state state;
    int64_t joined = a->chunks > 1 ? chunks : lesser(chunks, a->most_blocks);
    state_sizes sizes = {.counters = (size_t)lesser(plan.strips, joined) * sizeof(u32),
                         .plain = (size_t)(joined * plan.side * plan.wide * plan.accumulator_bytes)};
    TRY(take_state(ctx, sizes, &state));
    a->counters = state.counters;
    a->partials = state.plain;
  }
  return release_state(ctx, launch(ctx, k, blocks_for(ctx, &plan, chunks), a, sizeof *a));
}
