/* Scatter, and weighted bincount as a scatter of sums into zeros. */
#include "core/overlap.h"
#include "ops/arguments.h"
#include "ops/copy.h"
#include "ops/input.h"
#include "ops/pack.h"
#include "ops/types.h"

enum { LEAST_PACKED_ROW = 4 }; /* elements */

typedef struct scattering {
  view out, indices, updates;
} scattering;

static sb_status check_updates(const scattering *s) {
  if (!s->out.rank) return FAIL(SB_ERROR_ARGUMENT, "out has rank 0, but indices need an axis 0 to name rows of");
  int64_t shape[2 * MAX_RANK];
  int rank = 0;
  for (int a = 0; a < s->indices.rank; a++) shape[rank++] = s->indices.shape[a];
  for (int a = 1; a < s->out.rank; a++) shape[rank++] = s->out.shape[a];
  if (has_shape(&s->updates, shape, rank)) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "updates has shape %s, but out %s and indices %s need %s",
              shape_text(&s->updates).text, shape_text(&s->out).text, shape_text(&s->indices).text,
              tuple_text(shape, rank).text);
}

static void settle_inputs(const sb_context *ctx, scattering *s) {
  s->updates.length = NULL;
  if (!s->indices.length) return;
  settle_length(ctx, &s->indices);
  cut_axis(&s->updates, 0, s->indices.shape[0]);
}

/* Gives `updates` one axis in place of those of the indices. */
static sb_status flatten_updates(sb_context *ctx, scattering *s) {
  view *v = &s->updates;
  int64_t step = 0, strides[MAX_RANK];
  TRY(fold_in_order(ctx, v, all_axes(s->indices.rank), &step));
  for (int a = 1; a < s->out.rank; a++) strides[a] = v->strides[s->indices.rank + a - 1];
  for (int a = 0; a < s->out.rank; a++) {
    v->cut_shape[a] = a ? s->out.shape[a] : s->indices.count;
    v->strides[a] = a ? strides[a] : step;
  }
  v->shape = v->cut_shape;
  v->rank = s->out.rank;
  return SB_OK;
}

/* Sorted updates are read a row here and a row there. By columns, each element would cost a cache line. */
static sb_status pack_columns(sb_context *ctx, scatter_task *task) {
  side *in = &task->in;
  bool by_columns = in->axis && magnitude(in->axis) < magnitude(in->inner);
  if (task->unique || !by_columns || task->width < LEAST_PACKED_ROW) return SB_OK;
  const int64_t shape[] = {task->indices.length, task->width};
  view packed;
  TRY(make_scratch(ctx, in->type, shape, 2, &packed));
  view given = packed;
  given.data = in->data;
  given.strides[0] = in->axis;
  given.strides[1] = in->inner;
  *in = (side){packed.data, in->type, 0, packed.strides[0], packed.strides[1]};
  return copy_view(ctx, &packed, &given);
}

/* `written` is `out`, and may become a packed copy of it. */
static sb_status fold_rows(sb_context *ctx, scattering *s, view *written, scatter_task *task) {
  folding columns;
  TRY(flatten_updates(ctx, s));
  TRY(fold_together(ctx, (view *[]){written, &s->updates}, 2, all_axes(written->rank) - 1, 1, &columns));
  folded_shape(&columns, &task->width);
  task->out = matrix_of(written, &columns);
  task->in = matrix_of(&s->updates, &columns);
  TRY(pack_columns(ctx, task));
  task->column_bytes = dtype_size(written->type);
  if (task->op == SB_ASSIGN && task->out.inner == task->column_bytes && task->in.inner == task->column_bytes) {
    task->column_bytes *= task->width;
    task->width = 1;
    task->out.inner = task->in.inner = 0;
  }
  return SB_OK;
}

/* There is at least one index, and the lengths are settled. */
static sb_status run(sb_context *ctx, scattering *s, scatter_task *task) {
  view written = s->out;
  task->rows = s->out.shape[0];
  task->indices_limit = limit_of(&s->indices, s->indices.count);
  TRY(fold_to_strand(ctx, &s->indices, &task->indices));
  if (written.count) TRY(fold_rows(ctx, s, &written, task));
  sb_status status = ctx->backend->scatter(ctx, task);
  if (status == SB_OK || status == SB_ERROR_INDEX) TRY(unpack(ctx, &s->out, &written));
  return status;
}

static sb_status scatter(sb_context *ctx, const sb_tensor *out, const sb_tensor *indices, const sb_tensor *updates,
                         sb_op op, sb_index_mode mode, uint32_t flags) {
  scattering s;
  TRY(check_output("out", out, &s.out));
  TRY(check_limited_input(ctx, "indices", indices, &s.indices));
  TRY(check_limited_input(ctx, "updates", updates, &s.updates));
  TRY(check_index_type(&s.indices));
  TRY(op == SB_ASSIGN ? check_same_type(&s.updates, &s.out) : check_operator(ctx, &s.out, &s.updates, op));
  TRY(check_flags(flags, SB_UNIQUE_INDICES, "SB_UNIQUE_INDICES"));
  TRY(check_updates(&s));
  TRY(check_index_mode(mode, &s.out, 0));
  TRY(check_disjoint(&s.out, &s.indices));
  TRY(check_disjoint(&s.out, &s.updates));
  TRY(unite_lengths(&s.indices, &s.updates));

  settle_inputs(ctx, &s);
  scatter_task task = {.op = op, .mode = (int)mode, .unique = flags & SB_UNIQUE_INDICES || s.indices.count == 1};
  return s.indices.count ? run(ctx, &s, &task) : SB_OK;
}

static sb_status bincount_weighted(sb_context *ctx, const sb_tensor *out, int64_t *count, const sb_tensor *in,
                                   const sb_tensor *weights) {
  scattering s;
  view counted;
  TRY(check_limited_output("out", out, &s.out));
  TRY(check_scalar_output("count", count, &counted));
  TRY(check_limited_input(ctx, "in", in, &s.indices));
  TRY(check_limited_input(ctx, "weights", weights, &s.updates));
  TRY(drop_output_length(&s.out, count, "count"));
  TRY(check_integers(&s.indices));
  TRY(check_combination(&s.out, &s.updates, SB_SUM));
  TRY(check_vector(&s.out));
  TRY(check_same_shape(&s.updates, &s.indices));
  TRY(check_all_disjoint((const view *[]){&s.out, &counted, &s.indices, &s.updates}, 2, 4));
  TRY(unite_lengths(&s.indices, &s.updates));

  settle_inputs(ctx, &s);
  scatter_task task = {.op = SB_SUM, .mode = INDEX_BINS, .count = count, .cleared = &s.out, .fill = fill_view};
  if (s.indices.count) return run(ctx, &s, &task);
  TRY(fill_view(ctx, &s.out, NULL));
  return fill_view(ctx, &counted, NULL);
}

sb_status sb_scatter(sb_context *ctx, const sb_tensor *out, const sb_tensor *indices, const sb_tensor *updates,
                     sb_op op, sb_index_mode mode, uint32_t flags) {
  RETURN_CALL(ctx, scatter(ctx, out, indices, updates, op, mode, flags));
}

sb_status sb_bincount_weighted(sb_context *ctx, const sb_tensor *out, int64_t *count, const sb_tensor *in,
                               const sb_tensor *weights) {
  RETURN_CALL(ctx, bincount_weighted(ctx, out, count, in, weights));
}
