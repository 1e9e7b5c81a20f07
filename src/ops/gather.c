#include "ops/gather.h"

#include "core/fold_loop.h"
#include "core/overlap.h"
#include "ops/arguments.h"
#include "ops/copy.h"
#include "ops/input.h"
#include "ops/types.h"

typedef struct gathering {
  view out, params, indices;
  int axis, batch_dims;
  bool along; /* as in sb_take_along_axis */
  bool has_gaps, lists_rows, follows_sort, lacks_room;
} gathering;

/* Leaves the views alone: a small call would notice their clearing. */
static void begin_gathering(gathering *g, int batch_dims, bool along) {
  g->batch_dims = batch_dims;
  g->along = along;
  g->has_gaps = g->lists_rows = g->follows_sort = g->lacks_room = false;
}

static sb_status check_batch(const gathering *g) {
  int most = g->axis < g->indices.rank ? g->axis : g->indices.rank;
  if (g->batch_dims < 0 || g->batch_dims > most) {
    return FAIL(SB_ERROR_ARGUMENT, "batch_dims is %d, but axis is %d and indices has rank %d, so it must be 0 to %d",
                g->batch_dims, g->axis, g->indices.rank, most);
  }
  for (int a = 0; a < g->batch_dims; a++) {
    if (g->params.shape[a] != g->indices.shape[a]) {
      return FAIL(SB_ERROR_ARGUMENT, "params has shape %s and indices %s, but batch_dims is %d, so axis %d must agree",
                  shape_text(&g->params).text, shape_text(&g->indices).text, g->batch_dims, a);
    }
  }
  return SB_OK;
}

static int64_t result_length(const gathering *g, int a) {
  const int i = a - g->axis + g->batch_dims;
  return a < g->axis           ? g->params.shape[a]
         : i < g->indices.rank ? g->indices.shape[i]
                               : g->params.shape[i - g->indices.rank + g->axis + 1];
}

static sb_status check_result(const gathering *g) {
  const int rank = g->params.rank - 1 + g->indices.rank - g->batch_dims;
  bool fits = g->out.rank == rank;
  for (int a = 0; fits && a < rank; a++) fits = g->out.shape[a] == result_length(g, a);
  if (fits) return SB_OK;
  int64_t shape[2 * MAX_RANK];
  for (int a = 0; a < rank; a++) shape[a] = result_length(g, a);
  return FAIL(SB_ERROR_ARGUMENT, "out has shape %s, but params %s and indices %s give %s", shape_text(&g->out).text,
              shape_text(&g->params).text, shape_text(&g->indices).text, tuple_text(shape, rank).text);
}

/* The axis of out that runs through axis 0 of indices. */
static int axis_of_indices(const gathering *g) { return g->batch_dims || g->along ? 0 : g->axis; }

static sb_status check_lengths(gathering *g) {
  if (g->params.length && g->axis) {
    return FAIL(SB_ERROR_ARGUMENT, "params has a length, but axis is %d; it may have one only if axis is 0", g->axis);
  }
  return drop_output_length(&g->out, axis_of_indices(g) ? NULL : g->indices.length,
                            "the length of indices, if the two have axis 0 in common");
}

static void flat_positions(const view *v, int64_t *strides) {
  int64_t dense = 1;
  for (int a = v->rank - 1; a >= 0; dense *= v->shape[a--]) strides[a] = dense;
}

/* The strides of the operands other than out, along each axis of out. */
typedef struct steps {
  int64_t params[MAX_RANK], indices[MAX_RANK], positions[MAX_RANK];
} steps;

/* Gather is a loop over out, in which params stands still along the axes from indices, and indices along the others. */
static void step_through_rows(const gathering *g, steps *s) {
  const int added = g->indices.rank - g->batch_dims;
  int64_t dense = 1, i = g->indices.rank;
  for (int64_t a = g->out.rank - 1; a >= 0; a--) {
    const bool in_params = a < g->axis || a >= g->axis + added, in_indices = !in_params || a < g->batch_dims;
    s->params[a] = in_params ? g->params.strides[a < g->axis ? a : a - added + 1] : 0;
    s->indices[a] = in_indices ? g->indices.strides[--i] : 0;
    s->positions[a] = in_indices ? dense : 0;
    if (in_indices) dense *= g->indices.shape[i];
  }
}

