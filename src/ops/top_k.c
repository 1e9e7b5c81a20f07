#include "ops/top_k.h"

#include <inttypes.h>

#include "core/overlap.h"
#include "ops/arguments.h"
#include "ops/copy.h"
#include "ops/input.h"
#include "ops/pieces.h"
#include "ops/steps.h"
#include "ops/types.h"

enum { IN, VALUES, POSITIONS, UNUSED }; /* among the views of a batch */

/* Both back ends find so few without sorting the row. */
enum { SMALL_K = 1024, SMALL_K_RATIO = 64 };

static sb_status check_beside_input(const view *out, const view *in, int axis) {
  bool fits = out->rank == in->rank;
  for (int a = 0; fits && a < in->rank; a++) fits = a == axis || out->shape[a] == in->shape[a];
  if (fits) return check_disjoint(out, in);
  return FAIL(SB_ERROR_ARGUMENT, "%s has shape %s, but must have in's shape %s with k along axis %d", out->name,
              shape_text(out).text, shape_text(in).text, axis);
}

static sb_status check_k(const view *out, const view *in, int axis) {
  if (out->shape[axis] <= in->shape[axis]) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "%s has shape %s, so k is %" PRId64 ", but in %s has only %" PRId64 " along axis %d",
              out->name, shape_text(out).text, out->shape[axis], shape_text(in).text, in->shape[axis], axis);
}

sb_status check_top_outputs(const sb_tensor *values, const sb_tensor *positions, view checked[2]) {
  if (!values && !positions) {
    return FAIL(SB_ERROR_ARGUMENT, "values and positions are both NULL, but the shape of one must give k");
  }
  if (values) TRY(check_output("values", values, &checked[0]));
  return positions ? check_output("positions", positions, &checked[1]) : SB_OK;
}

sb_status check_top_call(const view *values, const view *positions, const view *in, int *axis, uint32_t flags) {
  TRY(check_ordered(in, "top-k"));
  TRY(check_flags(flags, SB_SMALLEST, "SB_SMALLEST"));
  TRY(check_axis(in, axis));
  if (values) {
    TRY(check_same_type(values, in));
    TRY(check_beside_input(values, in, *axis));
  }
  if (positions) {
    TRY(check_index_range(positions, in->shape[*axis] - 1, "positions"));
    TRY(check_beside_input(positions, in, *axis));
  }
  if (!values || !positions) return SB_OK;
  TRY(check_same_shape(positions, values));
  return check_disjoint(values, positions);
}

static int64_t key_size(const batch *b) { return dtype_size(b->views[IN]->type); }
static int64_t position_size(const batch *b) { return b->views[POSITIONS] ? dtype_size(b->views[POSITIONS]->type) : 0; }
static int64_t k_of(const batch *b) { return b->views[b->views[VALUES] ? VALUES : POSITIONS]->shape[b->order.axis]; }

/* Two copies of the keys and one of the positions. */
static int64_t copied_bytes(const batch *b) { return 2 * key_size(b) + position_size(b); }

/* A piece is packed, and its winners are kept until they are merged with a copy of the best so far. */
static int64_t need_in_pieces(const batch *b, int64_t copy) {
  const int64_t winners = (key_size(b) + position_size(b)) * ONE_COPY;
  const int64_t stand_in = b->views[VALUES] ? 0 : divide_up(key_size(b) * ONE_COPY, b->views[IN]->count / k_of(b));
  return stand_in + greater(need_of_piece(b, key_size(b) * ONE_COPY + winners + copied_bytes(b) * copy), winners);
}

static int64_t packed_bytes(const batch *b) {
  int64_t sum = 0;
  for (int i = IN; i <= POSITIONS; i++) {
    if (needs_packing(&b->order, b->views[i])) sum += b->views[i]->count * dtype_size(b->views[i]->type);
  }
  return sum;
}

static int64_t need(const batch *b, int64_t copy, const void *descending) {
  (void)descending;
  if (b->piece) return need_in_pieces(b, copy);
  const int64_t packed = packed_bytes(b);
  return copied_bytes(b) * copy + (packed ? (int64_t)((double)packed * ONE_COPY / (double)b->views[IN]->count) + 1 : 0);
}

static sb_status run_whole(sb_context *ctx, const batch *b, const void *descending) {
  const view *in = b->views[IN], *values = b->views[VALUES], *positions = b->views[POSITIONS];
  const int axis = b->order.axis;
  passage keys, best, places;
  TRY(plan_passage(ctx, &b->order, in, NULL, &keys));
  TRY(plan_passage(ctx, &b->order, NULL, values, &best));
  TRY(plan_passage(ctx, &b->order, NULL, positions, &places));
  if (!is_direct(&best) || !is_direct(&places)) TRY(check_all_in_reach(ctx, (const view *[]){values, positions}, 2));
  top_k_task task = {.rows = in->count / in->shape[axis],
                     .length = in->shape[axis],
                     .k = k_of(b),
                     .type = in->type,
                     .keys = keys.from,
                     .values = best.to,
                     .positions = places.to,
                     .position_size = SIZE_OF(positions ? positions->type : SB_I64),
                     .descending = *(const bool *)descending};
  if (!b->is_reserved && !(is_direct(&keys) && is_direct(&best) && is_direct(&places))) task.spent = packed_bytes(b);
  TRY(enter_passage(ctx, &b->order, &keys));
  TRY(ctx->backend->top_k(ctx, &task));
  TRY(leave_passage(ctx, &best));
  return leave_passage(ctx, &places);
}

