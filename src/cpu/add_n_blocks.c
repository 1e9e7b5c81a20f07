/* A block of add_n's output is the tree over groups of inputs, each group added in one pass. Nothing is written to a
   block until all its inputs are read, so the output may be among them. */
#include "cpu/add_n.h"
#include "cpu/carries.h"
#include "cpu/move.h"
#include "cpu/stage.h"

/* What is added at once, and where the next such part lies. */
typedef struct part {
  place at, next;
} part;

/* The inputs of a group are all staged at once, each in a slot of the two buffers. */
_Static_assert(GROUP *STRIP_BYTES <= BLOCK_BYTES, "the slots must fit in a buffer");

__attribute__((noinline)) block flipped_block_at(const add_job *job, const place *at, const char *data, int type,
                                                 const i64 *strides) {
  const loop *l = &job->task->loop;
  i64 flipped[MAX_RANK];
  for (int a = 0; a < l->rank; a++) {
    const bool flips = job->flipped >> a & 1;
    if (flips) data += (l->shape[a] - 1) * strides[a];
    flipped[a] = flips ? -strides[a] : strides[a];
  }
  return block_at(&job->blocks, at, data, type, flipped);
}

static i64 to_next_part(const add_job *job, const part *p, i64 number) {
  return addend_at(job, &p->next, number).data - addend_at(job, &p->at, number).data;
}

/* A kernel cannot prefetch what is staged, and the processor follows only a few streams. So each input fetches for the
   one that takes its place in the next group. */
static void prefetch_addend(const add_job *job, const part *p, i64 number) {
  block in = number < job->task->count ? addend_at(job, &p->at, number) : addend_at(job, &p->next, number % GROUP);
  prefetch_block(&in, 0);
}

static void load_each(const add_job *job, stage_memory *memory, const part *p, i64 first, int count,
                      const char **arrays) {
  for (int i = 0; i < count; i++) {
    stage slot = {job->kernels, NEVER_STREAM, memory->buffers[0] + i * STRIP_BYTES,
                  memory->buffers[1] + i * STRIP_BYTES};
    block in = addend_at(job, &p->at, first + i);
    const char *source = in.data;
    const bool has_many_streams = job->task->count > GROUP || job->is_turned || in.strides[ROW] == dtype_size(in.type);
    load_block(&slot, &in, &job->of_inputs, true);
    if (in.data != source && has_many_streams) prefetch_addend(job, p, first + i + GROUP);
    arrays[i] = in.data;
  }
}

/* Interleaved inputs as the batches of one block. */
static block addends_at(const add_job *job, const place *at, i64 first, i64 count) {
  block in = addend_at(job, at, first);
  in.shape[BATCH] = count;
  in.strides[BATCH] = job->spacing;
  return in;
}

/* One transposition parts the whole group. Every group reads the same memory, and fetches its share of the next. */
static void load_together(const add_job *job, stage_memory *memory, const part *p, i64 first, int count,
                          const char **arrays) {
  stage st = open_stage(job->kernels, NEVER_STREAM, memory);
  const i64 all = job->task->count;
  block in = addends_at(job, &p->at, first, count), next = addends_at(job, &p->next, 0, all);
  load_block(&st, &in, &job->of_inputs, true);
  for (int i = 0; i < count; i++) arrays[i] = in.data + i * in.strides[BATCH];
  const int axis = next.shape[COLUMN] > next.shape[ROW] ? COLUMN : ROW;
  const i64 skipped = next.shape[axis] * first / all;
  next.shape[axis] = next.shape[axis] * (first + count) / all - skipped;
  if ((all > GROUP || job->is_turned) && next.shape[axis]) prefetch_block(&next, skipped * next.strides[axis]);
}

static void add_runs(const add_job *job, const part *p, i64 first, int count, char *sum) {
  block in[GROUP];
  for (int i = 0; i < count; i++) in[i] = addend_at(job, &p->at, first + i);
  const i64 bytes = p->at.shape[COLUMN] * SIZE_OF(job->arithmetic.type);
  const i64 last = p->at.shape[COLUMN] * SIZE_OF(job->of_inputs.type) - 1;
  const i64 ahead = job->task->count > MOST_PREFETCHED_INPUTS ? 0 : to_next_part(job, p, first);
  for (i64 batch = 0; batch < p->at.shape[BATCH]; batch++) {
    for (i64 row = 0; row < p->at.shape[ROW]; row++, sum += bytes) {
      const char *runs[GROUP];
      for (int i = 0; i < count; i++) {
        runs[i] = run_at(&in[i], batch, row);
        prefetch(runs[i] + ahead + last); /* the kernel misses this line if the run is not aligned */
      }
      job->of_inputs.combiner->add(sum, runs, count, bytes, ahead);
    }
  }
}

