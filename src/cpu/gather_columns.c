/* Gather, a column at a time. A block of picks is resolved once, and then serves a strip of columns. Where the output
   runs along the picks too, the elements go straight there. Otherwise they fill a tile, which leaves by rows. */
#include "cpu/gather.h"
#include "cpu/stage.h"

enum {
  LONG_COMPACT_ROW = 32,     /* elements; from here on, moving each row by itself is faster */
  TILE_RUN = 2 * CACHE_LINE, /* what a tile takes of each column */
  NARROWEST_UNPERMUTED = 8,  /* bytes; such elements are picked one by one at memory speed */
  ROWS_AHEAD = 32,
  ITEMS_PER_THREAD = 4,
  BAND_TILES = 4, /* are taken down a strip, before the next strip */
};

typedef struct columns_job {
  const gather_call *call;
  int threads;
  tiling picks;
  i64 columns, in_step, out_step;
  i64 strip, strips; /* in columns, and their number */
  i64 tile_picks;    /* 0 if there is no tile */
  i64 bands;         /* the blocks of picks that take one strip in turn, while it is in L2 */
  i64 reach;         /* of a column in params, if that is worth prefetching whole */
  bool permutes;
} columns_job;

/* Picks whose places in the output are evenly spaced, and a strip of their columns. */
typedef struct picked_strip {
  char *out;
  const char *in;
  i64 *sources;
  i64 count, out_step, columns;
  bool has_all_rows;
} picked_strip;

INLINE void pick_sized(i64 width, char *out, i64 step, const char *in, const i64 *sources, i64 count) {
  _Pragma("GCC unroll 8") for (i64 i = 0; i < count; i++, out += step) move_bytes(out, in + sources[i], width);
}

static void pick_column(i64 width, char *out, i64 step, const char *in, const picked_strip *s) {
  const i64 *sources = s->sources, count = s->count;
  switch (s->has_all_rows ? width : 0) {
    case 0:
      for (i64 i = 0; i < count; i++, out += step) {
        if (sources[i] == NO_ROW) memset(out, 0, (size_t)width);
        if (sources[i] != NO_ROW) move_bytes(out, in + sources[i], width);
      }
      break;
    case 1: pick_sized(1, out, step, in, sources, count); break;
    case 2: pick_sized(2, out, step, in, sources, count); break;
    case 4: pick_sized(4, out, step, in, sources, count); break;
    case 8: pick_sized(8, out, step, in, sources, count); break;
    case 16: pick_sized(16, out, step, in, sources, count); break;
    default: pick_sized(width, out, step, in, sources, count); break;
  }
}

/* ---- straight to the output ---- */

/* Short columns that follow each other in the output are laid end to end. Says how many. */
static i64 repeat_picks(const columns_job *job, picked_strip *s) {
  if (!s->has_all_rows || job->out_step != s->count * s->out_step) return 1;
  const i64 times = lesser(GATHER_ROWS / 4 / s->count, s->columns);
  for (i64 i = s->count; i < times * s->count; i++) s->sources[i] = s->sources[i - s->count] + job->in_step;
  return greater(times, 1);
}

/* Narrower elements take longer to pick than their output takes to fetch. */
static void pick_run(stage *st, i64 width, char *out, const char *in, const picked_strip *s) {
  const i64 bytes = s->count * width;
  if (width < (i64)sizeof(u32) || s->out_step != width || bytes < st->stream_run || bytes > BLOCK_BYTES) {
    return pick_column(width, out, s->out_step, in, s);
  }
  pick_column(width, st->next, width, in, s);
  st->kernels->stream(out, st->next, bytes);
}

/* Takes as many columns off the strip as vectors can permute. */
static void permute_short_columns(const columns_job *job, stage *st, picked_strip *s) {
  const i64 width = job->call->task->width, bytes = s->count * width;
  if (!st->kernels->pick_lines || !s->has_all_rows || s->out_step != width || bytes > STRIP_BYTES) return;
  const bool streams = job->out_step == bytes && s->columns * bytes >= st->stream_run;
  while (s->columns) {
    const i64 taken = divide_up(s->columns, divide_up(s->columns, BLOCK_BYTES / bytes));
    const picked_lines part = {
        streams ? st->next : s->out, s->in, s->sources, width, s->count, taken, job->out_step, job->in_step};
    if (!st->kernels->pick_lines(&part)) return;
    if (streams) st->kernels->stream(s->out, st->next, taken * bytes);
    s->out += taken * job->out_step;
    s->in += taken * job->in_step;
    s->columns -= taken;
  }
}

