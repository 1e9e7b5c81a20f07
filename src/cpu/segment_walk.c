/* One thread's way through its segments. */
#include "cpu/segments.h"

static side side_from(const side *s, const segment_place *at, i64 row, i64 axis) {
  return (side){block_in(s, at, row, 1).data, s->type, 0, axis, at->columns > 1 ? s->inner : 0};
}

lines lines_of_segment(const segment_job *job, const segment_place *at) {
  side out =
      job->method->scans ? side_from(&job->out, at, at->row, job->out.axis) : side_from(&job->out, at, at->segment, 0);
  return (lines){1, at->rows, at->columns, out, side_from(&job->in, at, at->row, job->in.axis)};
}

block input_rows(const segment_job *job, stage *st, const segment_place *at, i64 row, i64 rows) {
  const segment_task *task = job->task;
  if (!task->positions) return block_in(&job->in, at, row, rows);
  row_list all = {task->positions, task->segments.type, task->rows, task->rows}, list = part_of_list(&all, row, rows);
  return gather_listed(st, &job->in, &list, at->column, at->columns);
}

static void sweep_alone(const segment_job *job, stage *st, const segment_place *at) {
  swept_segment s; /* mostly the tiling, which would take too long to clear */
  job->method->plan(job, at, 0, &s);
  job->method->do_pieces(&s, st, 0, s.pieces);
}

/* Whether all that kernels read beyond a tile is in its own strip, and in the `spare_rows` after it. */
static bool has_slack(const stage *st, const block *tile, i64 spare_rows) {
  i64 row_bytes = tile->shape[COLUMN] * dtype_size(tile->type);
  if (tile->shape[COLUMN] > 1 && (row_bytes & (st->kernels->vector_bytes - 1)) == 0) return true;
  return tile->strides[ROW] == row_bytes && lesser(spare_rows, SEGMENT_SLACK) * row_bytes >= SEGMENT_SLACK;
}

/* Rows from `limit` on may not exist, or another thread may be writing them. */
static void load_window(const segment_job *job, stage *st, const segment_place *at, i64 limit, ragged_tile *window) {
  window->origin = at->row;
  window->columns = at->columns;
  if (at->rows == 0) {
    window->data = next_buffer(st);
    window->pitch = window->ahead = 0;
    return;
  }
  bool is_staged = job->task->positions;
  block source = input_rows(job, st, at, at->row, at->rows), tile = source;
  if (job->reader.mapping) { /* a buffer has the slack */
    window->ahead = load_mapped(st, &job->reader, &job->arithmetic, &tile, job->window_rows * source.strides[ROW]);
    if (!has_slack(st, &tile, SEGMENT_SLACK)) pack_block(st, &tile);
    window->data = tile.data;
    window->pitch = tile.strides[ROW];
    return;
  }
  load_block(st, &tile, &job->arithmetic, false);
  if (!is_staged && tile.data == source.data && !has_slack(st, &tile, limit - at->row - at->rows))
    pack_block(st, &tile);
  window->data = tile.data;
  window->pitch = tile.strides[ROW];
  window->ahead = is_staged ? 0 : plan_prefetch(ROW, job->window_rows, &source, &tile);
}

/* How many of `most` segments end within a window of the first one's begin. */
static i64 count_fitting(const segment_job *job, const i64 *bounds, i64 most) {
  i64 step = job->offsets.per_segment, count = 0;
  while (most > 0) {
    i64 half = (most + 1) / 2;
    count += bounds[(count + half - 1) * step + 1] - bounds[0] <= job->window_rows ? half : 0;
    most -= half;
  }
  return count;
}

void walk_segments(const segment_job *job, stage *st, i64 begin, i64 end, i64 column) {
  i64 bounds[BATCH_OFFSETS + 1], step = job->offsets.per_segment;
  const i64 limit = job->method->scans ? end_of(&job->offsets, end - 1) : job->task->rows;
  segment_place at = {.segment = begin, .column = column, .columns = lesser(job->columns, job->task->width - column)};
  ragged_tile window = {.step = step, .empty = job->empty};
  while (at.segment < end) {
    i64 rest = lesser(job->batch_segments, end - at.segment);
    read_offsets(&job->offsets, bounds, at.segment * step, (rest - 1) * step + 2);
    for (window.bounds = bounds; rest > 0;) {
      window.count = count_fitting(job, window.bounds, lesser(rest, job->window_segments));
      i64 taken = greater(window.count, 1);
      at.row = window.bounds[0];
      at.rows = window.bounds[(taken - 1) * step + 1] - at.row;
      if (window.count) {
        load_window(job, st, &at, limit, &window);
        job->method->do_window(job, st, &at, &window);
      } else {
        sweep_alone(job, st, &at);
      }
      window.bounds += taken * step;
      at.segment += taken;
      rest -= taken;
    }
  }
}
