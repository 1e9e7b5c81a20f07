/* Copy, with broadcast and conversion, and so fill as well. */
#include "cpu/stage.h"
#include "cpu/tiling.h"

typedef struct copy_job {
  const copy_task *task;
  const kernels *kernels;
  map_reader reader;
  i64 stream_run;
  tiling blocks;
} copy_job;

static void copy_blocks(void *argument, i64 begin, i64 end) {
  const copy_job *job = argument;
  const copy_task *task = job->task;
  stage_memory memory;
  stage st = open_stage(job->kernels, job->stream_run, &memory);
  for (i64 number = begin; number < end; number++) {
    place at;
    find_place(&job->blocks, number, &at);
    block out = block_at(&job->blocks, &at, task->out, task->out_type, task->loop.strides[COPY_OUT]);
    block in = block_at(&job->blocks, &at, task->in, task->in_type, task->loop.strides[COPY_IN]);
    stage_mapped(&st, &job->reader, &in);
    store_block(&st, &out, &in);
  }
  close_stage(&st);
}

sb_status cpu_copy(sb_context *ctx, const copy_task *task) {
  if (task->out == task->in && !task->host_bytes) return SB_OK;
  const cpu_device *cpu = cpu_of(ctx);
  copy_job job; /* mostly the tiling, which would take too long to clear */
  job.task = task;
  job.kernels = cpu->kernels;
  job.reader = reader_for(ctx, cpu->kernels, task->in, true);
  i64 elements = GROUP * cpu->thresholds.strip >> staged_size_bits(task->out_type, task->in_type);
  tile_loop(&job.blocks, &task->loop, elements, task->loop.strides[COPY_IN]);
  double traffic = points_in(&job.blocks) * (dtype_size(task->out_type) + dtype_size(task->in_type));
  job.stream_run = stream_run_for(ctx, traffic, false);
  run_items(threads_for(ctx, traffic), job.blocks.count, copy_blocks, &job);
  return SB_OK;
}
