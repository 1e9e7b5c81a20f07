/* Segmented reduce, argmin and argmax. */
#include "cpu/segments.h"

/* Not inlined, so that only argmin and argmax pay for this buffer. */
__attribute__((noinline)) static void locate_window(const segment_job *job, stage *st, block *out, const char *totals,
                                                    const ragged_tile *tile) {
  i64 where[BLOCK_BYTES / sizeof(i64)];
  job->arithmetic.combiner->locate_segments(where, totals, tile);
  block positions = dense_like(where, TYPE_I64, out);
  store_block(st, out, &positions);
}

static void reduce_window(const segment_job *job, stage *st, const segment_place *at, const ragged_tile *tile) {
  block out = block_in(&job->out, at, at->segment, tile->count);
  block totals = dense_like(next_buffer(st), job->arithmetic.type, &out);
  reduce_segments_with(&job->arithmetic, totals.data, tile);
  st->out_ahead = tile->count * out.strides[ROW];
  if (is_locating(job->task->op)) {
    locate_window(job, st, &out, totals.data, tile);
  } else {
    store_block(st, &out, &totals);
  }
}

static void plan(const segment_job *job, const segment_place *at, i64 share_rows, swept_segment *s) {
  s->reduce.task = (reduce_task){lines_of_segment(job, at), job->task->op};
  plan_reduce(job->ctx, &s->reduce.task, &s->reduce.job);
  s->reduce.job.origin = at->row;
  if (share_rows) {
    i64 rows = chunk_rows(job->ctx, &s->reduce.job.sweep);
    while (rows <= share_rows / 2) rows *= 2;
    if (rows < at->rows) s->scratch_bytes = share_reduce(&s->reduce.job, rows);
  }
  s->pieces = s->reduce.job.sweep.pieces.count;
}

static void give_scratch(swept_segment *s, void *scratch) { give_reduce_scratch(&s->reduce.job, scratch); }

static void do_pieces(const swept_segment *s, stage *st, i64 begin, i64 end) {
  reduce_pieces(&s->reduce.job, st, begin, end);
}

static void finish(const swept_segment *s) { finish_reduce(&s->reduce.job); }

sb_status cpu_segment_reduce(sb_context *ctx, const segment_task *task) {
  static const segment_method method = {false, reduce_window, plan, give_scratch, do_pieces, finish};
  return run_segments(ctx, task, &method);
}