/* A view's stride is 0 where its length is 1, which broadcasts it. */
static void step_along_axis(const gathering *g, steps *s) {
  flat_positions(&g->indices, s->positions);
  for (int a = 0; a < g->out.rank; a++) {
    s->params[a] = a == g->axis ? 0 : g->params.strides[a];
    s->indices[a] = g->indices.strides[a];
    if (g->indices.shape[a] == 1) s->positions[a] = 0;
  }
}

static void fold_task(const gathering *g, const view *over, int cut, const int64_t *const *strides, int64_t *offsets,
                      gather_task *task) {
  task->limited_axis = fold_loop(&task->loop, over->shape, over->rank, strides, LOOP_OPERANDS,
                                 g->indices.length ? cut : NO_CUT, offsets);
  task->indices = g->indices.data + offsets[GATHER_INDICES];
  task->first_position = offsets[GATHER_POSITION];
}

static void plan_moves(const gathering *g, const steps *s, gather_task *task) {
  int64_t offsets[LOOP_OPERANDS];
  loop *l = &task->loop;
  fold_task(g, &g->out, axis_of_indices(g), (const int64_t *[]){g->out.strides, s->params, s->indices, s->positions},
            offsets, task);
  task->out = g->out.data + offsets[GATHER_OUT];
  task->params = g->params.count ? g->params.data + offsets[GATHER_PARAMS] : NULL;
  task->width = dtype_size(g->out.type);

  int last = l->rank - 1;
  if (l->strides[GATHER_OUT][last] != task->width || l->strides[GATHER_PARAMS][last] != task->width ||
      l->strides[GATHER_POSITION][last]) {
    return;
  }
  task->width *= l->shape[last];
  l->shape[last] = 1;
  l->strides[GATHER_OUT][last] = l->strides[GATHER_PARAMS][last] = 0;
  if (last) l->rank--;
}

/* With nothing to move, bad indices are still found. */
static void plan_check(const gathering *g, gather_task *task) {
  static const int64_t still[MAX_RANK];
  int64_t flat[MAX_RANK], offsets[LOOP_OPERANDS];
  flat_positions(&g->indices, flat);
  fold_task(g, &g->indices, 0, (const int64_t *[]){still, still, g->indices.strides, flat}, offsets, task);
  task->out = NULL;
  task->params = NULL;
  task->width = 0;
}

static sb_status check_types_and_axis(gathering *g, int axis) {
  TRY(check_index_type(&g->indices));
  g->axis = axis;
  TRY(check_axis(&g->params, &g->axis));
  return check_same_type(&g->out, &g->params);
}

static sb_status check_overlaps(const gathering *g, int64_t *first_bad, view *bad_position) {
  TRY(check_disjoint(&g->out, &g->params));
  TRY(check_disjoint(&g->out, &g->indices));
  if (!first_bad) return SB_OK;
  TRY(check_scalar_output("first_bad", first_bad, bad_position));
  return check_all_disjoint((const view *[]){bad_position, &g->out, &g->params, &g->indices}, 1, 4);
}

/* `first_bad` is NULL if the caller gave none. */
static sb_status run(sb_context *ctx, gathering *g, int mode, const view *first_bad) {
  settle_length(ctx, &g->params);
  if (g->indices.length) {
    settle_length(ctx, &g->indices);
    cut_axis(&g->out, axis_of_indices(g), g->indices.shape[0]);
  }
  if (!g->indices.count) return first_bad ? fill_view(ctx, first_bad, &(int64_t){-1}) : SB_OK;

  gather_task task;
  task.index_type = g->indices.type;
  task.has_gaps = g->has_gaps;
  task.lists_rows = g->lists_rows;
  task.follows_sort = g->follows_sort;
  task.lacks_room = g->lacks_room;
  task.rows = g->params.shape[g->axis];
  task.row_stride = g->params.strides[g->axis];
  task.mode = !task.rows && mode >= SB_INDEX_CLAMP ? SB_INDEX_ZERO : mode; /* a length has left no row to clamp to */
  task.first_bad = first_bad ? (int64_t *)first_bad->data : NULL;
  if (g->out.count) {
    steps s;
    g->along ? step_along_axis(g, &s) : step_through_rows(g, &s);
    plan_moves(g, &s, &task);
  } else {
    plan_check(g, &task);
  }
  task.rows_limit = limit_of(&g->params, task.rows);
  task.axis_limit = limit_of(&g->indices, task.loop.shape[task.limited_axis]);
  return ctx->backend->gather(ctx, &task);
}

