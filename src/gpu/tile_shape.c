#include "gpu/tile_shape.h"

enum {
  WIDEST_SCAN = 4,             /* lines to a thread; more would leave too few rows to a tile */
  WIDEST_REDUCE = 8,           /* the same */
  COSTLY_RUN = 8,              /* of a reduction, which joins each run across the lanes */
  SCRATCH_SHARE = 20,          /* slots stay under 1 / 20 of the input, */
  SCRATCH_ALLOWANCE = 1 << 20, /* plus this */
};

static bool is_columns(const line_side *s, int64_t length) {
  return s->inner && (length == 1 || magnitude(s->inner) < magnitude(s->axis));
}

static bool is_aligned(int64_t bits, int64_t bytes) { return bits % lesser(bytes, VECTOR_BYTES) == 0; }

static bool moves_along(const line_side *s, int size, int run) {
  int64_t start = (intptr_t)s->data + (s->axis < 0 ? size : 0);
  return magnitude(s->axis) == size && is_aligned(start | s->outer | s->inner, (int64_t)run * size);
}

static bool moves_across(const line_side *s, int size, int wide) {
  return s->inner == size && is_aligned((intptr_t)s->data | s->outer | s->axis, (int64_t)wide * size);
}

static bool has_dense_rows(const line_side *s, int size, int64_t width) {
  return (width == 1 || s->inner == size) && magnitude(s->axis) == width * size;
}

int64_t rows_to_cover(const tile_plan *p) {
  return greater(p->arguments.in.length, p->arguments.out.length) + (p->is_skewed ? p->run - 1 : 0);
}

static int64_t rows_of(const tile_plan *p, int threads) { return (int64_t)threads / p->side * p->run * p->runs; }

static bool can_stage(const tile_plan *p, const line_side *s, int size, int lanes) {
  bool narrow = p->numbering == LINES_NARROW;
  if (!narrow && p->side * p->wide > 1) return false;
  if (!has_dense_rows(s, size, narrow ? (int64_t)p->arguments.inner.value : 1)) return false;
  bool one_strip_to_a_warp = p->strips == 1 || 2 * rows_to_cover(p) > rows_of(p, lanes);
  return one_strip_to_a_warp || (p->numbering != LINES_NESTED && !p->arguments.length_limit.at &&
                                 (narrow ? s->outer : s->inner) == s->length * magnitude(s->axis));
}

static int choose_move(const tile_plan *p, const line_side *s, int size, int lanes) {
  if (p->numbering != LINES_NARROW && IS_PACKABLE(size)) {
    if (p->side * p->wide > 1 && moves_across(s, size, p->wide)) return MOVE_ACROSS;
    bool start_moves = p->arguments.reversed && p->arguments.length_limit.at;
    if (!start_moves && moves_along(s, size, p->run)) return s->axis > 0 ? MOVE_FORWARD : MOVE_BACK;
  }
  return can_stage(p, s, size, lanes) ? MOVE_STAGED : MOVE_EACH;
}

int moved_size(const tile_plan *p) {
  return 1 << log_up(greater(BYTES_OF(p->in_type), p->is_scan ? BYTES_OF(p->out_type) : 0));
}

/* Whether the lines that exist are whole groups of this many, whatever a limit leaves. */
static bool comes_in_groups(const line_arguments *a, int64_t group) {
  return a->inner.value % (u64)group == 0 && (!a->lines_limit.at || a->lines_limit.scale % group == 0);
}

/* The most lines that a thread can take as one vector, on each side that is contiguous across the lines. */
static int widest_vector(const tile_plan *p, int wide) {
  const line_arguments *a = &p->arguments;
  int in_size = BYTES_OF(p->in_type), out_size = BYTES_OF(p->out_type);
  bool in_counts = a->in.inner == in_size, out_counts = p->is_scan && a->out.inner == out_size;
  if (!in_counts && !out_counts) return 1;
  while (wide > 1 && (!comes_in_groups(a, wide) || (in_counts && !moves_across(&a->in, in_size, wide)) ||
                      (out_counts && !moves_across(&a->out, out_size, wide)))) {
    wide /= 2;
  }
  return wide;
}

