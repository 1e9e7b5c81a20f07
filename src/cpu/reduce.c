/* Reduce, argmin and argmax. Where threads share a line, the totals of its pieces form a short line of their own, which
   is then reduced in the same way. */
#include "cpu/reduce.h"

#include "cpu/move.h"

enum { MOST_LINES = BLOCK_BYTES / 4 / 2 }; /* in a bundle: its tile has room for a second row of 4-byte elements */

typedef union workspace {
  carries carries;
  struct {
    i64 where[MOST_LINES];
    alignas(CACHE_LINE) char best[MOST_LINES * 4];
  };
} workspace;

/* Finds the best element of each line, and its row. */
static void locate_lines(const sweep *s, stage *st, workspace *w, const block *in) {
  const combiner *with = s->arithmetic.combiner;
  i64 first = 0;
  do {
    block tile;
    i64 ahead = load_tile(s, &s->arithmetic, st, in, first, &tile);
    char *totals = next_buffer(st);
    with->reduce(totals, &tile, ahead);
    with->locate(w->best, w->where, totals, &tile, first);
    first += s->tile_rows;
  } while (first < in->shape[ROW]);
}

INLINE block reduce_lines(const reduce_job *job, stage *st, workspace *w, const block *in) {
  const sweep *s = &job->sweep;
  if (job->locates) locate_lines(s, st, w, in);
  void *results = job->locates ? (void *)w->where : total_lines(s, st, &w->carries, in);
  return dense_block(results, job->locates ? TYPE_I64 : s->arithmetic.type, in->shape[BATCH], 1, in->shape[COLUMN]);
}

static void keep_piece(const reduce_job *job, const workspace *w, const block *results, i64 number, i64 first) {
  const sweep *s = &job->sweep;
  i64 columns = results->shape[COLUMN];
  char *totals = job->totals + number * row_bytes_of(s, s->columns);
  memcpy(totals, job->locates ? w->best : results->data, (size_t)row_bytes_of(s, columns));
  for (i64 i = 0; job->locates && i < columns; i++) job->positions[number * s->columns + i] = first + w->where[i];
}

static void store_results(const reduce_job *job, stage *st, workspace *w, piece *p, block *results) {
  for (i64 i = 0; job->locates && job->origin && i < elements_in(results); i++) w->where[i] += job->origin;
  p->out.shape[ROW] = 1;
  store_block(st, &p->out, results);
}

__attribute__((noinline)) void reduce_pieces(const reduce_job *job, stage *st, i64 begin, i64 end) {
  workspace w;
  for (i64 number = begin; number < end; number++) {
    piece p;
    find_piece(&job->sweep, number, &p);
    block results = reduce_lines(job, st, &w, &p.in);
    if (job->totals) {
      keep_piece(job, &w, &results, number, p.first);
    } else {
      store_results(job, st, &w, &p, &results);
    }
  }
}

/* Each bundle has many tiles, whose results are gathered so that they can be transposed in squares. */
__attribute__((noinline)) static void reduce_crossed(const reduce_job *job, stage *st, i64 begin, i64 end) {
  const sweep *s = &job->sweep;
  workspace w;
  alignas(CACHE_LINE) char gathered[BLOCK_BYTES];
  st->out_ahead = to_next_block(&s->pieces, s->out_strides);
  for (i64 number = begin; number < end; number++) {
    piece p;
    find_piece(s, number, &p);
    p.out.shape[ROW] = 1;
    block all = dense_like(gathered, s->lines->out.type, &p.out), in = p.in;
    for (i64 done = 0; done < p.in.shape[BATCH]; done += job->tile_batches) {
      in.data = p.in.data + done * in.strides[BATCH];
      in.shape[BATCH] = lesser(job->tile_batches, p.in.shape[BATCH] - done);
      block results = reduce_lines(job, st, &w, &in);
      convert_block(st, &results, all.type);
      move_bytes(gathered + done * all.strides[BATCH], results.data, in.shape[BATCH] * all.strides[BATCH]);
    }
    store_block(st, &p.out, &all);
  }
}

/* Neither this nor finish_reduce is inlined, so that only one's buffers are on the stack at a time. */
__attribute__((noinline)) static void reduce_share(void *argument, i64 begin, i64 end) {
  const reduce_job *job = argument;
  stage_memory memory;
  stage st = open_stage(job->sweep.kernels, job->sweep.stream_run, &memory);
  (job->tile_batches ? reduce_crossed : reduce_pieces)(job, &st, begin, end);
  close_stage(&st);
}