sb_status gather_rows(sb_context *ctx, const view *out, const view *params, const view *indices, sb_index_mode mode) {
  return run(ctx, &(gathering){*out, *params, *indices, 0, 0}, (int)mode, NULL);
}

sb_status gather_entries(sb_context *ctx, const view *out, const view *table, const view *indices, bool has_gaps) {
  return run(ctx, &(gathering){*out, *table, *indices, .has_gaps = has_gaps, .lists_rows = true}, SB_INDEX_ZERO, NULL);
}

sb_status gather_along(sb_context *ctx, const view *out, const view *in, const view *indices, int axis,
                       bool lacks_room) {
  gathering g = {*out, *in, *indices, axis, 0, true, .follows_sort = true, .lacks_room = lacks_room};
  return run(ctx, &g, SB_INDEX_ZERO, NULL);
}

static sb_status gather(sb_context *ctx, const sb_tensor *out, const sb_tensor *params, const sb_tensor *indices,
                        int axis, int batch_dims, sb_index_mode mode, int64_t *first_bad) {
  gathering g;
  view bad_position;
  begin_gathering(&g, batch_dims, false);
  TRY(check_limited_output("out", out, &g.out));
  TRY(check_limited_input(ctx, "params", params, &g.params));
  TRY(check_limited_input(ctx, "indices", indices, &g.indices));
  TRY(check_types_and_axis(&g, axis));
  TRY(check_batch(&g));
  TRY(check_result(&g));
  TRY(check_index_mode(mode, &g.params, g.axis));
  TRY(check_lengths(&g));
  TRY(check_overlaps(&g, first_bad, &bad_position));
  return run(ctx, &g, (int)mode, first_bad ? &bad_position : NULL);
}

static sb_status take_along_axis(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const sb_tensor *indices,
                                 int axis) {
  gathering g;
  begin_gathering(&g, 0, true);
  TRY(check_output("out", out, &g.out));
  TRY(check_whole_input(ctx, "in", in, &g.params));
  TRY(check_whole_input(ctx, "indices", indices, &g.indices));
  TRY(check_types_and_axis(&g, axis));
  bool fits = g.params.rank == g.out.rank && g.indices.rank == g.out.rank;
  for (int a = 0; fits && a < g.out.rank; a++) {
    int64_t length = g.out.shape[a], source = g.params.shape[a], picks = g.indices.shape[a];
    fits = a == g.axis ? picks == length : (source == 1 || source == length) && (picks == 1 || picks == length);
  }
  if (!fits) {
    return FAIL(
        SB_ERROR_ARGUMENT,
        "out has shape %s, in %s and indices %s, but out must have the length of indices along axis %d, and both "
        "must broadcast to it along the others",
        shape_text(&g.out).text, shape_text(&g.params).text, shape_text(&g.indices).text, g.axis);
  }
  TRY(check_overlaps(&g, NULL, NULL));
  return g.out.count ? run(ctx, &g, INDEX_FROM_END, NULL) : SB_OK;
}

sb_status sb_take_along_axis(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const sb_tensor *indices,
                             int axis) {
  RETURN_CALL(ctx, take_along_axis(ctx, out, in, indices, axis));
}

/* Flattened, since a small call would notice the steps' own calls. */
__attribute__((flatten)) sb_status sb_gather(sb_context *ctx, const sb_tensor *out, const sb_tensor *params,
                                             const sb_tensor *indices, int axis, int batch_dims, sb_index_mode mode,
                                             int64_t *first_bad) {
  RETURN_CALL(ctx, gather(ctx, out, params, indices, axis, batch_dims, mode, first_bad));
}
