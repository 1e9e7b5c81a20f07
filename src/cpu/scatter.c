/* Scatter. Where the order of updates cannot show, or one thread assigns them, they are applied as they come. Otherwise
   they are sorted by row; then an assignment moves the last of each run, and the other operators reduce segments. */
#include <stdatomic.h>
#include <string.h>

#include "core/scatter_order.h"
#include "cpu/segments.h"

enum {
  BATCH_INDICES = 512, /* resolved at once, into two lists that stay in L1 */
  INDEX_COST = 16,     /* finding an update's row takes about as long as moving this many bytes, */
  SORT_COST = 256,     /* and sorting it this many */
};

typedef struct scatter_job {
  const sb_context *ctx;
  const scatter_task *task;
  scatter_order order;
  i64 batch, columns, strips; /* an item is one strip of a batch of indices */
  _Atomic i64 lowest_bad, most_bins;
} scatter_job;

/* Keeps the lower value, or the higher if `sign` is -1. */
static void keep_extreme(_Atomic i64 *kept, i64 value, i64 sign) {
  for (i64 seen = atomic_load(kept); sign * value < sign * seen;) {
    if (atomic_compare_exchange_weak(kept, &seen, value)) break;
  }
}

/* ---- indices ---- */

INLINE void widen_indices(i64 *restrict to, const char *from, i64 step, i64 count, int type) {
  for (i64 i = 0; i < count; i++) {
    element x = {0};
    memcpy(&x.low, from + i * step, SIZE_OF(type));
    to[i] = (i64)integer_of(type, x);
  }
}

static void read_indices(const strand *indices, i64 first, i64 count, i64 *to) {
  const char *from = indices->data + first * indices->step;
  switch (indices->type) {
    case TYPE_BOOL: widen_indices(to, from, indices->step, count, TYPE_BOOL); break;
    case TYPE_I8: widen_indices(to, from, indices->step, count, TYPE_I8); break;
    case TYPE_U8: widen_indices(to, from, indices->step, count, TYPE_U8); break;
    case TYPE_I16: widen_indices(to, from, indices->step, count, TYPE_I16); break;
    case TYPE_U16: widen_indices(to, from, indices->step, count, TYPE_U16); break;
    case TYPE_I32: widen_indices(to, from, indices->step, count, TYPE_I32); break;
    case TYPE_U32: widen_indices(to, from, indices->step, count, TYPE_U32); break;
    default: widen_indices(to, from, indices->step, count, TYPE_I64);
  }
}

/* Gives each index's row_to_update(), and notes the findings. Says whether all of them were in range. */
static bool resolve(scatter_job *job, i64 first, i64 count, i64 *rows) {
  const scatter_task *task = job->task;
  int type = task->indices.type;
  read_indices(&task->indices, first, count, rows);
  u64 largest = 0;
  for (i64 i = 0; i < count; i++) largest = (u64)rows[i] > largest ? (u64)rows[i] : largest;
  if (largest < (u64)task->rows) {
    if (task->count) keep_extreme(&job->most_bins, (i64)largest + 1, -1);
    return true;
  }
  i64 bad = INT64_MAX, bins = 0;
  for (i64 i = count - 1; i >= 0; i--) {
    if (is_reported(task->mode, type, rows[i], task->rows)) bad = first + i;
    bins = greater(bins, bins_needed(type, rows[i]));
    rows[i] = row_to_update(task->mode, rows[i], task->rows);
  }
  keep_extreme(&job->lowest_bad, bad, 1);
  keep_extreme(&job->most_bins, bins, -1);
  return false;
}

/* Items are batches of BATCH_INDICES. Without keys, the indices are only checked. */
static void write_keys(void *argument, i64 begin, i64 end) {
  scatter_job *job = argument;
  i64 rows[BATCH_INDICES];
  for (i64 first = begin * BATCH_INDICES; first < end * BATCH_INDICES; first += BATCH_INDICES) {
    i64 count = lesser(BATCH_INDICES, job->task->indices.length - first);
    resolve(job, first, count, rows);
    if (job->order.type == TYPE_I64) memcpy((i64 *)job->order.keys + first, rows, (size_t)count * sizeof *rows);
    if (job->order.type != TYPE_I32) continue;
    i32 *keys = (i32 *)job->order.keys + first;
    for (i64 i = 0; i < count; i++) keys[i] = (i32)rows[i];
  }
}

static void run_keys(scatter_job *job) {
  if (job->ctx->dry) return;
  i64 count = job->task->indices.length;
  run_items(threads_for(job->ctx, (double)count * INDEX_COST), divide_up(count, BATCH_INDICES), write_keys, job);
}

/* ---- updates one by one ---- */

/* These two list the updates of a batch that are applied, and return their number. */
static i64 list_given(scatter_job *job, i64 first, i64 count, i64 *targets, i64 *sources) {
  if (resolve(job, first, count, targets)) {
    for (i64 i = 0; i < count; i++) sources[i] = first + i;
    return count;
  }
  i64 kept = 0;
  for (i64 i = 0; i < count; i++) {
    targets[kept] = targets[i];
    sources[kept] = first + i;
    kept += targets[kept] < job->task->rows;
  }
  return kept;
}

static i64 list_last_of_runs(const scatter_job *job, i64 first, i64 count, i64 *targets, i64 *sources) {
  const row_list keys = {job->order.keys, job->order.type}, positions = {job->order.positions, job->order.type};
  i64 kept = 0, rows = job->task->rows, last = job->task->indices.length - 1;
  for (i64 i = first; i < first + count; i++) {
    targets[kept] = listed_row(&keys, i);
    sources[kept] = listed_row(&positions, i);
    kept += targets[kept] < (i < last ? listed_row(&keys, i + 1) : rows);
  }
  return kept;
}

