#include <inttypes.h>

#include "core/overlap.h"
#include "ops/arguments.h"
#include "ops/batches.h"
#include "ops/input.h"
#include "ops/steps.h"
#include "ops/types.h"

enum { IN, VALUES, POSITIONS, UNUSED }; /* among the views of a batch */

/* Both back ends find so few without sorting the row. */
enum { SMALL_K = 1024, SMALL_K_RATIO = 64 };

static sb_status check_k(const view *out, const view *in, int axis) {
  bool fits = out->rank == in->rank;
  for (int a = 0; fits && a < in->rank; a++) fits = a == axis || out->shape[a] == in->shape[a];
  if (!fits) {
    return FAIL(SB_ERROR_ARGUMENT, "%s has shape %s, but must have in's shape %s with k along axis %d", out->name,
                shape_text(out).text, shape_text(in).text, axis);
  }
  if (out->shape[axis] <= in->shape[axis]) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "%s has shape %s, so k is %" PRId64 ", but in %s has only %" PRId64 " along axis %d",
              out->name, shape_text(out).text, out->shape[axis], shape_text(in).text, in->shape[axis], axis);
}

static sb_status check_outputs(const view *values, const view *positions, const view *in, int axis) {
  if (values) {
    TRY(check_same_type(values, in));
    TRY(check_k(values, in, axis));
    TRY(check_disjoint(values, in));
  }
  if (positions) {
    TRY(check_index_range(positions, in->shape[axis] - 1, "positions"));
    TRY(check_k(positions, in, axis));
    TRY(check_disjoint(positions, in));
  }
  if (!values || !positions) return SB_OK;
  TRY(check_same_shape(positions, values));
  return check_disjoint(values, positions);
}

/* Two copies of the keys and one of the positions. */
static int64_t copied_bytes(const batch *b) {
  return 2 * dtype_size(b->views[IN]->type) + (b->views[POSITIONS] ? dtype_size(b->views[POSITIONS]->type) : 0);
}

static int64_t need(const batch *b, int64_t copy) {
  int64_t sum = copied_bytes(b) * copy, keys = b->views[IN]->count;
  for (int i = IN; i <= POSITIONS; i++) {
    const view *v = b->views[i];
    if (needs_packing(&b->order, v)) sum += divide_up(dtype_size(v->type) * ONE_COPY, keys / v->count);
  }
  return sum;
}

static sb_status run_batch(sb_context *ctx, const batch *b, const void *descending) {
  const view *in = b->views[IN], *values = b->views[VALUES], *positions = b->views[POSITIONS];
  const int axis = b->order.axis;
  passage keys, best, places;
  TRY(plan_passage(ctx, &b->order, in, NULL, &keys));
  TRY(plan_passage(ctx, &b->order, NULL, values, &best));
  TRY(plan_passage(ctx, &b->order, NULL, positions, &places));
  if (!is_direct(&best) || !is_direct(&places)) TRY(check_all_in_reach(ctx, (const view *[]){values, positions}, 2));
  top_k_task task = {.rows = in->count / in->shape[axis],
                     .length = in->shape[axis],
                     .k = (values ? values : positions)->shape[axis],
                     .type = in->type,
                     .keys = keys.from,
                     .values = best.to,
                     .positions = places.to,
                     .position_size = SIZE_OF(positions ? positions->type : SB_I64),
                     .descending = *(const bool *)descending};
  TRY(enter_passage(ctx, &b->order, &keys));
  TRY(ctx->backend->top_k(ctx, &task));
  TRY(leave_passage(ctx, &best));
  return leave_passage(ctx, &places);
}

static sb_status run(sb_context *ctx, const view *values, const view *positions, const view *in, int axis,
                     bool descending) {
  batch whole;
  whole.views[IN] = in;
  whole.views[VALUES] = values;
  whole.views[POSITIONS] = positions;
  whole.views[UNUSED] = NULL;
  whole.is_reserved = false;
  choose_row_order(&whole.order, whole.views, BATCH_VIEWS, axis);
  const int64_t k = (values ? values : positions)->shape[axis];
  const bool is_frugal =
      are_short_rows(ctx, &whole, dtype_size(in->type)) || (k <= SMALL_K && k <= in->shape[axis] / SMALL_K_RATIO);
  const batched_work work = {copied_bytes(&whole) * (ONE_COPY + OVERHEAD), is_frugal, need, run_batch, &descending};
  return run_in_batches(ctx, &whole, &work);
}

static sb_status top_k(sb_context *ctx, const sb_tensor *values_tensor, const sb_tensor *positions_tensor,
                       const sb_tensor *in_tensor, int axis, uint32_t flags) {
  view values_view, positions_view, in;
  view *values = values_tensor ? &values_view : NULL, *positions = positions_tensor ? &positions_view : NULL;
  if (!values && !positions) {
    return FAIL(SB_ERROR_ARGUMENT, "values and positions are both NULL, but the shape of one must give k");
  }
  if (values) TRY(check_output("values", values_tensor, values));
  if (positions) TRY(check_output("positions", positions_tensor, positions));
  TRY(check_whole_input(ctx, "in", in_tensor, &in));
  TRY(check_ordered(&in, "top-k"));
  TRY(check_flags(flags, SB_SMALLEST, "SB_SMALLEST"));
  TRY(check_axis(&in, &axis));
  TRY(check_outputs(values, positions, &in, axis));
  return (values ? values : positions)->count ? run(ctx, values, positions, &in, axis, !flags) : SB_OK;
}

sb_status sb_top_k(sb_context *ctx, const sb_tensor *values, const sb_tensor *positions, const sb_tensor *in, int axis,
                   uint32_t flags) {
  RETURN_CALL(ctx, top_k(ctx, values, positions, in, axis, flags));
}
