/* add_n. A block of the output is the tree over groups of inputs, each group added in one pass. Nothing is written to a
   block until all its inputs are read, so the output may be among them. */
#include "core/fold.h"
#include "cpu/carries.h"
#include "cpu/move.h"
#include "cpu/stage.h"
#include "cpu/tiling.h"

enum { SHORTEST_ADDED_RUN = 2 * CACHE_LINE };

typedef struct add_job {
  const add_n_task *task;
  const kernels *kernels;
  arithmetic arithmetic;
  arithmetic of_inputs; /* the same, unless its kernel widens them */
  i64 stream_run;
  i64 spacing;    /* from each input to the next if they are interleaved, and else 0 */
  u64 flipped;    /* the axes that are taken backward, as most inputs lie */
  bool is_turned; /* the blocks' rows and columns are swapped, for the same reason */
  bool has_parts; /* several to a block */
  bool adds_runs; /* each row of a part is added where it lies */
  bool are_lines; /* each point's addends are adjacent, and are summed as a line */
  i64 part_elements;
  tiling blocks;
} add_job;

/* What is added at once, and where the next such part lies. */
typedef struct part {
  place at, next;
} part;

/* The inputs of a group are all staged at once, each in a slot of the two buffers. */
_Static_assert(GROUP *STRIP_BYTES <= BLOCK_BYTES, "the slots must fit in a buffer");

__attribute__((noinline)) static block flipped_block_at(const add_job *job, const place *at, const char *data, int type,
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

INLINE block operand_at(const add_job *job, const place *at, const char *data, int type, const i64 *strides) {
  return job->flipped ? flipped_block_at(job, at, data, type, strides)
                      : block_at(&job->blocks, at, data, type, strides);
}

INLINE block addend_at(const add_job *job, const place *at, i64 number) {
  const addend *input = &job->task->inputs[number];
  return operand_at(job, at, input->data, input->type, input->strides);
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

static void add_blocks(void *argument, i64 begin, i64 end) {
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
