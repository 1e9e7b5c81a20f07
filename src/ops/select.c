#include "core/overlap.h"
#include "ops/arguments.h"
#include "ops/copy.h"
#include "ops/gather.h"
#include "ops/input.h"
#include "ops/pack.h"
#include "ops/steps.h"
#include "ops/types.h"

enum { NARROWEST_PLACED = 12 }; /* narrower entries are packed sooner than their places are worked out */
enum { SHORTEST_MAPPED = 64 };  /* bytes of a row */

/* Where more rows of the mask lie interleaved, entries of a few narrow elements are best transposed all at once. */
enum { MOST_INTERLEAVED = 8 };

typedef struct selection {
  view out, in, mask;
} selection;

static sb_status check_shapes(const selection *s) {
  int leading = s->mask.rank;
  if (leading > s->in.rank || !has_shape(&s->mask, s->in.shape, leading)) {
    return FAIL(SB_ERROR_ARGUMENT, "mask has shape %s, but must have that of the first axes of in, %s",
                shape_text(&s->mask).text, shape_text(&s->in).text);
  }
  if (has_rows_of(&s->out, &s->in, leading)) return SB_OK;
  return FAIL(
      SB_ERROR_ARGUMENT,
      "out has shape %s, but in %s and mask %s give entries of shape %s, so it must have one axis of any length "
      "and then those",
      shape_text(&s->out).text, shape_text(&s->in).text, shape_text(&s->mask).text,
      tuple_text(leading ? s->in.shape + leading : s->in.shape, s->in.rank - leading).text);
}

static sb_status check_selection(sb_context *ctx, selection *s, const sb_tensor *out, int64_t *count,
                                 const sb_tensor *in, const sb_tensor *mask) {
  view counted;
  TRY(check_limited_output("out", out, &s->out));
  TRY(check_scalar_output("count", count, &counted));
  TRY(check_fused_input(ctx, "in", in, &s->in));
  TRY(check_fused_input(ctx, "mask", mask, &s->mask));
  TRY(check_same_type(&s->out, &s->in));
  TRY(check_number(&s->mask));
  TRY(check_shapes(s));
  return check_all_disjoint((const view *[]){&s->out, &counted, &s->in, &s->mask}, 2, 4);
}

static sb_status plan_flags(sb_context *ctx, view *flags, select_task *task) {
  settle_length(ctx, flags);
  task->flags_limit = limit_of(flags, flags->count);
  return fold_to_strand(ctx, flags, &task->flags);
}

/* For a task that has no entry to write. */
static sb_status only_count(sb_context *ctx, select_task *task) {
  task->partition = false;
  task->out.type = SB_I64;
  return task->count ? ctx->backend->select(ctx, task) : SB_OK;
}

/* Whether the axes from `first` on are adjacent bytes in row-major order. */
static bool has_dense_entries(const view *v, int first) {
  int64_t step = dtype_size(v->type);
  for (int a = v->rank - 1; a >= first; step *= v->shape[a--]) {
    if (v->shape[a] > 1 && v->strides[a] != step) return false;
  }
  return true;
}

/* The number of flags that a limit leaves, on the device: its length, or a multiple that has to be counted. */
static sb_status count_flags(sb_context *ctx, const select_task *limited_task, const int64_t **number) {
  *number = limited_task->flags_limit.at;
  if (!*number || limited_task->flags_limit.scale == 1) return SB_OK;
  view truth;
  TRY(make_scratch(ctx, SB_BOOL, NULL, 0, &truth));
  TRY(fill_view(ctx, &truth, &(bool){true}));
  select_task task = {.flags = {truth.data, SB_BOOL, limited_task->flags.length, 0},
                      .flags_limit = limited_task->flags_limit};
  TRY(make_count(ctx, &task.count));
  *number = task.count;
  return only_count(ctx, &task);
}

/* Where the entries lie: each is a row of a table, whose rows are `step` bytes apart and need not all be entries. */
typedef struct entry_table {
  char *data;
  int64_t rows, step;
  formula placing; /* from positions to rows; its column_count is 0 where they are the same */
} entry_table;

/* Says whether `axes` are at most so many loops in `v`, and if so lists those, as the last of `most`. */
static bool list_loops(const view *v, axis_set axes, int most, int64_t *shape, int64_t *strides) {
  folding f;
  order_axes(&f, v->shape, axes, NULL);
  admit(&f, v->strides);
  const int missing = most - (int)greater(count_loops(&f), 1);
  if (missing < 0) return false;
  folded_shape(&f, shape + missing);
  folded_strides(&f, v->strides, strides + missing);
  return true;
}

