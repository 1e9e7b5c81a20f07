/* add_n. A block of the output is the tree over groups of inputs, each group added in one pass. Nothing is written to a
   block until all its inputs are read, so the output may be among them. */
#include "cpu/carries.h"
#include "cpu/move.h"
#include "cpu/narrow_sums.h"
#include "cpu/stage.h"
#include "cpu/tiling.h"

typedef struct add_job {
  const add_n_task *task;
  const kernels *kernels;
  arithmetic arithmetic;
  i64 stream_run;
  tiling blocks;
} add_job;

/* The inputs of a group are all staged at once, each in a slot of the two buffers. */
_Static_assert(GROUP *STRIP_BYTES <= BLOCK_BYTES, "the slots must fit in a buffer");

/* A kernel cannot prefetch what is staged, and the processor follows only a few streams. So each input fetches for the
   one that takes its place in the next group. */
static void prefetch_addend(const add_job *job, const place *at, i64 number) {
  const add_n_task *task = job->task;
  const addend *input = &task->inputs[number < task->count ? number : number % GROUP];
  block in = block_at(&job->blocks, at, input->data, input->type, input->strides);
  prefetch_block(&in, number < task->count ? 0 : to_next_block(&job->blocks, input->strides));
}

static void add_group(const add_job *job, stage_memory *memory, const place *at, i64 first, char *sum) {
  const add_n_task *task = job->task;
  int count = (int)lesser(GROUP, task->count - first);
  const char *arrays[GROUP];
  for (int i = 0; i < count; i++) {
    const addend *input = &task->inputs[first + i];
    stage slot = {job->kernels, NEVER_STREAM, memory->buffers[0] + i * STRIP_BYTES,
                  memory->buffers[1] + i * STRIP_BYTES};
    block in = block_at(&job->blocks, at, input->data, input->type, input->strides);
    const char *source = in.data;
    const bool has_many_streams = task->count > GROUP || in.strides[ROW] == dtype_size(in.type);
    load_block(&slot, &in, &job->arithmetic, true);
    if (in.data != source && has_many_streams) prefetch_addend(job, at, first + i + GROUP);
    arrays[i] = in.data;
  }
  i64 bytes = at->shape[BATCH] * at->shape[ROW] * at->shape[COLUMN] * SIZE_OF(job->arithmetic.type);
  job->arithmetic.combiner->add(sum, arrays, count, bytes, task->count <= MOST_PREFETCHED_INPUTS ? bytes : 0);
}

static void add_blocks(void *argument, i64 begin, i64 end) {
  const add_job *job = argument;
  const add_n_task *task = job->task;
  int type = job->arithmetic.type;
  stage_memory memory;
  stage st = open_stage(job->kernels, job->stream_run, &memory);
  st.out_ahead = to_next_block(&job->blocks, task->loop.strides[0]);
  carries c;
  alignas(CACHE_LINE) char sum[STRIP_BYTES];
  for (i64 number = begin; number < end; number++) {
    place at;
    find_place(&job->blocks, number, &at);
    block out = block_at(&job->blocks, &at, task->out, task->out_type, task->loop.strides[0]);
    block results = dense_like(takes_results(&st, &out, type) ? out.data : sum, type, &out);
    i64 bytes = elements_in(&out) * SIZE_OF(type), first = 0;
    start_carries(&c, &job->arithmetic, bytes, bytes);
    for (; first + GROUP < task->count; first += GROUP) {
      add_group(job, &memory, &at, first, sum);
      push_carry(&c, sum);
    }
    add_group(job, &memory, &at, first, c.count ? sum : results.data);
    if (c.count) join_carries(&c, results.data, sum, bytes);
    if (results.data == sum) store_block(&st, &out, &results);
  }
  close_stage(&st);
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
  if (stays_narrow) return (arithmetic){narrow_sums(SIZE_OF(type)), {NULL}, type, type};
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
  bool in_place = false;
  for (i64 i = 0; i < task->count; i++) {
    size_bits = greater(size_bits, staged_size_bits(task->inputs[i].type, job.arithmetic.type));
    bytes_per_point += SIZE_OF(task->inputs[i].type);
    in_place |= task->inputs[i].data == task->out;
  }
  tile_loop(&job.blocks, &task->loop, widest_period(cpu->thresholds.strip, task->count) >> size_bits,
            task->inputs[0].strides);
  double traffic = points_in(&job.blocks) * (double)bytes_per_point;
  job.stream_run = stream_run_for(ctx, traffic, in_place);
  run_items(threads_for(ctx, traffic), job.blocks.count, add_blocks, &job);
  return SB_OK;
}
