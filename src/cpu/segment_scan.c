/* Segmented scan. A reverse one is the forward scan of flipped rows, by mirrored offsets. */
#include "cpu/move.h"
#include "cpu/segments.h"

static bool has_gaps(const ragged_tile *tile) {
  i64 gaps = 0;
  for (i64 s = 1; tile->step == 2 && s < tile->count; s++) gaps |= tile->bounds[2 * s] ^ tile->bounds[2 * s - 1];
  return gaps != 0;
}

static void flip_rows(block *b) {
  b->data += (b->shape[ROW] - 1) * b->strides[ROW];
  b->strides[ROW] = -b->strides[ROW];
}

/* Stores each segment by itself, since the rows between them are left alone. */
static void store_segments(stage *st, block *out, block *results, const ragged_tile *tile) {
  convert_block(st, results, out->type);
  bool flips = out->strides[ROW] < 0;
  if (flips) {
    flip_rows(out);
    flip_rows(results);
    pack_block(st, results);
  }
  bool dense = is_dense(out);
  for (i64 s = 0; s < tile->count; s++) {
    i64 first = tile->bounds[2 * s] - tile->origin, rows = tile->bounds[2 * s + 1] - tile->bounds[2 * s];
    if (rows == 0) continue;
    if (flips) first = out->shape[ROW] - first - rows;
    block to = rows_of(out, first, rows), from = rows_of(results, first, rows);
    if (dense) {
      move_bytes(to.data, from.data, rows * from.strides[ROW]);
    } else {
      move_block(&to, &from);
    }
  }
}

static void scan_window(const segment_job *job, stage *st, const segment_place *at, const ragged_tile *tile) {
  if (at->rows == 0) return;
  block out = block_in(&job->out, at, at->row, at->rows);
  block results = dense_like(next_buffer(st), job->arithmetic.type, &out);
  scan_segments_with(&job->arithmetic, results.data, tile, job->task->exclusive);
  if (has_gaps(tile)) {
    store_segments(st, &out, &results, tile);
  } else {
    st->out_ahead = at->rows * out.strides[ROW];
    store_block(st, &out, &results);
  }
}

static void plan(const segment_job *job, const segment_place *at, i64 share_rows, swept_segment *s) {
  s->scan.task = (scan_task){lines_of_segment(job, at), job->task->op, job->task->exclusive, at->rows};
  plan_scan(job->ctx, &s->scan.task, &s->scan.job);
  const sweep *swept = &s->scan.job.sweep;
  if (share_rows && at->rows > chunk_rows(job->ctx, swept)) s->scratch_bytes = share_scan(job->ctx, &s->scan.job);
  s->pieces = swept->pieces.count;
}

static void give_scratch(swept_segment *s, void *scratch) { give_scan_scratch(&s->scan.job, scratch); }

static void do_pieces(const swept_segment *s, stage *st, i64 begin, i64 end) {
  scan_pieces(&s->scan.job, st, begin, end);
}

sb_status cpu_segment_scan(sb_context *ctx, const segment_task *task) {
  static const segment_method method = {true, scan_window, plan, give_scratch, do_pieces, NULL};
  return run_segments(ctx, task, &method);
}