/* Says whether the mask's axes are two loops in `in`, and if so finds their table. */
static bool find_two_loops(const selection *s, entry_table *t) {
  int64_t shape[2] = {0}, strides[2] = {0};
  if (!list_loops(&s->in, all_axes(s->mask.rank), 2, shape, strides) || !shape[0]) return false;
  *t = (entry_table){s->in.data, 1, common_divisor(magnitude(strides[0]), magnitude(strides[1]))};
  t->placing.column_count = shape[1];
  for (int i = 0; i < 2 && t->step; i++) {
    t->placing.steps[i] = strides[i] / t->step;
    int64_t reach = (shape[i] - 1) * t->placing.steps[i];
    t->rows += magnitude(reach);
    if (reach < 0) t->placing.first_row -= reach;
  }
  t->data -= t->placing.first_row * t->step;
  return true;
}

/* For entries that are wide, strided or unevenly spaced: selects their positions, and gathers from those. */
static sb_status select_by_gather(sb_context *ctx, selection *s, select_task *task, entry_table *table) {
  int64_t shape[MAX_RANK], entries = task->flags.length, most = lesser(entries, s->out.shape[0]);
  view positions,
      rows = {.data = table->data, .type = s->in.type, .rank = s->out.rank, .shape = shape, .count = s->in.count};
  for (int a = 0; a < rows.rank; a++) {
    shape[a] = a ? s->out.shape[a] : table->rows;
    rows.strides[a] = a ? s->in.strides[s->mask.rank + a - 1] : table->step;
  }
  cut_axis(&s->out, 0, most);
  TRY(make_scratch(ctx, index_type_for(greater(entries, table->rows) - 1), &most, 1, &positions));
  if (task->partition) {
    TRY(count_flags(ctx, task, &positions.length));
  } else {
    if (!task->count) TRY(make_count(ctx, &task->count));
    positions.length = ctx->dry && runs_on_host(ctx) ? NULL : task->count; /* the CPU would read a stale count */
  }
  task->out = (strand){positions.data, positions.type, most, dtype_size(positions.type)};
  task->rank = 1;
  task->shape = &task->flags.length;
  TRY(ctx->backend->select(ctx, task));
  if (table->placing.column_count) {
    table->placing.out = vector_of(&positions);
    TRY(run_formula(ctx, &(formula_task){FORMULA_PLACE, most, up_to(positions.length, most), table->placing}));
  }
  return gather_entries(ctx, &s->out, &rows, &positions, table->rows > entries);
}

/* A gather cannot read a map. So the mask is spread over each entry, whose elements are then selected one by one. */
static sb_status select_mapped_entries(sb_context *ctx, selection *s, select_task *counting) {
  select_task task = {.partition = counting->partition, .width = dtype_size(s->in.type)};
  view spread = s->mask, written = s->out, counted;
  TRY(check_scalar_output("count", counting->count, &counted));
  TRY(check_all_in_reach(ctx, (const view *[]){&counted}, 1));
  if (counting->count) TRY(make_count(ctx, &counting->count));
  TRY(only_count(ctx, counting));
  TRY(spread_input(ctx, &spread, &s->in));
  TRY(plan_flags(ctx, &spread, &task));
  TRY(fold_in_order(ctx, &s->in, all_axes(s->in.rank), &task.in_step));
  TRY(fold_to_strand(ctx, &written, &task.out));
  task.in = s->in.data;
  TRY(ctx->backend->select(ctx, &task));
  TRY(unpack(ctx, &s->out, &written));
  return give_count(ctx, &counted, counting->count);
}

/* The CPU reads rows that do not merge as a mapping sooner than it packs them, unless they are short or transposed. */
static bool reads_as_mapping(const sb_context *ctx, const view *in) {
  int64_t step = 0, finest = INT64_MAX, row = 1;
  if (!runs_on_host(ctx) || in->expression || is_opaque(in->type) || ctx->mapping_count == MOST_MAPPINGS) return false;
  for (int a = 0; a < in->rank; a++) {
    if (in->shape[a] == 1) continue;
    if (magnitude(in->strides[a]) > finest) return false;
    finest = magnitude(in->strides[a]);
    row = in->shape[a];
  }
  return row >= SHORTEST_MAPPED / dtype_size(in->type) && !folds_in_order(in, all_axes(in->rank), &step);
}

/* Says whether the entries are a grid that the CPU takes faster than a packed copy or a gather, and if so finds it. */
static bool find_grid(const selection *s, int64_t width, entry_grid *g) {
  const axis_set leading = all_axes(s->mask.rank);
  const int64_t size = dtype_size(s->in.type);
  if (s->in.expression || size > LARGEST_NUMBER || !has_dense_entries(&s->out, 1)) return false;
  *g = (entry_grid){{1, 1, 1}};
  if (!list_loops(&s->in, leading, 2, g->shape, g->strides)) return false;
  if (!list_loops(&s->in, all_axes(s->in.rank) & ~leading, 1, g->shape + 2, g->strides + 2)) return false;
  if (g->shape[2] == 1) g->strides[2] = size;
  const uint64_t outer = coarseness(g->strides[0]), inner = coarseness(g->strides[1]);
  if (width > WIDEST_SELECTED) { /* a gather moves these well, unless they are transposed */
    return magnitude(g->strides[2]) > 2 * size && (outer < inner ? outer : inner) < coarseness(g->strides[2]);
  }
  const bool is_large_transposition = outer < inner && g->shape[0] > MOST_INTERLEAVED;
  if (is_large_transposition && width < NARROWEST_PLACED && size < (int64_t)sizeof(int64_t)) return false;
  return g->shape[0] > 1 || g->strides[2] != size;
}

