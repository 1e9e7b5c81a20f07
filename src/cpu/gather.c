/* Gather. A block of indices is resolved first, so that its rows can be prefetched well before they are moved. */
#include "cpu/gather.h"

#include "cpu/listed_rows.h"
#include "element/index.h"

#define NONE_BAD INT64_MAX

typedef struct gather_job {
  const gather_call *call;
  const gather_task *task;
  const kernels *kernels;
  i64 slice, slices; /* very wide rows are moved in slices of this many bytes, each an item of the job */
  bool streams;
  bool by_runs; /* one index serves all the columns of a block, which are the elements of a strided row */
  tiling blocks;
} gather_job;

/* One operand of the loop, within a block. Offsets stand for addresses, since some operands may be NULL. */
typedef struct operand {
  i64 offset, strides[BLOCK_RANK];
} operand;

INLINE operand operand_at(const gather_task *task, const tiling *t, const place *at, int which) {
  const i64 *strides = task->loop.strides[which];
  return (operand){offset_at(t, at, strides),
                   {stride_in(t, strides, BATCH), stride_in(t, strides, ROW), stride_in(t, strides, COLUMN)}};
}

INLINE i64 offset_of_run(const operand *o, i64 batch, i64 row) {
  return o->offset + batch * o->strides[BATCH] + row * o->strides[ROW];
}

static void note_bad_position(const gather_call *call, i64 position) {
  i64 known = atomic_load_explicit(call->first_bad, memory_order_relaxed);
  while (position < known && !atomic_compare_exchange_weak(call->first_bad, &known, position)) continue;
}

INLINE bool resolve_block(bool wide_indices, const gather_call *call, const tiling *t, const place *at,
                          i64 *restrict sources) {
  const gather_task *task = call->task;
  const operand indices = operand_at(task, t, at, GATHER_INDICES), params = operand_at(task, t, at, GATHER_PARAMS);
  const i64 rows = task->rows, row_stride = task->row_stride, columns = at->shape[COLUMN];
  const operand positions = operand_at(task, t, at, GATHER_POSITION);
  i64 first_bad = NONE_BAD;
  for (i64 batch = 0; batch < at->shape[BATCH]; batch++) {
    for (i64 row = 0; row < at->shape[ROW]; row++, sources += columns) {
      const char *run = task->indices + offset_of_run(&indices, batch, row);
      i64 base = offset_of_run(&params, batch, row);
      for (i64 column = 0; column < columns; column++) {
        const char *address = run + column * indices.strides[COLUMN];
        i64 index = wide_indices ? *(const i64 *)address : *(const i32 *)address;
        if (__builtin_expect(is_bad_index(index, rows), 0) && counts_from_end(task->mode, index, rows)) index += rows;
        if (__builtin_expect(is_bad_index(index, rows), 0)) {
          first_bad = lesser(first_bad, offset_of_run(&positions, batch, row) + column * positions.strides[COLUMN]);
          index = row_of_bad_index(task->mode, index, rows);
          if (index < 0) {
            sources[column] = NO_ROW;
            continue;
          }
        }
        sources[column] = base + column * params.strides[COLUMN] + index * row_stride;
      }
    }
  }
  if (first_bad != NONE_BAD) note_bad_position(call, task->first_position + first_bad);
  return first_bad == NONE_BAD;
}

bool resolve_indices(const gather_call *call, const tiling *blocks, const place *at, i64 *restrict sources) {
  return call->task->index_type == SB_I64 ? resolve_block(true, call, blocks, at, sources)
                                          : resolve_block(false, call, blocks, at, sources);
}

/* Rows that are moved to evenly spaced places. Each is `bytes` long, and starts `skip` bytes past its source. */
typedef struct row_run {
  char *out;
  const char *params;
  const i64 *sources;
  i64 count, out_stride, skip, bytes;
} row_run;

/* The processor overlaps these short reads by itself. */
INLINE void move_narrow_rows(row_run r, i64 bytes) {
  for (i64 i = 0; i < r.count; i++, r.out += r.out_stride) {
    if (r.sources[i] == NO_ROW) {
      memset(r.out, 0, (size_t)bytes);
    } else {
      move_bytes(r.out, r.params + r.sources[i] + r.skip, bytes);
    }
  }
}

static void prefetch_row(const row_run *r, i64 i) {
  if (i >= r->count || r->sources[i] == NO_ROW) return;
  const char *row = r->params + r->sources[i] + r->skip;
  i64 last = lesser(r->bytes, PREFETCH_BYTES) - 1;
  for (i64 at = 0; at < last; at += CACHE_LINE) prefetch(row + at);
  prefetch(row + last);
}