static void assign_rows(const scatter_task *task, const row_list *targets, const row_list *sources, i64 column,
                        i64 columns) {
  matrix_strip to = strip_of(&task->out, column, columns, task->column_bytes);
  matrix_strip from = strip_of(&task->in, column, columns, task->column_bytes);
  move_listed(&to, targets, &from, sources);
}

/* Not inlined, so that an assignment does not pay for these buffers. */
__attribute__((noinline)) static void join_rows(const scatter_job *job, const row_list *targets,
                                                const row_list *sources, i64 column, i64 columns) {
  const scatter_task *task = job->task;
  const cpu_device *cpu = cpu_of(job->ctx);
  arithmetic a = arithmetic_for(cpu->kernels, task->op, task->out.type);
  stage_memory fresh_memory, old_memory;
  stage fresh = open_stage(cpu->kernels, NEVER_STREAM, &fresh_memory);
  stage old = open_stage(cpu->kernels, NEVER_STREAM, &old_memory);
  i64 window_rows = greater((cpu->thresholds.tile >> tile_size_bits(task->in.type, &a)) / columns, 1);
  for (i64 first = 0; first < targets->count; first += window_rows) {
    i64 count = lesser(window_rows, targets->count - first);
    row_list from = part_of_list(sources, first, count), to = part_of_list(targets, first, count);
    block updates = gather_listed(&fresh, &task->in, &from, column, columns);
    load_block(&fresh, &updates, &a, true);
    join_listed(&old, &a, &task->out, &to, column, &updates);
  }
}

static void apply_batches(void *argument, i64 begin, i64 end) {
  scatter_job *job = argument;
  const scatter_task *task = job->task;
  i64 to[BATCH_INDICES], from[BATCH_INDICES];
  for (i64 item = begin; item < end; item++) {
    i64 first = item / job->strips * job->batch, count = lesser(job->batch, task->indices.length - first);
    i64 column = item % job->strips * job->columns, columns = lesser(job->columns, task->width - column);
    count = job->order.keys ? list_last_of_runs(job, first, count, to, from) : list_given(job, first, count, to, from);
    row_list targets = {(char *)to, TYPE_I64, count, count}, sources = {(char *)from, TYPE_I64, count, count};
    if (task->op == SB_ASSIGN) {
      assign_rows(task, &targets, &sources, column, columns);
    } else {
      join_rows(job, &targets, &sources, column, columns);
    }
  }
}

static void run_batches(scatter_job *job, int threads) {
  if (job->ctx->dry) return;
  const scatter_task *task = job->task;
  const cpu_device *cpu = cpu_of(job->ctx);
  i64 size = task->column_bytes;
  if (task->op != SB_ASSIGN) {
    arithmetic a = arithmetic_for(cpu->kernels, task->op, task->out.type);
    size = (i64)1 << tile_size_bits(task->in.type, &a);
  }
  job->columns = even_strip(task->width, power_that_fits(cpu->thresholds.strip, size), size);
  job->strips = divide_up(task->width, job->columns);
  job->batch = lesser(power_that_fits(cpu->thresholds.chunk, job->columns * size), BATCH_INDICES);
  run_items(threads, divide_up(task->indices.length, job->batch) * job->strips, apply_batches, job);
}

/* ---- the choice ---- */

static sb_status reduce_runs(sb_context *ctx, const scatter_job *job) {
  segment_task reduction;
  TRY(segment_updates(ctx, job->task, &job->order, &reduction));
  if (ctx->dry) return scatter_segments(ctx, &reduction);
  segments *s = &reduction.segments;
  s->count = *s->count_limit.at;
  s->count_limit.at = NULL;
  s->count -= listed_row(&(row_list){reduction.targets, s->type}, s->count - 1) == job->task->rows;
  return s->count ? scatter_segments(ctx, &reduction) : clear_bins(ctx, job->task);
}

static sb_status apply_updates(sb_context *ctx, scatter_job *job) {
  const scatter_task *task = job->task;
  double cost = 2.0 * (double)task->width * (double)task->column_bytes + INDEX_COST;
  int threads = threads_for(ctx, cost * (double)task->indices.length);
  bool assigns_alone = task->op == SB_ASSIGN && cost * threads <= cost + SORT_COST;
  if (task->unique || assigns_alone) {
    run_batches(job, task->unique ? threads : 1);
    return SB_OK;
  }
  TRY(begin_order(ctx, task, greater(task->rows, task->indices.length) < INT32_MAX ? SB_I32 : SB_I64, &job->order));
  run_keys(job);
  TRY(sort_updates(ctx, task, &job->order));
  if (task->op != SB_ASSIGN) return reduce_runs(ctx, job);
  run_batches(job, threads);
  return SB_OK;
}

sb_status cpu_scatter(sb_context *ctx, const scatter_task *task) {
  scatter_job job = {.ctx = ctx, .task = task, .lowest_bad = INT64_MAX};
  if (task->width) {
    TRY(apply_updates(ctx, &job));
  } else if (reports_indices(task->mode)) {
    run_keys(&job);
  }
  if (task->count && !ctx->dry) *task->count = job.most_bins;
  return job.lowest_bad == INT64_MAX ? SB_OK : explanation_of(task)(job.lowest_bad, task->rows);
}