static void shape_columns(tile_plan *p, const gpu_tuning *t, int items, int most_side) {
  const line_arguments *a = &p->arguments;
  int64_t width = (int64_t)a->inner.value;
  int size = moved_size(p);
  int full = (int)lesser(lesser(power_that_fits(VECTOR_BYTES, size), items), p->is_scan ? WIDEST_SCAN : WIDEST_REDUCE);
  p->wide = IS_PACKABLE(BYTES_OF(p->in_type)) ? widest_vector(p, full) : 1;
  bool dense = has_dense_rows(&a->in, BYTES_OF(p->in_type), width) ||
               (p->is_scan && has_dense_rows(&a->out, BYTES_OF(p->out_type), width));
  int64_t most_columns = lesser(p->threads, STRIP_ACCUMULATORS >> log_up(p->accumulator_bytes));
  if (dense && comes_in_groups(a, width) && width <= lesser(most_side, most_columns) &&
      (width * size < t->narrow_bytes || p->wide < full)) {
    p->numbering = LINES_NARROW;
    p->wide = 1;
    p->side = 1 << log_up(width);
    /* Runs start in different banks of shared memory if they are short, or their width is odd. */
    p->run = (int)lesser(items, greater((t->narrow_run << (width & 1)) / size, 1));
  } else {
    int64_t columns = lesser(lesser((p->is_scan ? t->scan_strip : t->reduce_strip) / size, most_columns),
                             (int64_t)1 << log_up(a->lines));
    p->side = (int)greater(lesser(columns / p->wide, most_side), 1);
    p->run = (int)lesser(items / p->wide, t->column_run);
  }
}

static int64_t count_strips(const tile_plan *p) {
  const line_arguments *a = &p->arguments;
  int64_t inner = (int64_t)a->inner.value, columns = (int64_t)p->side * p->wide;
  if (p->numbering == LINES_NARROW) return a->lines / inner;
  if (p->numbering == LINES_CROSSED) return a->lines / inner * divide_up(inner, columns);
  return divide_up(a->lines - p->overlap, columns - p->overlap);
}

void count_tiles(tile_plan *p) {
  line_arguments *a = &p->arguments;
  int span_log = log_up(rows_to_cover(p));
  int64_t rows = rows_of(p, p->threads);
  p->is_short = rows_to_cover(p) <= rows;
  p->strips = count_strips(p);
  p->tiles = p->is_short ? divide_up(p->strips, rows >> span_log) : p->strips * divide_up(rows_to_cover(p), rows);
  a->span_log = p->is_short ? (u32)span_log : 0;
}

static void shape_tile(tile_plan *p, const gpu_tuning *t, int items, int most_side, int most_run) {
  line_arguments *a = &p->arguments;
  int span_log = log_up(rows_to_cover(p));
  p->numbering = a->lines > (i64)a->inner.value ? LINES_NESTED : LINES_FLAT;
  p->side = p->wide = 1;
  p->run = (int)lesser(items,
                       power_that_fits(VECTOR_BYTES, greater(moved_size(p), p->is_costly ? p->accumulator_bytes : 0)));
  if (p->op == OP_LOGSUMEXP && !p->is_scan) p->run = (int)lesser(items, COSTLY_RUN);
  /* Where only the input has columns, lines of a few runs are near enough to each other there. */
  bool is_near =
      p->is_scan && rows_to_cover(p) <= 4 * (int64_t)p->run && has_dense_rows(&a->out, BYTES_OF(p->out_type), 1);
  bool reads_columns = is_columns(&a->in, rows_to_cover(p)) && !is_near;
  if (reads_columns || (p->is_scan && is_columns(&a->out, rows_to_cover(p)))) shape_columns(p, t, items, most_side);
  p->run = (int)lesser(lesser(p->run, most_run), (int64_t)1 << span_log);
  p->runs = items >> log_up((int64_t)p->wide * p->run);
  count_tiles(p);
}

size_t slot_bytes(const tile_plan *plan) {
  return (size_t)(plan->tiles - plan->strips) * (size_t)(plan->side * plan->wide * 2 * plan->accumulator_bytes);
}

bool has_few_slots(const tile_plan *p) {
  const line_arguments *a = &p->arguments;
  return slot_bytes(p) <= (size_t)(a->lines * a->in.length * BYTES_OF(p->in_type)) / SCRATCH_SHARE + SCRATCH_ALLOWANCE;
}

/* A narrower tile is taller, and so has fewer slots for its elements. */
sb_status fit_tile(tile_plan *p, const gpu_queue *queue, int items, int most_run) {
  line_arguments *a = &p->arguments;
  int lanes = queue->device->properties.lanes;
  for (int most_side = lanes;; most_side /= 2) {
    shape_tile(p, &queue->tuning, items, most_side, most_run);
    TRY(check_blocks(p->tiles));
    if (!p->is_scan || p->is_short || most_side == 1 || has_few_slots(p)) break;
  }
  p->in_move = choose_move(p, &a->in, BYTES_OF(p->in_type), lanes);
  p->out_move = choose_move(p, &a->out, BYTES_OF(p->out_type), lanes);
  return SB_OK;
}
