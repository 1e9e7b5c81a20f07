#include <inttypes.h>

#include "core/overlap.h"
#include "ops/copy.h"
#include "ops/lines.h"
#include "ops/types.h"

typedef struct reduction {
  view out, in;
  axis_set along;
  int64_t kept_shape[MAX_RANK]; /* in's, with 1 on the reduced axes */
  int64_t distinct_shape[MAX_RANK];
} reduction;

static sb_status check_axes(const view *in, const int *axes, int count, axis_set *along) {
  if (count < -1 || count > in->rank) {
    return FAIL(SB_ERROR_ARGUMENT, "count is %d, but in has rank %d, so it must be 0 to %d axes, or -1 for all", count,
                in->rank, in->rank);
  }
  if (count > 0 && !axes) return FAIL(SB_ERROR_ARGUMENT, "axes is NULL, but count is %d", count);
  *along = count < 0 ? all_axes(in->rank) : 0;
  for (int i = 0; i < count; i++) {
    int axis = axes[i];
    TRY(check_axis(in, &axis));
    if (*along >> axis & 1) return FAIL(SB_ERROR_ARGUMENT, "axes repeats axis %d, but must name each once", axis);
    *along |= (axis_set)1 << axis;
  }
  return SB_OK;
}

/* Gives `out` the reduced axes, with length 1, if it lacks them. */
static sb_status align_output(reduction *r) {
  int64_t short_shape[MAX_RANK];
  int kept = 0;
  for (int a = 0; a < r->in.rank; a++) {
    r->kept_shape[a] = r->along >> a & 1 ? 1 : r->in.shape[a];
    if (!(r->along >> a & 1)) short_shape[kept++] = r->in.shape[a];
  }
  if (has_shape(&r->out, r->kept_shape, r->in.rank)) return SB_OK;
  if (!has_shape(&r->out, short_shape, kept)) {
    return FAIL(SB_ERROR_ARGUMENT, "out has shape %s, but in %s and these axes give %s or %s", shape_text(&r->out).text,
                shape_text(&r->in).text, tuple_text(short_shape, kept).text,
                tuple_text(r->kept_shape, r->in.rank).text);
  }
  for (int a = r->in.rank - 1; a >= 0; a--) r->out.strides[a] = r->along >> a & 1 ? 0 : r->out.strides[--kept];
  r->out.rank = r->in.rank;
  r->out.shape = r->kept_shape;
  return SB_OK;
}

static sb_status check_reduction(reduction *r, const sb_tensor *out, const sb_tensor *in, const int *axes, int count) {
  TRY(check_output("out", out, &r->out));
  TRY(check_input("in", in, &r->in));
  TRY(check_axes(&r->in, axes, count, &r->along));
  TRY(align_output(r));
  return check_disjoint(&r->out, &r->in);
}

/* For operators to which an element's copies add nothing. A broadcast input might otherwise be packed in full. */
static void skip_repeats(reduction *r) {
  for (int a = 0; a < r->in.rank; a++) {
    bool repeats = r->along >> a & 1 && !r->in.strides[a];
    r->distinct_shape[a] = repeats ? 1 : r->in.shape[a];
    if (repeats) r->in.count /= r->in.shape[a];
  }
  r->in.shape = r->distinct_shape;
}

static sb_status run(sb_context *ctx, const reduction *r, int op, bool any_order) {
  reduce_task task;
  view packed_out;
  task.op = op;
  line_request request = {.out = &r->out, .in = &r->in, .along = r->along, .any_order = any_order};
  TRY(fold_lines(ctx, &request, &task.lines, &packed_out));
  TRY(ctx->backend->reduce(ctx, &task));
  return unpack_lines(ctx, &r->out, &packed_out);
}

static sb_status reduce(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const int *axes, int count,
                        sb_op op) {
  reduction r;
  TRY(check_reduction(&r, out, in, axes, count));
  TRY(check_combination(&r.out, &r.in, op));
  if (!r.in.count) return fill_empty_result(ctx, &r.out, op);
  bool picks_one = op == SB_MIN || op == SB_MAX || r.out.type == SB_BOOL;
  if (picks_one) skip_repeats(&r);
  return run(ctx, &r, op, picks_one || IS_INTEGER(r.out.type));
}

static sb_status find_best(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const int *axes, int count,
                           int op) {
  reduction r;
  TRY(check_reduction(&r, out, in, axes, count));
  TRY(check_ordered(&r.in, op == OP_ARGMIN ? "argmin" : "argmax"));
  TRY(check_index_type(&r.out));
  for (int a = 0; a < r.in.rank; a++) {
    if (r.along >> a & 1 && !r.in.shape[a]) {
      return FAIL(SB_ERROR_ARGUMENT, "in has shape %s, but axis %d must not be empty: there is no position to give",
                  shape_text(&r.in).text, a);
    }
  }
  if (!r.out.count) return SB_OK;
  int64_t last = r.in.count / r.out.count - 1;
  if (r.out.type == SB_I32 && last > INT32_MAX) {
    return FAIL(SB_ERROR_TYPE, "out has type i32, but positions up to %" PRId64 " need i64", last);
  }
  return run(ctx, &r, op, false);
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
