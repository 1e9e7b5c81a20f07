/* The plan of add_n: its arithmetic, and blocks that suit the way that most inputs lie. */
#include "cpu/add_n.h"

#include "core/fold.h"
#include "cpu/carries.h"
#include "cpu/move.h"
#include "cpu/stage.h"

enum { SHORTEST_ADDED_RUN = 2 * CACHE_LINE };

static u64 find_flipped_axes(const add_n_task *task) {
  u64 flipped = 0;
  for (int a = 0; a < task->loop.rank; a++) {
    i64 falling = 0;
    for (i64 i = 0; i < task->count; i++) falling += task->inputs[i].strides[a] < 0;
    flipped |= (u64)(2 * falling > task->count) << a;
  }
  return flipped;
}

/* Where most inputs are transposed, they are added as they lie, and only their sum is transposed. */
static void cut_blocks(add_job *job) {
  const add_n_task *task = job->task;
  tiling *t = &job->blocks;
  tile_loop(t, &task->loop, job->part_elements, task->inputs[0].strides);
  const int row = t->axes[ROW], column = t->axes[COLUMN];
  i64 transposed = 0;
  for (i64 i = 0; row != NO_AXIS && i < task->count; i++) {
    const i64 *strides = task->inputs[i].strides;
    transposed += strides[row] && magnitude(strides[row]) < magnitude(strides[column]);
  }
  job->is_turned = 2 * transposed > task->count;
  if (!job->is_turned) return;
  const i64 run = job->spacing ? CROSSED_RUN : 2 * CACHE_LINE; /* interleaved inputs have long runs anyway */
  const i64 least = lesser(run / SIZE_OF(task->out_type), lesser(TRANSPOSE_SIDE, job->part_elements));
  turn_blocks(t, GROUP * job->part_elements, greater(lesser(least, task->loop.shape[column]), GROUP));
}

static bool are_lines(const add_job *job) {
  const add_n_task *task = job->task;
  const int type = task->inputs[0].type, column = job->blocks.axes[COLUMN];
  const i64 count = task->count, size = SIZE_OF(type);
  if (job->spacing != size || !same_bits(type, job->of_inputs.type) || is_narrow(&job->arithmetic)) return false;
  if (count * size > TILE_BYTES || job->blocks.cuts[column].length < TINY_RUN) return false;
  const bool merge_whole = is_power_of_two(count) && task->inputs[0].strides[column] == count * size;
  return merge_whole || sums_short_lines(job->kernels, count, job->arithmetic.type);
}

/* Whether some inputs would have to be packed, though the rows of all suit the kernel and are worth a call each. */
static bool adds_runs(const add_job *job) {
  const arithmetic *a = &job->of_inputs;
  if (job->blocks.rank == 1 || job->spacing || a->entry_type != a->type) return false;
  place at;
  find_place(&job->blocks, 0, &at);
  bool are_dense = true;
  for (i64 i = 0; i < job->task->count; i++) {
    const block in = addend_at(job, &at, i);
    if (!same_bits(in.type, a->type) || !has_runs(&in) || in.shape[COLUMN] * SIZE_OF(a->type) < SHORTEST_ADDED_RUN)
      return false;
    are_dense &= is_dense(&in);
  }
  return !are_dense;
}

/* Short rows go in larger blocks, if those are added by runs or rearranged on their way out. Only the slots and the
   carries need parts. */
static void plan_parts(add_job *job) {
  const add_n_task *task = job->task;
  const loop *l = &task->loop;
  const bool grows =
      !job->is_turned && (job->flipped || job->adds_runs) && l->rank > 1 && l->shape[l->rank - 1] <= job->part_elements;
  if (grows) tile_loop(&job->blocks, l, GROUP * job->part_elements, task->inputs[0].strides);
  job->has_parts = (grows || job->is_turned) && !(job->adds_runs && task->count <= GROUP);
}

/* One group of short dense vectors of the result's type needs no plan, which would take longer than the sum. */
static bool add_small_group(const cpu_device *cpu, const add_n_task *task) {
  const combiner *with = cpu->kernels->combiners[task->out_type][OP_SUM];
  i64 size = SIZE_OF(task->out_type), bytes = task->loop.shape[0] * size;
  if (!with || task->count > GROUP || task->loop.rank > 1 || task->loop.strides[0][0] != size) return false;
  const char *arrays[GROUP];
  for (i64 i = 0; i < task->count; i++) {
    if (task->inputs[i].type != task->out_type || task->inputs[i].strides[0] != size) return false;
    arrays[i] = task->inputs[i].data;
  }
  if (bytes > cpu->thresholds.tile) return false;
  with->add(task->out, arrays, (int)task->count, bytes, 0);
  return true;
}

static arithmetic choose_arithmetic(const kernels *k, const add_n_task *task) {
  const int type = task->out_type;
  bool stays_narrow = IS_INTEGER(type) && SIZE_OF(type) < 4;
  for (i64 i = 0; stays_narrow && i < task->count; i++) stays_narrow = same_bits(task->inputs[i].type, type);
  if (stays_narrow) return narrow_arithmetic(k, OP_SUM, type);
  arithmetic wide = arithmetic_for(k, OP_SUM, type);
  /* Bools are added as their maximum, which has no kernel for arrays. Their count, tested for zero, is the same. */
  wide.combiner = k->combiners[wide.type][OP_SUM];
  return wide;
}

sb_status cpu_add_n(sb_context *ctx, const add_n_task *task) {
  if (ctx->dry) return SB_OK;
  const cpu_device *cpu = cpu_of(ctx);
  if (add_small_group(cpu, task)) return SB_OK;
  add_job job; /* mostly the tiling, which would take too long to clear */
  job.task = task;
  job.kernels = cpu->kernels;
  job.arithmetic = choose_arithmetic(cpu->kernels, task);

  i64 size_bits = 0, bytes_per_point = SIZE_OF(task->out_type);
  bool in_place = false, is_one_type = true;
  for (i64 i = 0; i < task->count; i++) {
    size_bits = greater(size_bits, staged_size_bits(task->inputs[i].type, job.arithmetic.type));
    bytes_per_point += SIZE_OF(task->inputs[i].type);
    in_place |= task->inputs[i].data == task->out;
    is_one_type &= task->inputs[i].type == task->inputs[0].type;
  }
  job.of_inputs = widening_arithmetic(cpu->kernels, &job.arithmetic, task->inputs[0].type);
  if (!is_one_type || !job.of_inputs.combiner) job.of_inputs = job.arithmetic;
  job.part_elements = widest_period(cpu->thresholds.strip, task->count) >> size_bits;
  job.spacing = interleaved_spacing(task, CACHE_LINE);
  job.flipped = find_flipped_axes(task);
  cut_blocks(&job);
  job.adds_runs = adds_runs(&job);
  plan_parts(&job);
  job.are_lines = are_lines(&job);
  if (!job.are_lines && task->count <= GROUP && SIZE_OF(task->inputs[0].type) > 4)
    job.spacing = 0; /* so few and so wide, they move as fast one by one */
  double traffic = points_in(&job.blocks) * (double)bytes_per_point;
  job.stream_run = stream_run_for(ctx, traffic, in_place);
  run_items(threads_for(ctx, traffic), job.blocks.count, add_blocks, &job);
  return SB_OK;
}
