#include "ops/reduce.h"

#include "core/overlap.h"
#include "ops/arguments.h"
#include "ops/copy.h"
#include "ops/input.h"
#include "ops/lines.h"
#include "ops/pack.h"
#include "ops/types.h"

enum { STAGE_SHARE = 32 }; /* a first stage leaves at most so small a part of the input */

typedef struct reduction {
  view out, in;
  axis_set along;
  int64_t kept_shape[MAX_RANK]; /* in's, with 1 on the reduced axes */
} reduction;

bool align_output(view *out, const int64_t *shape, int rank, axis_set along, int64_t *kept_shape) {
  int64_t short_shape[MAX_RANK];
  for (int a = 0; a < rank; a++) kept_shape[a] = along >> a & 1 ? 1 : shape[a];
  if (has_shape(out, kept_shape, rank)) return true;
  int kept = drop_axes(shape, rank, along, short_shape);
  if (!has_shape(out, short_shape, kept)) return false;
  for (int a = rank - 1; a >= 0; a--) out->strides[a] = along >> a & 1 ? 0 : out->strides[--kept];
  out->rank = rank;
  out->shape = kept_shape;
  return true;
}

static sb_status refuse_output_shape(const reduction *r) {
  int64_t short_shape[MAX_RANK];
  int kept = drop_axes(r->in.shape, r->in.rank, r->along, short_shape);
  return FAIL(SB_ERROR_ARGUMENT, "out has shape %s, but in %s and these axes give %s or %s", shape_text(&r->out).text,
              shape_text(&r->in).text, tuple_text(short_shape, kept).text, tuple_text(r->kept_shape, r->in.rank).text);
}

static sb_status check_reduction(sb_context *ctx, reduction *r, const sb_tensor *out, const sb_tensor *in,
                                 const int *axes, int count) {
  TRY(check_limited_output("out", out, &r->out));
  TRY(check_fused_input(ctx, "in", in, &r->in));
  TRY(check_axes(&r->in, axes, count, &r->along));
  TRY(drop_output_length(&r->out, r->along & 1 ? NULL : r->in.length, "in's length, if axis 0 is kept"));
  if (!align_output(&r->out, r->in.shape, r->in.rank, r->along, r->kept_shape)) return refuse_output_shape(r);
  return check_disjoint(&r->out, &r->in);
}

static void settle(const sb_context *ctx, reduction *r) {
  if (!r->in.length) return;
  settle_length(ctx, &r->in);
  if (!(r->along & 1)) cut_axis(&r->out, 0, r->in.shape[0]);
}

/* For operators to which an element's copies add nothing. */
static void skip_repeats(view *in, axis_set along) {
  for (int a = 0; a < in->rank; a++) {
    if (along >> a & 1 && !in->strides[a]) cut_axis(in, a, 1);
  }
}

static sb_status run(sb_context *ctx, const view *out, const view *in, axis_set along, int op, bool any_order) {
  reduce_task task;
  view packed_out;
  task.op = op;
  line_request request = {.out = out, .in = in, .along = along, .any_order = any_order};
  TRY(fold_lines(ctx, &request, &task.lines, &packed_out));
  TRY(ctx->backend->reduce(ctx, &task));
  return unpack_lines(ctx, out, &packed_out);
}

/* Where the axes make several loops, those of one that can be reduced before the others, and leaves little; or none.
   With an operator that rounds, that is the last loop, if its length makes it a subtree. */
static axis_set first_stage(const view *in, axis_set along, bool any_order, int64_t least_length) {
  if (in->length || in->expression) return 0;
  folding f;
  order_axes(&f, in->shape, along, any_order ? in->strides : NULL);
  admit(&f, in->strides);
  if (count_loops(&f) <= 1) return 0;
  axis_set chosen = 0, loop_axes = 0;
  for (int64_t i = f.count - 1, length = 1; i >= 0; i--) {
    loop_axes |= (axis_set)1 << f.axes[i].axis;
    length *= f.axes[i].length;
    if (length >= least_length && (any_order || is_power_of_two(length))) chosen = loop_axes, least_length = length;
    if (f.axes[i].joins) continue;
    if (!any_order) break;
    loop_axes = 0, length = 1;
  }
  return chosen;
}

static sb_status run_in_stages(sb_context *ctx, const view *out, const view *in, axis_set along, int op,
                               bool any_order) {
  sb_dtype type = ACCUMULATOR_OF(out->type);
  axis_set first = first_stage(in, along, any_order, divide_up(STAGE_SHARE * dtype_size(type), dtype_size(in->type)));
  if (!first) return run(ctx, out, in, along, op, any_order);
  view like = *in, staged;
  folding order;
  like.type = type;
  for (int a = 0; a < in->rank; a++) cut_axis(&like, a, first >> a & 1 ? 1 : in->shape[a]);
  order_axes(&order, like.shape, all_axes(like.rank), in->strides);
  TRY(make_scratch_like(ctx, &like, &order, &(folding){0}, &staged));
  TRY(run(ctx, &staged, in, first, op, any_order));
  return run(ctx, out, &staged, along, op, any_order);
}

sb_status reduce_view(sb_context *ctx, const view *out, view *in, axis_set along, sb_op op) {
  if (!in->count) return fill_empty_lines(ctx, out, in, along, op);
  bool exact = is_exact(op, out->type);
  bool ignores_copies = exact && op != SB_XOR && (out->type == SB_BOOL || (op != SB_SUM && op != SB_PROD));
  if (ignores_copies) skip_repeats(in, along);
  return (along & (along - 1) ? run_in_stages : run)(ctx, out, in, along, op, exact);
}

static sb_status reduce(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const int *axes, int count,
                        sb_op op) {
  reduction r;
  TRY(check_reduction(ctx, &r, out, in, axes, count));
  TRY(check_operator(ctx, &r.out, &r.in, op));
  settle(ctx, &r);
  return reduce_view(ctx, &r.out, &r.in, r.along, op);
}

static sb_status find_best(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const int *axes, int count,
                           int op) {
  reduction r;
  TRY(check_reduction(ctx, &r, out, in, axes, count));
  TRY(check_ordered(&r.in, op == OP_ARGMIN ? "argmin" : "argmax"));
  TRY(check_index_type(&r.out));
  for (int a = 0; a < r.in.rank; a++) {
    if (r.along >> a & 1 && !r.in.shape[a]) {
      return FAIL(SB_ERROR_ARGUMENT, "in has shape %s, but axis %d must not be empty: there is no position to give",
                  shape_text(&r.in).text, a);
    }
  }
  if (!r.out.count) return SB_OK;
  TRY(check_index_range(&r.out, r.in.count / r.out.count - 1, "positions"));
  settle(ctx, &r);
  if (!r.in.count) return fill_view(ctx, &r.out, &(int64_t){-1}); /* which begins with the -1 of an i32 */
  return run(ctx, &r.out, &r.in, r.along, op, false);
}

sb_status sb_reduce(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const int *axes, int count, sb_op op) {
  RETURN_CALL(ctx, reduce(ctx, out, in, axes, count, op));
}

sb_status sb_argmin(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const int *axes, int count) {
  RETURN_CALL(ctx, find_best(ctx, out, in, axes, count, OP_ARGMIN));
}

sb_status sb_argmax(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const int *axes, int count) {
  RETURN_CALL(ctx, find_best(ctx, out, in, axes, count, OP_ARGMAX));
}
