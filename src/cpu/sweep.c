#include "cpu/sweep.h"

#include "cpu/move.h"

enum { INPUT_PER_TOTAL = 32 /* keeps the pieces' totals near 3% of the input */ };

/* Whether a side's elements lie closer from line to line, on `axis`, than along a line. */
static bool closer_across(const lines *l, const i64 *strides, int axis) {
  return strides[axis] != 0 && (l->length == 1 || magnitude(strides[axis]) < magnitude(strides[ALONG]));
}

/* Below this many elements for each index of `outer`, those are laid side by side. */
static i64 tiny_batch(const sweep *s, i64 out_length, bool is_carried) {
  const lines *l = s->lines;
  const i64 size = dtype_size(l->in.type);
  if (is_carried) return TINY_CARRIED_LINE;
  if (l->inner > 1 && 2 * l->inner * size >= CACHE_LINE) return 0;
  const bool stays_narrow = is_narrow(&s->arithmetic) || s->widening.combiner;
  const bool are_adjacent = greater(magnitude(l->in.inner), magnitude(l->out.inner)) == size;
  if (stays_narrow && s->kernels->turn_strip && l->outer >= TRANSPOSE_SIDE) {
    if (l->inner == 1) return TINY_THIN_BATCH / 2;
    if (are_adjacent && is_thin(l->inner, s->kernels->vector_bytes)) return TINY_THIN_BATCH;
  }
  if ((stays_narrow && are_adjacent) || (out_length == 1 && size <= 4 && l->inner <= 2)) return TINY_REDUCED_LINE;
  return l->inner == 1 && size <= 2 && dtype_size(l->out.type) <= 2 ? TINY_NARROW_LINE : TINY_LINE;
}

/* Whether a reduction's kernel takes many short lines at once; see kernels/reduce.h. */
static bool merges_lines(const sweep *s, int op, i64 out_length) {
  const lines *l = s->lines;
  if (out_length > 1 || op <= 0 || l->inner > 1 || is_narrow(&s->arithmetic)) return false;
  if (is_power_of_two(l->length) && l->in.outer == l->length * l->in.axis) return true;
  return op == OP_SUM && l->in.axis == dtype_size(l->in.type) &&
         l->length * dtype_size(s->arithmetic.type) <= (i64)4 * WIDEST_VECTOR &&
         sums_short_lines(s->kernels, l->length, s->arithmetic.type);
}

static bool has_tiny_batches(const sweep *s, int op, i64 out_length, bool is_carried) {
  const lines *l = s->lines;
  return l->outer >= TINY_RUN && l->length * l->inner < tiny_batch(s, out_length, is_carried) &&
         !merges_lines(s, op, out_length);
}

/* The axis whose lines lie side by side in a tile, a lane each. With none, vectors go along the lines. */
static int choose_column_axis(const sweep *s, int op, i64 out_length, bool is_carried) {
  const lines *l = s->lines;
  if (l->outer * l->inner == 1) return NO_AXIS;
  if (has_tiny_batches(s, op, out_length, is_carried)) return OUTER;
  for (int axis = INNER; axis >= OUTER; axis--) {
    if (closer_across(l, s->in_strides, axis) || closer_across(l, s->out_strides, axis)) return axis;
  }
  return NO_AXIS;
}

static bool closer_along(const i64 *strides, int axis) {
  return strides[ALONG] != 0 && magnitude(strides[ALONG]) < magnitude(strides[axis]);
}

i64 even_strip(i64 across, i64 most, i64 size) {
  if (across <= most) return across;
  i64 line = CACHE_LINE / lesser(size, 4), even = divide_up(across, divide_up(across, most));
  return lesser(most, divide_up(even, line) * line);
}

static i64 choose_columns(const sweep *s, int axis, i64 strip, bool is_carried) {
  i64 length = s->lines->length, most = strip;
  if (has_crossed_totals(s)) {
    most = lesser(strip, CROSSED_TOTALS);
  } else if (length < GROUP) {
    if (!is_carried) most = GROUP * strip / (length + 1) & -lesser(strip, CACHE_LINE / 4);
  } else if (closer_along(s->out_strides, axis)) {
    most = lesser(strip, TRANSPOSE_SIDE);
  } else if (closer_along(s->in_strides, axis)) {
    most = lesser(strip, s->out_strides[ALONG] ? TRANSPOSED_STRIP : TRANSPOSE_SIDE);
  }
  return even_strip(s->pieces.cuts[axis].length, most, dtype_size(s->arithmetic.type));
}

/* A tile takes all of each batch, so that it is one run, and as many batches as fill whole vectors. Says whether that
   fits. */