/* Meanwhile fetches this band's part of the columns that come next, unless `table` is NULL. */
static void pick_into_output(const columns_job *job, stage *st, picked_strip s, bool may_repeat, const char *table,
                             i64 band) {
  if (job->permutes) permute_short_columns(job, st, &s);
  const i64 picks = s.count, times = may_repeat ? repeat_picks(job, &s) : 1;
  const i64 part = table ? divide_up(job->reach, job->bands) : 0;
  const i64 lead = job->bands > 1 ? job->strip : divide_up(PREFETCH_BYTES, job->reach + 1);
  for (i64 column = 0; column < s.columns; column += times) {
    const i64 taken = lesser(times, s.columns - column);
    const char *next = part ? table + (column + lead) * job->in_step + band * part : NULL;
    if (part && magnitude(job->in_step) <= part + CACHE_LINE) {
      prefetch_run(next + lesser((taken - 1) * job->in_step, 0), (taken - 1) * magnitude(job->in_step) + part);
    } else {
      for (i64 k = 0; part && k < taken; k++) prefetch_run(next + k * job->in_step, part);
    }
    s.count = taken * picks;
    pick_run(st, job->call->task->width, s.out + column * job->out_step, s.in + column * job->in_step, &s);
  }
}

/* ---- through a tile ---- */

/* Rows that lie close together come from the same part of each column. So that part is fetched of the next strip, or
   the part after it of the first. */
static void pick_from_columns(const columns_job *job, const picked_strip *s, const block *tile, i64 first_column) {
  i64 low = INT64_MAX, high = 0;
  for (i64 i = 0; s->has_all_rows && i < s->count; i++) {
    low = lesser(low, s->sources[i]);
    high = i ? greater(high, s->sources[i]) : low;
  }
  const i64 width = tile->strides[COLUMN], span = s->has_all_rows ? high - low + width : 0;
  const bool are_close = span && span <= s->count * CACHE_LINE;
  for (i64 column = 0; column < s->columns; column++) {
    const char *in = s->in + column * job->in_step;
    const bool wraps = first_column + column + job->strip >= job->columns;
    const i64 ahead = (job->strip - (wraps ? job->columns : 0)) * job->in_step + (wraps ? BAND_TILES * span : 0);
    if (are_close) prefetch_run(in + low + ahead, span);
    pick_column(width, tile->data + column * width, tile->strides[ROW], in, s);
  }
}

/* Each column fetches its share of the `coming` rows after these. */
static void pick_from_rows(const columns_job *job, const picked_strip *s, const block *tile, i64 coming) {
  const i64 width = tile->strides[COLUMN], reach = (s->columns - 1) * job->in_step,
            each = divide_up(coming, s->columns);
  for (i64 column = 0, next = s->count; column < s->columns; column++) {
    for (const i64 end = lesser(next + each, s->count + coming); s->has_all_rows && next < end; next++)
      prefetch_run(s->in + s->sources[next] + lesser(reach, 0), magnitude(reach) + width);
    pick_column(width, tile->data + column * width, tile->strides[ROW], s->in + column * job->in_step, s);
  }
}

/* Reversed rows are moved whole, and the tile then runs backwards too. */
static void pick_reversed_rows(const picked_strip *s, block *tile, i64 coming) {
  const i64 width = tile->strides[COLUMN], bytes = s->columns * width, count = s->count, *sources = s->sources;
  const char *in = s->in + width - bytes;
  char *out = tile->data;
  for (i64 i = 0; i < count; i++, out += bytes) {
    if (i + ROWS_AHEAD < count + coming) prefetch_run(in + sources[i + ROWS_AHEAD], bytes);
    move_bytes(out, in + sources[i], bytes);
  }
  tile->data += bytes - width;
  tile->strides[COLUMN] = -width;
}