static void move_wide_rows(const gather_job *job, row_run r) {
  i64 lead = power_that_fits(PREFETCH_BYTES, greater(r.bytes, 2 * CACHE_LINE));
  for (i64 i = 0; i < lesser(lead, r.count); i++) prefetch_row(&r, i);
  const bool has_gaps = !job->streams && r.out_stride > r.bytes + CACHE_LINE && r.bytes < PREFETCH_BYTES;
  for (i64 i = 0; i < r.count; i++, r.out += r.out_stride) {
    prefetch_row(&r, i + lead);
    if (has_gaps) prefetch_run(r.out + lead * r.out_stride, r.bytes);
    if (r.sources[i] == NO_ROW) {
      memset(r.out, 0, (size_t)r.bytes);
    } else if (job->streams) {
      job->kernels->stream(r.out, r.params + r.sources[i] + r.skip, r.bytes);
    } else {
      move_bytes(r.out, r.params + r.sources[i] + r.skip, r.bytes);
    }
  }
}

static void stream_lines_of_rows(const gather_job *job, row_run r) {
  const i64 own_bytes = job->call->own_bytes;
  const uintptr_t first_mask = job->call->is_first ? 0 : CACHE_LINE - 1;
  for (i64 i = 0; i < r.count; i++, r.out += r.out_stride) {
    prefetch_row(&r, i + 2);
    const i64 begin = (i64)(-(uintptr_t)r.out & first_mask);
    const i64 end = lesser(r.bytes, own_bytes + (i64)(-((uintptr_t)r.out + (uintptr_t)own_bytes) % CACHE_LINE));
    if (r.sources[i] == NO_ROW) {
      memset(r.out + begin, 0, (size_t)(end - begin));
    } else {
      job->kernels->stream(r.out + begin, r.params + r.sources[i] + begin, end - begin);
    }
  }
}

static void move_rows(const gather_job *job, row_run r) {
  switch (r.bytes) {
    case 1: move_narrow_rows(r, 1); return;
    case 2: move_narrow_rows(r, 2); return;
    case 4: move_narrow_rows(r, 4); return;
    case 8: move_narrow_rows(r, 8); return;
    default: break;
  }
  if ((u64)r.bytes < CACHE_LINE / 2) {
    move_narrow_rows(r, r.bytes);
  } else if (job->call->own_bytes) {
    stream_lines_of_rows(job, r);
  } else {
    move_wide_rows(job, r);
  }
}

static void move_slice(const gather_job *job, const place *at, const i64 *sources, i64 skip) {
  const gather_task *task = job->task;
  const operand out = operand_at(task, &job->blocks, at, GATHER_OUT);
  row_run r = {.params = task->params,
               .sources = sources,
               .count = at->shape[COLUMN],
               .out_stride = out.strides[COLUMN],
               .skip = skip,
               .bytes = lesser(job->slice, task->width - skip)};
  for (i64 batch = 0; batch < at->shape[BATCH]; batch++) {
    for (i64 row = 0; row < at->shape[ROW]; row++, r.sources += r.count) {
      r.out = task->out + offset_of_run(&out, batch, row) + skip;
      move_rows(job, r);
    }
  }
}

/* `sources` has an entry for each run. */
static void move_strided_runs(const gather_job *job, const place *at, const i64 *sources) {
  const gather_task *task = job->task;
  const operand out = operand_at(task, &job->blocks, at, GATHER_OUT);
  const i64 step = stride_in(&job->blocks, task->loop.strides[GATHER_PARAMS], COLUMN), columns = at->shape[COLUMN];
  const i64 runs = at->shape[BATCH] * at->shape[ROW], lead = runs_ahead(step, columns);
  const u64 zero[2] = {0};
  for (i64 batch = 0, run = 0; batch < at->shape[BATCH]; batch++) {
    for (i64 row = 0; row < at->shape[ROW]; row++, run++) {
      if (lead && run + lead < runs && sources[run + lead] != NO_ROW) {
        prefetch_strided(task->params + sources[run + lead], step, columns);
      }
      const bool has_row = sources[run] != NO_ROW;
      move_strided(task->out + offset_of_run(&out, batch, row), out.strides[COLUMN],
                   has_row ? task->params + sources[run] : (const char *)zero, has_row ? step : 0, columns,
                   task->width);
    }
  }
}

