/* Copy, with broadcast and conversion, and so fill as well. */
#include "cpu/crossed_copy.h"
#include "cpu/stage.h"
#include "cpu/tiling.h"

typedef struct copy_job {
  const copy_task *task;
  const kernels *kernels;
  map_reader reader;
  i64 stream_run;
  tiling blocks;
} copy_job;

static void copy_mapped(const copy_job *job, stage *st, block *out, block *in) {
  const int axis = job->blocks.cuts[job->blocks.rank - 1].steps > 1 ? COLUMN : in->shape[BATCH] > 1 ? BATCH : ROW;
  const i64 ahead = axis == COLUMN && is_dense(in) ? PREFETCH_BYTES : in->shape[axis] * in->strides[axis];
  const bool direct = is_number(in->type) && out->type == in->type && takes_results(st, out, in->type) && is_dense(in);
  read_mapped(&job->reader, in, direct ? out->data : next_buffer(st), ahead);
  if (!direct) store_block(st, out, in);
}

static void copy_blocks(void *argument, i64 begin, i64 end) {
  const copy_job *job = argument;
  const copy_task *task = job->task;
  stage_memory memory;
  stage st = open_stage(job->kernels, job->stream_run, &memory);
  st.out_ahead = to_next_block(&job->blocks, task->loop.strides[COPY_OUT]);
  for (i64 number = begin; number < end; number++) {
    place at;
    find_place(&job->blocks, number, &at);
    block out = block_at(&job->blocks, &at, task->out, task->out_type, task->loop.strides[COPY_OUT]);
    block in = block_at(&job->blocks, &at, task->in, task->in_type, task->loop.strides[COPY_IN]);
    if (job->reader.mapping) {
      copy_mapped(job, &st, &out, &in);
    } else {
      store_block(&st, &out, &in);
    }
  }
  close_stage(&st);
}

static bool is_transposed(const mapping *m, const map_source *s) {
  i64 last = magnitude(s->strides[m->rank - 1]);
  for (int level = 0; last >= CACHE_LINE && level < m->rank - 1; level++) {
    if (s->strides[level] && magnitude(s->strides[level]) < last) return true;
  }
  return false;
}

/* A copy of all of a mapping is one run, which would cross a transposed source. That needs square blocks, and so the
   mapping's own loops. Gives the strides to cut by. */
static const i64 *unfold_for_sources(const mapping *m, const copy_task *task, copy_task *unfolded) {
  const loop *l = &task->loop;
  if (l->rank > 1 || l->strides[COPY_IN][0] != dtype_size(m->type)) return NULL;
  for (const map_source *s = m->sources; s < m->sources + m->source_count; s++) {
    if (!is_transposed(m, s)) continue;
    *unfolded = *task;
    unfolded->loop.rank = m->rank;
    i64 elements = 1;
    for (int level = m->rank - 1; level >= 0; elements *= m->shape[level--]) {
      unfolded->loop.shape[level] = m->shape[level];
      for (int k = COPY_OUT; k <= COPY_IN; k++) unfolded->loop.strides[k][level] = elements * l->strides[k][0];
    }
    return elements == l->shape[0] ? s->strides : NULL;
  }
  return NULL;
}

static bool reads_at(const mapping *m, const char *address) {
  for (int i = 0; m && i < m->source_count; i++) {
    if (m->sources[i].start == (intptr_t)address) return true;
  }
  return false;
}

sb_status cpu_copy(sb_context *ctx, const copy_task *task) {
  if (ctx->dry) return SB_OK;
  if (task->out == task->in && !task->host_bytes) return SB_OK;
  const cpu_device *cpu = cpu_of(ctx);
  copy_job job; /* mostly the tiling, which would take too long to clear */
  job.kernels = cpu->kernels;
  job.reader = reader_for(ctx, cpu->kernels, task->in, true);
  const bool moves_bits = !job.reader.mapping && task->out_type == task->in_type;
  if (moves_bits && task->loop.rank > 1 && copy_crossed(ctx, task)) return SB_OK;
  copy_task unfolded;
  const i64 *across = job.reader.mapping ? unfold_for_sources(job.reader.mapping, task, &unfolded) : NULL;
  job.task = task = across ? &unfolded : task;
  i64 elements = GROUP * cpu->thresholds.strip >> staged_size_bits(task->out_type, task->in_type);
  tile_loop(&job.blocks, &task->loop, elements, across ? across : task->loop.strides[COPY_IN]);
  double traffic = points_in(&job.blocks) * (dtype_size(task->out_type) + dtype_size(task->in_type));
  job.stream_run = stream_run_for(ctx, traffic, reads_at(job.reader.mapping, task->out));
  run_items(threads_for(ctx, traffic), job.blocks.count, copy_blocks, &job);
  return SB_OK;
}