static void add_group(const add_job *job, stage_memory *memory, const part *p, i64 first, i64 bytes, char *sum) {
  const add_n_task *task = job->task;
  const int count = (int)lesser(GROUP, task->count - first);
  if (job->adds_runs) {
    add_runs(job, p, first, count, sum);
    return;
  }
  const char *arrays[GROUP];
  (job->spacing && p->at.shape[BATCH] == 1 ? load_together : load_each)(job, memory, p, first, count, arrays);
  const i64 ahead =
      job->is_turned ? to_next_part(job, p, first) : bytes >> (job->of_inputs.type != job->arithmetic.type);
  job->of_inputs.combiner->add(sum, arrays, count, bytes, task->count <= MOST_PREFETCHED_INPUTS ? ahead : 0);
}

/* A reduction has the same tree. */
static void add_lines(const add_job *job, const part *p, char *sum) {
  const block in = addend_at(job, &p->at, 0);
  const i64 ahead = addend_at(job, &p->next, 0).data - in.data;
  block tile = {NULL, in.type, {in.shape[COLUMN], job->task->count, 1}, {in.strides[COLUMN], job->spacing}};
  for (i64 batch = 0; batch < in.shape[BATCH]; batch++) {
    for (i64 row = 0; row < in.shape[ROW]; row++, sum += in.shape[COLUMN] * SIZE_OF(job->arithmetic.type)) {
      tile.data = in.data + batch * in.strides[BATCH] + row * in.strides[ROW];
      reduce_with(&job->of_inputs, sum, &tile, ahead);
    }
  }
}

/* Writes `results` last of all, and returns their bytes. */
static i64 add_part(const add_job *job, stage_memory *memory, const part *p, char *results) {
  const i64 bytes = p->at.shape[BATCH] * p->at.shape[ROW] * p->at.shape[COLUMN] * SIZE_OF(job->arithmetic.type);
  alignas(CACHE_LINE) char sum[STRIP_BYTES + WIDEST_VECTOR];
  carries c;
  start_carries(&c, &job->arithmetic, bytes, bytes);
  if (job->are_lines) {
    add_lines(job, p, sum);
    join_carries(&c, results, sum, bytes);
    return bytes;
  }
  i64 first = 0;
  for (; first + GROUP < job->task->count; first += GROUP) {
    add_group(job, memory, p, first, bytes, sum);
    push_carry(&c, sum);
  }
  add_group(job, memory, p, first, bytes, c.count ? sum : results);
  if (c.count) join_carries(&c, results, sum, bytes);
  return bytes;
}

/* The part of a block from its row number `first` on, counted through all batches: whole batches, or rows of one. */
static void find_part(const add_job *job, const place *whole, i64 first, place *at) {
  const int *axes = job->blocks.axes;
  const i64 rows = whole->shape[ROW], most = job->part_elements / whole->shape[COLUMN];
  const i64 batch = first / rows, row = first % rows;
  at->is_first = false;
  for (int a = 0; a < job->blocks.rank; a++) at->start[a] = whole->is_first ? 0 : whole->start[a];
  if (batch) at->start[axes[BATCH]] += batch;
  at->start[axes[ROW]] += row;
  at->shape[BATCH] = greater(lesser(most / rows, whole->shape[BATCH] - batch), 1);
  at->shape[ROW] = lesser(most, rows - row);
  at->shape[COLUMN] = whole->shape[COLUMN];
}

static void add_parts(const add_job *job, stage_memory *memory, const part *whole, char *results) {
  const i64 rows = whole->at.shape[BATCH] * whole->at.shape[ROW];
  part p;
  for (i64 done = 0; done < rows;) {
    find_part(job, &whole->at, done, &p.at);
    done += p.at.shape[BATCH] * p.at.shape[ROW];
    find_part(job, done < rows ? &whole->at : &whole->next, done < rows ? done : 0, &p.next);
    results += add_part(job, memory, &p, results);
  }
}

void add_blocks(void *argument, i64 begin, i64 end) {
  const add_job *job = argument;
  const add_n_task *task = job->task;
  int type = job->arithmetic.type;
  stage_memory memory;
  stage st = open_stage(job->kernels, job->stream_run, &memory);
  st.out_ahead = job->flipped ? 0 : to_next_block(&job->blocks, task->loop.strides[0]);
  alignas(CACHE_LINE) char sums[BLOCK_BYTES];
  for (i64 number = begin; number < end; number++) {
    part p;
    find_place(&job->blocks, number, &p.at);
    find_place(&job->blocks, lesser(number + 1, job->blocks.count - 1), &p.next);
    block out = operand_at(job, &p.at, task->out, task->out_type, task->loop.strides[0]);
    block results = dense_like(takes_results(&st, &out, type) ? out.data : sums, type, &out);
    if (job->has_parts) {
      add_parts(job, &memory, &p, results.data);
    } else {
      add_part(job, &memory, &p, results.data);
    }
    if (results.data == sums) store_block(&st, &out, &results);
  }
  close_stage(&st);
}