static void pick_through_tiles(const columns_job *job, stage *st, picked_strip s, i64 first_column) {
  const int type = (int)SB_BYTES(job->call->task->width);
  for (i64 left = s.count; left > 0; left -= s.count, s.sources += s.count, s.out += s.count * s.out_step) {
    s.count = lesser(job->tile_picks, left);
    block tile = dense_block(next_buffer(st), type, 1, s.count, s.columns);
    block out = {s.out, type, {1, s.count, s.columns}, {0, s.out_step, job->out_step}};
    if (job->in_step == -tile.strides[COLUMN] && s.has_all_rows && s.columns >= TINY_LINE) {
      pick_reversed_rows(&s, &tile, left - s.count);
    } else if (magnitude(job->in_step) < CACHE_LINE) {
      pick_from_rows(job, &s, &tile, lesser(s.count, left - s.count));
    } else {
      pick_from_columns(job, &s, &tile, first_column);
    }
    store_block(st, &out, &tile);
  }
}

/* ---- the plan ---- */

/* Makes the block's runs as long as its strides allow. */
static void merge_runs(block *b) {
  for (int a = ROW; a >= BATCH; a--) {
    if (b->shape[COLUMN] == 1) b->strides[COLUMN] = b->strides[a];
    if (b->shape[a] > 1 && b->strides[a] != b->shape[COLUMN] * b->strides[COLUMN]) return;
    b->shape[COLUMN] *= b->shape[a];
    b->shape[a] = 1;
  }
}

static bool holds_strips(const columns_job *job) { return job->bands > 1 && job->reach; }

static void gather_strips(void *argument, i64 begin, i64 end) {
  const columns_job *job = argument;
  const gather_task *task = job->call->task;
  stage_memory memory;
  stage st = open_stage(cpu_of(job->call->ctx)->kernels, job->call->stream_run, &memory);
  st.out_ahead = job->strips > 1 ? job->strip * job->out_step : 0;
  i64 sources[GATHER_ROWS], resolved = -1;
  picked_strip s;
  for (i64 item = begin; item < end; item++) {
    const i64 band = item % job->bands, number = item / job->bands / job->strips * job->bands + band;
    const i64 column = item / job->bands % job->strips * job->strip;
    place at;
    find_place(&job->picks, number, &at);
    if (number != resolved) s.has_all_rows = resolve_indices(job->call, &job->picks, &at, sources);
    resolved = number;
    block out = block_at(&job->picks, &at, task->out + column * job->out_step, TYPE_U8, task->loop.strides[GATHER_OUT]);
    merge_runs(&out);
    s = (picked_strip){NULL,
                       task->params + column * job->in_step,
                       sources,
                       out.shape[COLUMN],
                       out.strides[COLUMN],
                       lesser(job->strip, job->columns - column),
                       s.has_all_rows};
    const char *table = s.in + offset_at(&job->picks, &at, task->loop.strides[GATHER_PARAMS]) +
                        lesser((task->rows - 1) * task->row_stride, 0);
    if (holds_strips(job) && item == begin) {
      for (i64 k = 0; k < s.columns; k++) prefetch_run(table + k * job->in_step, job->reach);
    }
    if (holds_strips(job) && item - band + job->bands >= end) table = NULL; /* the next strip is another thread's */
    for (i64 run = 0, runs = out.shape[BATCH] * out.shape[ROW]; run < runs; run++, s.sources += s.count) {
      s.out = out.data + run / out.shape[ROW] * out.strides[BATCH] + run % out.shape[ROW] * out.strides[ROW];
      if (job->tile_picks) {
        pick_through_tiles(job, &st, s, column);
      } else {
        pick_into_output(job, &st, s, runs == 1, table, band);
      }
    }
  }
  close_stage(&st);
}