/* The winners among the keys from `first` on, as far as a piece reaches, go to new scratch. */
static sb_status find_winners(sb_context *ctx, const batch *row, int64_t first, const bool *descending,
                              view winners[2]) {
  const view *in = row->views[IN];
  batch keys = *row;
  keys.views[VALUES] = keys.views[POSITIONS] = NULL;
  slices piece;
  cut_piece(&piece, &keys, first, lesser(row->piece, in->count - first));
  const int64_t k = lesser(k_of(row), piece.views[IN].count);
  TRY(make_pair(ctx, row, (const view *[]){in, row->views[POSITIONS]}, k, winners));
  piece.batch.views[VALUES] = &winners[0];
  if (row->views[POSITIONS]) piece.batch.views[POSITIONS] = &winners[1];
  const int kept = ctx->scratch_count;
  TRY(run_whole(ctx, &piece.batch, descending));
  release_scratch(ctx, kept);
  return SB_OK;
}

/* The outputs hold the best of the keys before `first`. */
static sb_status merge_winners(sb_context *ctx, const batch *row, int64_t first, bool descending,
                               const view winners[2]) {
  const int axis = row->order.axis;
  const int64_t held = lesser(first, k_of(row)), count = held + winners->count;
  merge_task task = {vectors_of(row->views[VALUES], row->views[POSITIONS], axis), .middle = held, .count = count};
  task.left = task.right = vectors_of(winners, winners + 1, axis);
  task.wanted = lesser(count, k_of(row));
  task.origin = first;
  if (held) {
    slices best;
    view copies[2];
    cut_piece(&best, row, 0, held);
    const view *const *outputs = best.batch.views + VALUES;
    TRY(make_pair(ctx, row, outputs, held, copies));
    for (int i = 0; i < 2 && outputs[i]; i++) TRY(copy_view(ctx, &copies[i], outputs[i]));
    task.left = vectors_of(copies, copies + 1, axis);
  }
  const sort_task order = order_of(winners->type, descending ? SB_DESCENDING : 0);
  return run_merge(ctx, &order, position_size(row), &task);
}

__attribute__((noinline)) static sb_status run_pieces(sb_context *ctx, const batch *b, const bool *descending) {
  batch row = *b;
  view stand_in[2], winners[2];
  if (!b->views[VALUES]) {
    TRY(make_pair(ctx, b, (const view *[]){b->views[IN], NULL}, k_of(b), stand_in));
    row.views[VALUES] = stand_in;
  }
  const int kept = ctx->scratch_count;
  for (int64_t first = 0; first < b->views[IN]->count; first += b->piece) {
    TRY(find_winners(ctx, &row, first, descending, winners));
    TRY(merge_winners(ctx, &row, first, *descending, winners));
    release_scratch(ctx, kept);
  }
  return SB_OK;
}

static sb_status run_batch(sb_context *ctx, const batch *b, const void *descending) {
  return b->piece ? run_pieces(ctx, b, descending) : run_whole(ctx, b, descending);
}

static sb_status run(sb_context *ctx, const view *values, const view *positions, const view *in, int axis,
                     bool descending) {
  batch whole;
  whole.views[IN] = in;
  whole.views[VALUES] = values;
  whole.views[POSITIONS] = positions;
  whole.views[UNUSED] = NULL;
  whole.is_reserved = whole.lends = false;
  whole.piece = 0;
  choose_row_order(&whole.order, whole.views, BATCH_VIEWS, axis);
  if (needs_packing(&whole.order, in)) {
    const sort_task order = order_of(in->type, descending ? SB_DESCENDING : 0);
    bool is_done = false;
    TRY(sort_strided(ctx, &order, whole.views, axis, &is_done));
    if (is_done) return SB_OK;
  }
  const batched_work work = {need,
                             run_batch,
                             &descending,
                             copied_bytes(&whole) * (ONE_COPY + OVERHEAD),
                             (int)key_size(&whole),
                             positions ? 4 : 0,
                             .is_frugal = k_of(&whole) <= lesser(SMALL_K, in->shape[axis] / SMALL_K_RATIO)};
  return run_in_batches(ctx, &whole, &work);
}

static sb_status top_k(sb_context *ctx, const sb_tensor *values_tensor, const sb_tensor *positions_tensor,
                       const sb_tensor *in_tensor, int axis, uint32_t flags) {
  view outputs[2], in;
  const view *values = values_tensor ? &outputs[0] : NULL, *positions = positions_tensor ? &outputs[1] : NULL;
  const view *out = values ? values : &outputs[1];
  TRY(check_top_outputs(values_tensor, positions_tensor, outputs));
  TRY(check_whole_input(ctx, "in", in_tensor, &in));
  TRY(check_top_call(values, positions, &in, &axis, flags));
  TRY(check_k(out, &in, axis));
  return out->count ? run(ctx, values, positions, &in, axis, !flags) : SB_OK;
}

sb_status sb_top_k(sb_context *ctx, const sb_tensor *values, const sb_tensor *positions, const sb_tensor *in, int axis,
                   uint32_t flags) {
  RETURN_CALL(ctx, top_k(ctx, values, positions, in, axis, flags));
}