static bool take_whole_batches(sweep *s, i64 out_length, i64 strip, i64 tile) {
  const lines *l = s->lines;
  const i64 batch = greater(l->length, out_length) * l->inner, lanes = CACHE_LINE / lesser(dtype_size(l->in.type), 4);
  if (batch > TINY_THIN_BATCH || (l->length < GROUP && l->inner == 1) || has_crossed_totals(s)) return false;
  if (batch >= TINY_REDUCED_LINE && magnitude(l->in.outer) < magnitude(l->in.axis)) return false;
  const bool may_double =
      is_narrow(&s->arithmetic) || (s->widening.combiner && l->out.type == l->in.type && l->length > 1);
  const i64 fitting = tile / batch,
            most = fitting >= lanes ? fitting & -lanes : lesser(lanes, (tile << may_double) / batch);
  if (most < 2) return false;
  s->columns = s->pieces.cuts[OUTER].step = lesser(lesser(most, strip), l->outer);
  s->pieces.cuts[INNER].step = l->inner;
  s->tile_rows = greater((i64)1 << log_up(l->length), GROUP);
  return true;
}

static void choose_bundles(const thresholds *limits, i64 out_length, int carry_count, int column, sweep *s) {
  const lines *l = s->lines;
  tiling *t = &s->pieces;
  t->rank = SWEEP_RANK;
  t->cuts[ALONG].length = t->cuts[ALONG].step = l->length;
  t->cuts[OUTER].length = l->outer;
  t->cuts[INNER].length = l->inner;
  t->cuts[OUTER].step = t->cuts[INNER].step = 1;

  int size_bits = tile_size_bits(l->in.type, &s->arithmetic);
  int batch = column != NO_AXIS ? OUTER + INNER - column : l->inner > 1 ? INNER : OUTER;
  t->axes[BATCH] = batch;
  t->axes[ROW] = ALONG;
  t->axes[COLUMN] = column;

  const bool stays_half = s->widening.combiner && (out_length < l->length || l->out.type == l->in.type);
  i64 tile = limits->tile >> (size_bits - stays_half);
  s->widest_period = widest_period(limits->strip >> narrowing_of(&s->arithmetic),
                                   (i64)((u64)divide_up(l->length, GROUP) << carry_count));
  const i64 strip = s->widest_period >> size_bits;
  if (column != OUTER || carry_count || !take_whole_batches(s, out_length, strip, tile)) {
    s->columns = 1;
    if (column != NO_AXIS) s->columns = t->cuts[column].step = choose_columns(s, column, strip, carry_count);
    bool reads_down = s->columns > TRANSPOSE_SIDE && out_length > 1 && closer_along(s->in_strides, column);
    s->tile_rows =
        greater(power_that_fits(reads_down ? 2 * tile >> narrowing_of(&s->arithmetic) : tile, s->columns), GROUP);
    if (l->length <= s->tile_rows && !carry_count)
      t->cuts[batch].step = power_that_fits(tile, greater(l->length, out_length) * s->columns);
  }
  count_blocks(t);
  s->bundles = t->count;
}

/* Sets the arithmetic, and returns the column axis. */
static int choose_lanes(sweep *s, int op, i64 out_length, bool is_carried) {
  const lines *l = s->lines;
  s->arithmetic = narrow_arithmetic(s->kernels, op, l->out.type);
  s->widening.combiner = NULL;
  if (s->arithmetic.combiner && same_bits(l->in.type, l->out.type) && !s->reader.mapping && !is_carried) {
    int column = choose_column_axis(s, op, out_length, false);
    i64 columns = column == INNER ? l->inner : column == OUTER ? l->outer : 1;
    if (!is_thin(columns, s->kernels->vector_bytes) || l->length * columns >= TINY_THIN_BATCH) return column;
  }
  s->arithmetic = arithmetic_between(s->kernels, op, l->out.type, l->in.type);
  s->widening = widening_arithmetic(s->kernels, &s->arithmetic, l->in.type);
  return choose_column_axis(s, op, out_length, is_carried);
}

static void list_strides(const side *from, i64 *strides) {
  strides[ALONG] = from->axis;
  strides[OUTER] = from->outer;
  strides[INNER] = from->inner;
}

void plan_sweep(const sb_context *ctx, const lines *l, int op, i64 out_length, int carry_count, sweep *s) {
  const cpu_device *cpu = cpu_of(ctx);
  s->lines = l;
  s->kernels = cpu->kernels;
  s->reader = reader_for(ctx, cpu->kernels, l->in.data, op >= FIRST_DEFINED);
  list_strides(&l->in, s->in_strides);
  list_strides(&l->out, s->out_strides);
  choose_bundles(&cpu->thresholds, out_length, carry_count, choose_lanes(s, op, out_length, carry_count), s);

  double line_bytes = (double)l->length * dtype_size(l->in.type) + (double)out_length * dtype_size(l->out.type);
  double traffic = (double)(l->outer * l->inner) * line_bytes;
  s->threads = threads_for(ctx, traffic);
  s->stream_run = stream_run_for(ctx, traffic, l->out.data == l->in.data);
}

i64 least_chunk_rows(const sb_context *ctx, i64 columns, i64 in_size, i64 total_size) {
  i64 rows = power_that_fits(cpu_of(ctx)->thresholds.chunk, columns * in_size);
  return greater(rows, INPUT_PER_TOTAL * total_size / in_size);
}

