#include "core/overlap.h"
#include "ops/arguments.h"
#include "ops/copy.h"
#include "ops/input.h"
#include "ops/lines.h"
#include "ops/types.h"

typedef struct reduction {
  view out, in;
  axis_set along;
  int64_t kept_shape[MAX_RANK]; /* in's, with 1 on the reduced axes */
} reduction;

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

static sb_status check_reduction(sb_context *ctx, reduction *r, const sb_tensor *out, const sb_tensor *in,
                                 const int *axes, int count) {
  TRY(check_limited_output("out", out, &r->out));
  TRY(check_fused_input(ctx, "in", in, &r->in));
  TRY(check_axes(&r->in, axes, count, &r->along));
  TRY(drop_output_length(&r->out, r->along & 1 ? NULL : r->in.length, "in's length, if axis 0 is kept"));
  TRY(align_output(r));
  return check_disjoint(&r->out, &r->in);
}

static void settle(const sb_context *ctx, reduction *r) {
  if (!r->in.length) return;
  settle_length(ctx, &r->in);
  if (!(r->along & 1)) cut_axis(&r->out, 0, r->in.shape[0]);
}

/* For operators to which an element's copies add nothing. A broadcast input might otherwise be packed in full. */
static void skip_repeats(reduction *r) {
  for (int a = 0; a < r->in.rank; a++) {
    if (r->along >> a & 1 && !r->in.strides[a]) cut_axis(&r->in, a, 1);
  }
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
  TRY(check_reduction(ctx, &r, out, in, axes, count));
  TRY(check_operator(ctx, &r.out, &r.in, op));
  settle(ctx, &r);
  if (!r.in.count) return fill_empty_lines(ctx, &r.out, &r.in, r.along, op);
  if (op >= FIRST_DEFINED) return run(ctx, &r, op, false);
  bool is_bool = r.out.type == SB_BOOL;
  bool ignores_copies = op == SB_MIN || op == SB_MAX || op == SB_AND || op == SB_OR || (is_bool && op != SB_XOR);
  if (ignores_copies) skip_repeats(&r);
  return run(ctx, &r, op, ignores_copies || is_bool || IS_INTEGER(r.out.type));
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