__attribute__((noinline)) static void prefetch_next_block(const gather_job *job, const place *at) {
  const gather_task *task = job->task;
  const tiling *t = &job->blocks;
  const i64 *out_strides = task->loop.strides[GATHER_OUT], *index_strides = task->loop.strides[GATHER_INDICES];
  const block out = block_at(t, at, task->out, (int)SB_BYTES(task->width), out_strides);
  const block indices = block_at(t, at, task->indices, task->index_type, index_strides);
  prefetch_block(&indices, to_next_block(t, index_strides));
  prefetch_block(&out, to_next_block(t, out_strides));
}

/* This and cpu_gather have their steps inlined, since a small call would notice them. */
__attribute__((flatten)) static void gather_blocks(void *argument, i64 begin, i64 end) {
  const gather_job *job = argument;
  i64 sources[GATHER_ROWS];
  for (i64 item = begin; item < end; item++) {
    i64 number = job->slices == 1 ? item : item / job->slices;
    place at;
    find_place(&job->blocks, number, &at);
    const i64 columns = at.shape[COLUMN];
    if (job->call->has_short_runs) prefetch_next_block(job, &at);
    if (job->by_runs) at.shape[COLUMN] = 1;
    resolve_indices(job->call, &job->blocks, &at, sources);
    at.shape[COLUMN] = columns;
    if (job->by_runs) {
      move_strided_runs(job, &at, sources);
    } else if (job->task->width) {
      move_slice(job, &at, sources, (item - number * job->slices) * job->slice);
    }
  }
  if (job->streams) job->kernels->fence();
}

/* Shorter rows are streamed too if they follow each other in the output, since they then make one long run. */
static bool should_stream(const gather_task *task, i64 stream_run) {
  i64 width = task->width, last = task->loop.rank - 1;
  bool adjacent = task->loop.strides[GATHER_OUT][last] == width && width >= CACHE_LINE && width % 4 == 0;
  return (adjacent ? width * task->loop.shape[last] : width) >= stream_run;
}

static bool has_strided_runs(const gather_task *task) {
  const loop *l = &task->loop;
  const int last = l->rank - 1;
  return !l->strides[GATHER_POSITION][last] && l->shape[last] >= TINY_LINE && task->width &&
         task->width <= 2 * (i64)sizeof(u64);
}

INLINE void plan_and_gather(const gather_call *call) {
  if (call->task->loop.rank > 1 && gather_by_columns(call)) return;
  const gather_task *task = call->task;
  const cpu_device *cpu = cpu_of(call->ctx);
  gather_job job; /* mostly the tiling, which would take too long to clear */
  job.call = call;
  job.task = task;
  job.kernels = cpu->kernels;
  job.slice = cpu->thresholds.chunk;
  job.slices = greater(divide_up(task->width, job.slice), 1);
  i64 rows = lesser(GATHER_ROWS, power_that_fits(job.slice, greater(task->width, sizeof(i64))));
  job.by_runs = has_strided_runs(task);
  if (job.by_runs) rows = lesser(GATHER_ROWS * TINY_LINE, power_that_fits(job.slice, task->width));
  tile_loop(&job.blocks, &task->loop, rows, NULL);
  job.streams = call->own_bytes || should_stream(task, call->stream_run);
  const int threads = threads_to_gather(call);
  const i64 items = job.blocks.count * job.slices;
  if (threads > 1 && call->holds_tables) {
    run_in_shares(threads, items, divide_up(items, (i64)threads * HELD_SHARES), gather_blocks, &job);
  } else {
    run_items(threads, items, gather_blocks, &job);
  }
}

void gather_directly(const gather_call *call) { plan_and_gather(call); }

sb_status cpu_gather(sb_context *ctx, const gather_task *task) {
  const double traffic = 2 * (double)task->width * points_of(&task->loop);
  _Atomic i64 lowest_bad = NONE_BAD;
  const gather_call call = {ctx, task, stream_run_for(ctx, traffic, false), &lowest_bad};
  const bool is_done = task->loop.rank > 1 && gather_through_panels(ctx, &call);
  if (ctx->dry) return SB_OK;
  if (!is_done) plan_and_gather(&call);

  i64 first_bad = atomic_load(&lowest_bad);
  if (task->first_bad) *task->first_bad = first_bad == NONE_BAD ? -1 : first_bad;
  if (first_bad == NONE_BAD || !is_error_mode(task->mode)) return SB_OK;
  return (task->mode == INDEX_FROM_END ? fail_bad_signed_index : fail_bad_index)(first_bad, task->rows);
}