i64 chunk_rows(const sb_context *ctx, const sweep *s) {
  i64 rows = least_chunk_rows(ctx, s->columns, dtype_size(s->lines->in.type), dtype_size(s->arithmetic.type));
  return greater(rows, s->tile_rows);
}

/* Prefetching is left to the kernel where it can be, since there it overlaps with arithmetic. */
i64 plan_prefetch(int axis, i64 distance, const block *source, const block *tile) {
  i64 ahead = distance * source->strides[axis], pitch = source->strides[ROW];
  if (tile->data != source->data) {
    i64 spare = elements_in(tile) * dtype_size(tile->type) - span_of(source); /* which reaches further ahead */
    if (spare >= 0 || !is_scattered(source)) /* fetched, or most of it, as the kernel reads the copy */
      return (intptr_t)lowest_in(source) - (intptr_t)tile->data + ahead - (ahead < 0 ? greater(spare, 0) : 0);
    prefetch_block(source, ahead);
    return 0;
  }
  i64 row_bytes = source->shape[COLUMN] * dtype_size(source->type);
  if (magnitude(pitch) != row_bytes && row_bytes >= CACHE_LINE && axis == ROW) {
    for (i64 row = 0; row < source->shape[ROW]; row++) /* a kernel misses this line if the row is not aligned */
      prefetch(source->data + row * pitch + ahead + row_bytes - 1);
  }
  return ahead;
}

/* Like load_tile(), but the tile need only have the same totals. */
INLINE i64 load_for_totals(const sweep *s, const arithmetic *a, stage *st, const block *in, i64 first, block *tile) {
  if (is_mapped(&s->reader, in->data)) {
    *tile = rows_of(in, first, lesser(s->tile_rows, in->shape[ROW] - first));
    if (load_products(st, &s->reader, &s->arithmetic, tile, to_next_tile(s, tile))) return 0;
  }
  return load_tile(s, a, st, in, first, tile);
}

/* A whole subtree is its own mirror image, and the combiners' operators commute. So it can be read forward. */
static block face_forward(const sweep *s, block b) {
  const bool runs_backward = b.strides[ROW] < 0 && (b.shape[COLUMN] == 1 || b.strides[COLUMN] > 0);
  if (!runs_backward || !s->arithmetic.combiner || !is_power_of_two(b.shape[ROW])) return b;
  b.data += (b.shape[ROW] - 1) * b.strides[ROW];
  b.strides[ROW] = -b.strides[ROW];
  return b;
}

/* For a batch whose lines are runs, each of which fits in a tile. Each is totalled where it lies. */
static char *total_runs(const sweep *s, const arithmetic *a, stage *st, carries *c, const block *in) {
  alignas(CACHE_LINE) char totals[STRIP_BYTES + WIDEST_VECTOR];
  const i64 rows = in->shape[ROW], columns = in->shape[COLUMN], step = in->strides[COLUMN];
  const i64 most = (TILE_BYTES >> tile_size_bits(in->type, &s->arithmetic)) / rows;
  for (i64 first = 0; first < columns; first += most) {
    const block source = {
        in->data + first * step, in->type, {lesser(most, columns - first), rows, 1}, {step, in->strides[ROW]}};
    block tile = source;
    load_block(st, &tile, a, false);
    prefetch_block(&source, most * step);
    reduce_with(a, totals + row_bytes_of(s, first), &tile, 0);
  }
  char *out = next_buffer(st);
  join_carries(c, out, totals, c->row_bytes);
  return out;
}

static bool has_long_runs(const sweep *s, const block *in) {
  const i64 rows = in->shape[ROW];
  if (in->shape[BATCH] > 1 || in->shape[COLUMN] == 1 || in->strides[ROW] != dtype_size(in->type)) return false;
  return s->arithmetic.combiner && !is_mapped(&s->reader, in->data) && rows > s->tile_rows &&
         rows << tile_size_bits(in->type, &s->arithmetic) <= TILE_BYTES &&
         row_bytes_of(s, in->shape[COLUMN]) <= STRIP_BYTES;
}

char *total_lines(const sweep *s, stage *st, carries *c, const block *lines_in) {
  const block forward = face_forward(s, *lines_in), *in = &forward;
  i64 row_bytes = row_bytes_of(s, in->shape[COLUMN]);
  const arithmetic *a = s->widening.combiner && in->type == s->widening.type ? &s->widening : &s->arithmetic;
  start_carries(c, &s->arithmetic, row_bytes, row_bytes);
  if (has_long_runs(s, in)) return total_runs(s, a, st, c, in);
  for (i64 first = 0;; first += s->tile_rows) {
    block tile;
    i64 ahead = load_for_totals(s, a, st, in, first, &tile);
    char *totals = next_buffer(st);
    reduce_with(a, totals, &tile, ahead);
    if (in->shape[ROW] - first <= s->tile_rows) {
      join_carries(c, totals, totals, in->shape[BATCH] * row_bytes);
      return totals;
    }
    push_carry(c, totals);
  }
}
