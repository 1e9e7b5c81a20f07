#include "core/overlap.h"
#include "ops/arguments.h"
#include "ops/input.h"
#include "ops/pack.h"
#include "ops/types.h"

typedef struct searching {
  view out, sorted, queries;
} searching;

static sb_status check_rows(const view *sorted, const view *queries) {
  if (sorted->rank == 1) return SB_OK;
  bool fits = sorted->rank && sorted->rank == queries->rank;
  for (int a = 0; fits && a < sorted->rank - 1; a++) fits = sorted->shape[a] == queries->shape[a];
  if (!fits) {
    return FAIL(
        SB_ERROR_ARGUMENT,
        "sorted has shape %s and queries %s, but sorted must be a vector, or agree with queries on all axes but "
        "the last",
        shape_text(sorted).text, shape_text(queries).text);
  }
  if (!sorted->length) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "sorted has a length and shape %s, but may have one only if it is a vector",
              shape_text(sorted).text);
}

static sb_status check_search(sb_context *ctx, searching *s, const sb_tensor *out, const sb_tensor *sorted,
                              const sb_tensor *queries) {
  TRY(check_limited_output("out", out, &s->out));
  TRY(check_limited_input(ctx, "sorted", sorted, &s->sorted));
  TRY(check_limited_input(ctx, "queries", queries, &s->queries));
  TRY(drop_output_length(&s->out, s->queries.length, "the length of queries"));
  TRY(check_ordered(&s->sorted, "a search"));
  TRY(check_same_type(&s->queries, &s->sorted));
  TRY(check_rows(&s->sorted, &s->queries));
  TRY(check_same_shape(&s->out, &s->queries));
  TRY(check_index_range(&s->out, s->sorted.shape[s->sorted.rank - 1], "positions"));
  return check_all_disjoint((const view *[]){&s->out, &s->sorted, &s->queries}, 1, 3);
}

/* `f` has one or two loops, the last of them along a row. */
static side in_any_rows(const view *v, const folding *f) {
  int64_t strides[2] = {0};
  char *data = v->data + folded_strides(f, v->strides, strides + (count_loops(f) < 2));
  return (side){data, v->type, strides[0], strides[1], 0};
}

/* One vector serves all queries, so their rows are whatever their layout suggests. */
static sb_status plan_one_row(sb_context *ctx, searching *s, view *out, search_task *task) {
  folding f;
  int64_t shape[2] = {1, 1};
  TRY(fold_together(ctx, (view *[]){out, &s->queries}, 2, all_axes(out->rank), 2, &f));
  folded_shape(&f, shape + (count_loops(&f) < 2));
  task->rows = shape[0];
  task->queries_each = shape[1];
  task->out = in_any_rows(out, &f);
  task->queries = in_any_rows(&s->queries, &f);
  task->sorted = (side){s->sorted.count ? s->sorted.data : NULL, s->sorted.type, 0, s->sorted.strides[0], 0};
  return SB_OK;
}

/* `f` has one loop, which numbers the rows. */
static side in_paired_rows(const view *v, const folding *f) {
  side s = {NULL, v->type, 0, v->strides[v->rank - 1], 0};
  if (v->count) s.data = v->data + folded_strides(f, v->strides, &s.outer);
  return s;
}

static sb_status plan_paired_rows(sb_context *ctx, searching *s, view *out, search_task *task) {
  folding f;
  cut_axis(&s->sorted, 0, out->shape[0]);
  TRY(fold_together(ctx, (view *[]){out, &s->queries, &s->sorted}, 3, all_axes(out->rank) >> 1, 1, &f));
  folded_shape(&f, &task->rows);
  task->queries_each = out->shape[out->rank - 1];
  task->out = in_paired_rows(out, &f);
  task->queries = in_paired_rows(&s->queries, &f);
  task->sorted = in_paired_rows(&s->sorted, &f);
  return SB_OK;
}

static sb_status search(sb_context *ctx, const sb_tensor *out, const sb_tensor *sorted, const sb_tensor *queries,
                        sb_side which) {
  searching s;
  TRY(check_search(ctx, &s, out, sorted, queries));
  if ((unsigned)which > SB_SIDE_RIGHT) {
    return FAIL(SB_ERROR_ARGUMENT, "side is %d, but must be SB_SIDE_LEFT or SB_SIDE_RIGHT", (int)which);
  }
  settle_length(ctx, &s.sorted);
  settle_length(ctx, &s.queries);
  if (!s.queries.count) return SB_OK;
  if (s.out.rank) cut_axis(&s.out, 0, s.queries.shape[0]);

  search_task task = {.length = s.sorted.shape[s.sorted.rank - 1], .right = which == SB_SIDE_RIGHT};
  task.length_limit = limit_of(&s.sorted, task.length);
  task.queries_limit = limit_of(&s.queries, s.queries.count);
  view written = s.out;
  TRY((s.sorted.rank == 1 ? plan_one_row : plan_paired_rows)(ctx, &s, &written, &task));
  TRY(ctx->backend->search(ctx, &task));
  return unpack(ctx, &s.out, &written);
}

sb_status sb_searchsorted(sb_context *ctx, const sb_tensor *out, const sb_tensor *sorted, const sb_tensor *queries,
                          sb_side which_side) {
  RETURN_CALL(ctx, search(ctx, out, sorted, queries, which_side));
}
