#include "ops/rows.h"

#include "core/overlap.h"
#include "ops/copy.h"
#include "ops/lines.h"
#include "ops/pack.h"
#include "ops/steps.h"

/* The first element of the first row, or NULL if `v` is not dense in this order. */
static char *start_of_rows(const row_order *order, const view *v) {
  int64_t step = dtype_size(v->type), length = v->shape[order->axis];
  if (length > 1 && v->strides[order->axis] != step) return NULL;
  char *start = v->data;
  step *= length;
  for (int i = order->rows.count - 1; i >= 0; i--) {
    const struct folded_axis *a = &order->rows.axes[i];
    if (v->strides[a->axis] != (a->backward ? -step : step)) return NULL;
    if (a->backward) start -= step * (a->length - 1);
    step *= a->length;
  }
  return start;
}

bool needs_packing(const row_order *order, const view *v) { return v && !start_of_rows(order, v); }

static void follow(row_order *order, const view *lead, bool has_length) {
  order_axes(&order->rows, lead->shape, all_axes(lead->rank) & ~((axis_set)1 << order->axis), lead->strides);
  if (has_length) put_axis_0_first(&order->rows);
}

void choose_row_order(row_order *order, const view *const *views, int count, int axis) {
  order->axis = axis;
  order->partial = views[0]->length;
  order->trimmed = false;
  for (int i = 0; i < count; i++) {
    if (!views[i]) continue;
    follow(order, views[i], views[0]->length);
    if (start_of_rows(order, views[i])) return;
  }
  follow(order, views[0], views[0]->length);
}

char *solid_memory(const view *v) {
  folding f;
  order_axes(&f, v->shape, all_axes(v->rank), v->strides);
  admit(&f, v->strides);
  if (count_loops(&f) > 1) return NULL;
  int64_t step = 0;
  char *lowest = v->data + folded_strides(&f, v->strides, &step);
  return step == dtype_size(v->type) ? lowest : NULL;
}

sb_status sort_strided(sb_context *ctx, const sort_task *order, const view *const views[4], int axis, bool *is_done) {
  const view *keys = views[0];
  folding across;
  order_axes(&across, keys->shape, all_axes(keys->rank) & ~((axis_set)1 << axis), keys->strides);
  for (int i = 0; i < 4; i++) {
    if (views[i]) admit(&across, views[i]->strides);
  }
  const int loops = count_loops(&across);
  if (loops > 2) return SB_OK;
  const bool is_inner =
      loops == 1 && goes_inside(keys->strides[across.axes[across.count - 1].axis], keys->strides[axis]);
  int64_t shape[2] = {1, 1};
  folded_shape(&across, shape + is_inner);
  strided_sort_task task = {*order, shape[1], views[views[1] ? 1 : 2]->shape[axis]};
  task.sort.rows = shape[0] * shape[1];
  task.sort.length = keys->shape[axis];
  task.sort.value_size = views[2] ? (int)dtype_size(views[2]->type) : 0;
  side *const sides[] = {&task.keys, &task.sorted, &task.moved, &task.values};
  for (int i = 0; i < 4; i++) {
    if (!views[i]) continue;
    int64_t steps[2] = {0};
    char *first = views[i]->data + folded_strides(&across, views[i]->strides, steps + is_inner);
    *sides[i] = (side){first, views[i]->type, steps[0], views[i]->strides[axis], steps[1]};
  }
  TRY(check_all_in_reach(ctx, views, 4));
  return ctx->backend->sort_strided(ctx, &task, is_done);
}

sb_status make_rows(sb_context *ctx, const row_order *order, const view *like, sb_dtype type, view *made) {
  view model = {.type = type, .rank = like->rank, .shape = like->shape, .length = like->length};
  folding row;
  order_axes(&row, like->shape, (axis_set)1 << order->axis, NULL);
  return make_scratch_like(ctx, &model, &order->rows, &row, made);
}

sb_status plan_passage(sb_context *ctx, const row_order *order, const view *in, const view *out, passage *p) {
  p->in = p->source = in;
  p->out = p->target = out;
  if (needs_packing(order, out)) {
    TRY(make_rows(ctx, order, out, out->type, &p->packed_out));
    p->target = &p->packed_out;
  }
  if (needs_packing(order, in)) {
    bool in_place = p->target != out && (!is_preloaded(order) || is_same_view(in, out));
    if (!in_place) TRY(make_rows(ctx, order, in, in->type, &p->packed_in));
    p->source = in_place ? p->target : &p->packed_in;
  }
  p->from = in ? start_of_rows(order, p->source) : NULL;
  p->to = out ? start_of_rows(order, p->target) : NULL;
  return SB_OK;
}

sb_status enter_passage(sb_context *ctx, const row_order *order, const passage *p) {
  if (is_preloaded(order) && p->target != p->out && p->target != p->source) TRY(copy_view(ctx, p->target, p->out));
  return p->source == p->in ? SB_OK : copy_view(ctx, p->source, p->in);
}

sb_status leave_passage(sb_context *ctx, const passage *p) {
  return p->target == p->out ? SB_OK : copy_view(ctx, p->out, p->target);
}