static sb_status select_entries(sb_context *ctx, const sb_tensor *out, int64_t *count, const sb_tensor *in,
                                const sb_tensor *mask, bool partition) {
  selection s;
  TRY(check_selection(ctx, &s, out, count, in, mask));
  TRY(unite_lengths(&s.in, &s.mask));
  if (partition && s.mask.rank == 1 && s.out.length == s.in.length) s.out.length = NULL;
  TRY(drop_output_length(&s.out, count, partition ? "count, or as in's length if mask is a vector" : "count"));

  select_task task = {.partition = partition, .count = count};
  TRY(plan_flags(ctx, &s.mask, &task));
  settle_length(ctx, &s.in);
  if (!s.in.count || !s.out.count) return only_count(ctx, &task);
  int64_t width = dtype_size(s.out.type);
  for (int a = 1; a < s.out.rank; a++) width *= s.out.shape[a];
  if (s.in.expression && width > dtype_size(s.out.type)) return select_mapped_entries(ctx, &s, &task);
  entry_grid grid;
  if (runs_on_host(ctx) && find_grid(&s, width, &grid)) {
    task.out = (strand){s.out.data, s.out.type, s.out.shape[0], s.out.strides[0]};
    task.in = s.in.data;
    task.width = width;
    task.grid = &grid;
    return ctx->backend->select(ctx, &task);
  }
  entry_table table;
  if (width >= NARROWEST_PLACED && !s.in.expression && find_two_loops(&s, &table)) {
    return select_by_gather(ctx, &s, &task, &table);
  }
  if (width == dtype_size(s.in.type) && reads_as_mapping(ctx, &s.in)) {
    const view stored = s.in;
    TRY(spread_input(ctx, &s.in, &stored));
  }
  TRY(fold_in_order(ctx, &s.in, all_axes(s.mask.rank), &task.in_step));
  if (width > WIDEST_SELECTED || !has_dense_entries(&s.in, s.mask.rank) || !has_dense_entries(&s.out, 1)) {
    return select_by_gather(ctx, &s, &task, &(entry_table){s.in.data, task.flags.length, task.in_step});
  }
  task.out = (strand){s.out.data, s.out.type, s.out.shape[0], s.out.strides[0]};
  task.in = s.in.data;
  task.width = width;
  return ctx->backend->select(ctx, &task);
}

static sb_status check_places(const view *out, const view *in) {
  if (out->rank == 1) return check_index_range(out, in->count - 1, "positions");
  if (out->rank != 2 || out->shape[1] != in->rank) {
    return FAIL(SB_ERROR_ARGUMENT,
                "out has shape %s, but in has rank %d, so it must be (n) for positions or (n, %d) for coordinates",
                shape_text(out).text, in->rank, in->rank);
  }
  int64_t longest = 0;
  for (int a = 0; in->count && a < in->rank; a++) longest = greater(longest, in->shape[a]);
  return check_index_range(out, longest - 1, "coordinates");
}

static sb_status nonzero(sb_context *ctx, const sb_tensor *out_tensor, int64_t *count, const sb_tensor *in_tensor) {
  view out, counted, in;
  TRY(check_limited_output("out", out_tensor, &out));
  TRY(check_scalar_output("count", count, &counted));
  TRY(check_fused_input(ctx, "in", in_tensor, &in));
  TRY(drop_output_length(&out, count, "count"));
  TRY(check_number(&in));
  TRY(check_places(&out, &in));
  TRY(check_all_disjoint((const view *[]){&out, &counted, &in}, 2, 3));

  select_task task = {.count = count};
  TRY(plan_flags(ctx, &in, &task));
  if (!in.count || !out.count) return only_count(ctx, &task);
  bool is_flat = out.rank == 1;
  task.out = (strand){out.data, out.type, out.shape[0], out.strides[0]};
  task.rank = is_flat ? 1 : in.rank;
  task.shape = is_flat ? &in.count : in.shape;
  task.coordinate_step = is_flat ? 0 : out.strides[1];
  return ctx->backend->select(ctx, &task);
}

sb_status sb_select(sb_context *ctx, const sb_tensor *out, int64_t *count, const sb_tensor *in, const sb_tensor *mask) {
  RETURN_CALL(ctx, select_entries(ctx, out, count, in, mask, false));
}

sb_status sb_partition(sb_context *ctx, const sb_tensor *out, int64_t *count, const sb_tensor *in,
                       const sb_tensor *mask) {
  RETURN_CALL(ctx, select_entries(ctx, out, count, in, mask, true));
}

sb_status sb_nonzero(sb_context *ctx, const sb_tensor *out, int64_t *count, const sb_tensor *in) {
  RETURN_CALL(ctx, nonzero(ctx, out, count, in));
}