__attribute__((noinline)) void finish_reduce(const reduce_job *job) {
  const sweep *s = &job->sweep;
  i64 pitch = row_bytes_of(s, s->columns);
  workspace w;
  stage_memory memory;
  stage st = open_stage(s->kernels, NEVER_STREAM, &memory);
  for (i64 bundle = 0; bundle < s->bundles; bundle++) {
    piece p;
    find_piece(s, bundle, &p);
    i64 columns = p.in.shape[COLUMN];
    block totals =
        dense_block(job->totals + bundle * pitch, s->arithmetic.type, 1, s->pieces.cuts[ALONG].steps, columns);
    totals.strides[ROW] = s->bundles * pitch;
    block results = reduce_lines(job, &st, &w, &totals);
    for (i64 i = 0; job->locates && i < columns; i++) {
      w.where[i] = job->positions[(w.where[i] * s->bundles + bundle) * s->columns + i];
    }
    store_results(job, &st, &w, &p, &results);
  }
}

void plan_reduce(const sb_context *ctx, const reduce_task *task, reduce_job *job) {
  job->locates = is_locating(task->op);
  job->origin = 0;
  job->totals = NULL;
  job->tile_batches = 0;
  plan_sweep(ctx, &task->lines, task->op, 1, 0, &job->sweep);
}

static size_t kept_elements(const sweep *s) { return (size_t)(s->pieces.count * s->columns); }

static size_t position_bytes(const reduce_job *job) {
  return job->locates ? kept_elements(&job->sweep) * sizeof(i64) : 0;
}

size_t share_reduce(reduce_job *job, i64 rows) {
  sweep *s = &job->sweep;
  cut_bundles(s, rows);
  return position_bytes(job) + kept_elements(s) * dtype_size(s->arithmetic.type);
}

void give_reduce_scratch(reduce_job *job, void *scratch) {
  job->positions = scratch;
  job->totals = (char *)scratch + position_bytes(job);
}

/* Whether the short rows of neighbouring bundles share their cache lines. */
static bool are_bundles_interleaved(const sweep *s) {
  const int batch = s->pieces.axes[BATCH];
  const i64 apart = magnitude(s->in_strides[batch]);
  return s->pieces.cuts[batch].steps > 1 && apart && apart < lesser(magnitude(s->in_strides[ALONG]), CROSSED_RUN);
}

/* The longest pieces that still give every thread its shares, and stay in L2 if the next bundle needs them. */
static i64 piece_rows(const sb_context *ctx, const sweep *s) {
  i64 length = s->lines->length, shares = (i64)s->threads * SHARES_PER_THREAD;
  if (are_bundles_interleaved(s)) return chunk_rows(ctx, s);
  if (s->threads == 1 || 2 * s->bundles > shares) return length;
  i64 rows = chunk_rows(ctx, s);
  while (divide_up(length, rows) * s->bundles > shares) rows *= 2;
  return rows;
}

static void widen_bundles(const sb_context *ctx, reduce_job *job) {
  sweep *s = &job->sweep;
  i64 *batches = &s->pieces.cuts[s->pieces.axes[BATCH]].step;
  job->tile_batches = *batches;
  *batches = greater(*batches, GROUP * cpu_of(ctx)->thresholds.strip / (s->columns * dtype_size(s->lines->out.type)));
  count_blocks(&s->pieces);
  s->bundles = s->pieces.count;
}

static sb_status reduce_by_sweep(sb_context *ctx, const reduce_task *task) {
  reduce_job job; /* mostly the tiling, which would take too long to clear */
  const sweep *s = &job.sweep;
  plan_reduce(ctx, task, &job);
  i64 rows = piece_rows(ctx, s);
  if (rows >= task->lines.length) {
    if (has_crossed_totals(s)) widen_bundles(ctx, &job);
    if (!ctx->dry) run_items(s->threads, s->bundles, reduce_share, &job);
    return SB_OK;
  }
  void *scratch = NULL;
  TRY(take_scratch(ctx, share_reduce(&job, rows), &scratch));
  if (ctx->dry) return SB_OK;
  give_reduce_scratch(&job, scratch);
  run_items(s->threads, s->pieces.count, reduce_share, &job);
  finish_reduce(&job);
  return SB_OK;
}

sb_status cpu_reduce(sb_context *ctx, const reduce_task *task) {
  const lines *l = &task->lines;
  const combiner *small = kernels_for_small_line(ctx, l, task->op);
  if (!small) return reduce_by_sweep(ctx, task);
  if (ctx->dry) return SB_OK;
  alignas(CACHE_LINE) char total[WIDEST_VECTOR];
  block tile = line_as_tile(l);
  small->reduce(total, &tile, 0);
  small->join(l->out.data, total, l->in.axis, &(left_subtrees)NO_SUBTREES);
  return SB_OK;
}