/* A block has up to `most` picks, and one point of each axis before `first`. Says how many blocks share that point. */
static i64 cut_picks(columns_job *job, int column_axis, int first, i64 most) {
  loop picks = job->call->task->loop;
  picks.shape[column_axis] = 1;
  tiling *t = &job->picks;
  tile_loop(t, &picks, most, NULL);
  for (int a = 0; a < first; a++) t->cuts[a].step = 1;
  count_blocks(t);
  i64 blocks = 1;
  for (int a = first; a < t->rank; a++) blocks *= t->cuts[a].steps;
  return blocks;
}

/* Where each band reads all over its columns, a strip has as many as stay in L2 together. */
static void plan_straight(columns_job *job, int axis, i64 picks, const thresholds *limits) {
  const gather_task *task = job->call->task;
  const i64 reach = (task->rows - 1) * magnitude(task->row_stride) + task->width;
  job->tile_picks = 0;
  job->permutes = reach <= WIDEST_PICKED_LINE && task->width < NARROWEST_UNPERMUTED;
  job->bands = cut_picks(job, axis, axis, limits->offsets / (i64)sizeof(i64));
  const bool has_own_batches = job->bands > 1 && task->loop.strides[GATHER_PARAMS][task->loop.rank - 1];
  job->reach = !has_own_batches && reach <= limits->leaf && reach <= picks * CACHE_LINE ? reach : 0;
  const i64 held = job->bands > 1 && !has_own_batches ? reach : 0, written = lesser(picks, GATHER_ROWS) * task->width;
  const i64 strips = divide_up((i64)job->threads * ITEMS_PER_THREAD, job->picks.count);
  job->strip = lesser(power_that_fits(limits->chunk, greater(held, written)), divide_up(job->columns, strips));
}

static void plan_tiles(columns_job *job, int axis, int first, const thresholds *limits) {
  const i64 width = job->call->task->width, elements = GROUP * limits->strip / width;
  const i64 least_picks = lesser(lesser(greater(TILE_RUN / width, GROUP), TRANSPOSE_SIDE), elements / 2);
  job->strip = divide_up(job->columns, divide_up(job->columns, elements / least_picks));
  job->tile_picks = lesser(elements / job->strip, GATHER_ROWS / BAND_TILES);
  job->bands = 1;
  cut_picks(job, axis, first, magnitude(job->in_step) < CACHE_LINE ? GATHER_ROWS : BAND_TILES * job->tile_picks);
}

bool gather_by_columns(const gather_call *call) {
  const gather_task *task = call->task;
  const loop *l = &task->loop;
  const thresholds *limits = &cpu_of(call->ctx)->thresholds;
  int axis = l->rank - 1;
  i64 picks = 1; /* after that axis */
  for (; axis >= 0 && l->strides[GATHER_POSITION][axis]; axis--) picks *= l->shape[axis];
  if (axis < 0 || !task->params || !task->width || task->width > WIDEST_ENTRY) return false;

  columns_job job; /* mostly the tiling, which would take too long to clear */
  job.call = call;
  job.threads = threads_to_gather(call);
  job.columns = l->shape[axis];
  job.in_step = l->strides[GATHER_PARAMS][axis];
  job.out_step = l->strides[GATHER_OUT][axis];
  const i64 least_points = limits->tile / WIDEST_ENTRY; /* that repay starting on a block */
  i64 points = picks * job.columns;
  if (picks > 1) {
    if (points < least_points) return false;
    if (magnitude(job.in_step) > magnitude(task->row_stride)) {
      plan_straight(&job, axis, picks, limits);
    } else {
      plan_tiles(&job, axis, axis, limits);
    }
  } else {
    if (job.columns >= LONG_COMPACT_ROW && magnitude(job.in_step) <= 2 * task->width) return false;
    int first = axis;
    while (first && (first == axis || points < limits->tile)) points *= l->shape[--first];
    if (points < least_points) return false;
    plan_tiles(&job, axis, first, limits);
  }
  job.strips = divide_up(job.columns, job.strip);
  const i64 items = job.picks.count * job.strips;
  if (job.threads > 1 && holds_strips(&job)) {
    run_in_shares(job.threads, items, divide_up(items, (i64)job.threads * HELD_SHARES), gather_strips, &job);
  } else {
    run_items(job.threads, items, gather_strips, &job);
  }
  return true;
}
