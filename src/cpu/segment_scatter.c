/* The segmented reduce within a scatter, which reads rows through their positions and joins totals to their targets. */
#include <string.h>

#include "cpu/carries.h"
#include "cpu/segments.h"

static void join_totals(const segment_job *job, stage *st, i64 segment, i64 column, block *totals) {
  const segments *s = &job->task->segments;
  row_list all = {job->task->targets, s->type, s->count, s->count};
  row_list targets = part_of_list(&all, segment, totals->shape[ROW]);
  join_listed(st, &job->arithmetic, &job->out, &targets, column, totals);
}

static void scatter_window(const segment_job *job, stage *st, const segment_place *at, const ragged_tile *tile) {
  alignas(CACHE_LINE) char memory[BLOCK_BYTES + WIDEST_VECTOR];
  block totals = dense_block(memory, job->arithmetic.type, 1, tile->count, at->columns);
  reduce_segments_with(&job->arithmetic, memory, tile);
  join_totals(job, st, at->segment, at->column, &totals);
}

static i64 tile_rows_of(const segment_job *job) { return (i64)1 << (bit_length(job->window_rows) - 1); }

/* The tree of some rows of the input, or of `partials` if given. `total` has room for a vector more. */
static void total_rows(const segment_job *job, stage *st, const side *partials, const segment_place *at, char *total) {
  const arithmetic *a = &job->arithmetic;
  i64 bytes = at->columns * dtype_size(a->type), tile_rows = tile_rows_of(job);
  carries c;
  start_carries(&c, a, bytes, bytes);
  for (i64 done = 0; done < at->rows; done += tile_rows) {
    i64 row = at->row + done, rows = lesser(tile_rows, at->rows - done);
    block tile = partials ? block_in(partials, at, row, rows) : input_rows(job, st, at, row, rows);
    load_block(st, &tile, a, false);
    reduce_with(a, total, &tile, 0);
    push_carry(&c, total);
  }
  total_carries(&c, total);
}

static void plan(const segment_job *job, const segment_place *at, i64 share_rows, swept_segment *s) {
  i64 size = dtype_size(job->arithmetic.type), rows = tile_rows_of(job);
  i64 columns = lesser(job->columns, widest_period(STRIP_BYTES, divide_up(at->rows, rows)) / size);
  while (rows < (share_rows ? lesser(share_rows / 2, at->rows) : at->rows)) rows *= 2;
  s->scatter = (scattered_segment){job, *at, rows, columns, divide_up(at->columns, columns), {NULL}};
  s->pieces = divide_up(at->rows, rows) * s->scatter.strips;
  if (rows < at->rows) s->scratch_bytes = (size_t)(divide_up(at->rows, rows) * at->columns * size);
}

static void give_scratch(swept_segment *s, void *scratch) {
  int type = s->scatter.job->arithmetic.type;
  s->scatter.partials = (side){scratch, type, 0, s->scatter.at.columns * dtype_size(type), dtype_size(type)};
}

static segment_place strip_place(const scattered_segment *s, i64 strip, i64 row, i64 rows) {
  i64 skipped = strip * s->columns;
  return (segment_place){s->at.segment, row, rows, s->at.column + skipped, lesser(s->columns, s->at.columns - skipped)};
}

static void do_pieces(const swept_segment *swept, stage *st, i64 begin, i64 end) {
  const scattered_segment *s = &swept->scatter;
  alignas(CACHE_LINE) char memory[STRIP_BYTES + WIDEST_VECTOR];
  for (i64 item = begin; item < end; item++) {
    i64 down = item / s->strips, skipped = down * s->piece_rows;
    segment_place at =
        strip_place(s, item % s->strips, s->at.row + skipped, lesser(s->piece_rows, s->at.rows - skipped));
    block total = dense_block(memory, s->job->arithmetic.type, 1, 1, at.columns);
    total_rows(s->job, st, NULL, &at, memory);
    if (s->partials.data) {
      memcpy(block_in(&s->partials, &at, down, 1).data, memory, (size_t)total.strides[ROW]);
    } else {
      join_totals(s->job, st, at.segment, at.column, &total);
    }
  }
}

static void finish(const swept_segment *swept) {
  const scattered_segment *s = &swept->scatter;
  stage_memory buffers;
  stage st = open_stage(cpu_of(s->job->ctx)->kernels, NEVER_STREAM, &buffers);
  alignas(CACHE_LINE) char memory[STRIP_BYTES + WIDEST_VECTOR];
  for (i64 strip = 0; strip < s->strips; strip++) {
    segment_place at = strip_place(s, strip, 0, swept->pieces / s->strips);
    block total = dense_block(memory, s->job->arithmetic.type, 1, 1, at.columns);
    total_rows(s->job, &st, &s->partials, &at, memory);
    join_totals(s->job, &st, at.segment, at.column, &total);
  }
}

sb_status scatter_segments(sb_context *ctx, const segment_task *task) {
  static const segment_method method = {false, scatter_window, plan, give_scratch, do_pieces, finish};
  return run_segments(ctx, task, &method);
}
