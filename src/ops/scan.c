#include "ops/scan.h"

#include "core/overlap.h"
#include "ops/arguments.h"
#include "ops/input.h"
#include "ops/types.h"

static sb_status check_shape(const view *out, const view *in, int axis, bool include_initial) {
  bool fits = out->rank == in->rank;
  for (int a = 0; fits && a < in->rank; a++) fits = out->shape[a] - (a == axis && include_initial) == in->shape[a];
  if (fits) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "out has shape %s, but must have in's shape %s%s", shape_text(out).text,
              shape_text(in).text, include_initial ? " with one more along the axis, for SB_INCLUDE_INITIAL" : "");
}

sb_status check_scan(sb_context *ctx, scan_call *c, const sb_tensor *out, const sb_tensor *in) {
  TRY(check_limited_output("out", out, &c->out));
  TRY(check_fused_input(ctx, "in", in, &c->in));
  TRY(drop_output_length(&c->out, c->in.length, "in's length"));
  TRY(check_operator(ctx, &c->out, &c->in, c->op));
  TRY(check_flags(c->flags, SB_EXCLUSIVE | SB_REVERSE | SB_INCLUDE_INITIAL,
                  "SB_EXCLUSIVE, SB_REVERSE and SB_INCLUDE_INITIAL"));
  TRY(check_axis(&c->in, &c->axis));
  TRY(check_shape(&c->out, &c->in, c->axis, c->flags & SB_INCLUDE_INITIAL));
  return check_same_or_disjoint(&c->out, &c->in);
}

sb_status fold_scan(sb_context *ctx, scan_call *c, scan_task *task, folding *order) {
  task->op = c->op;
  task->carries = NULL;
  task->carry_count = 0;
  task->call_bytes = 0;
  task->reversed = c->flags & SB_REVERSE;
  task->exclusive = c->flags & (SB_EXCLUSIVE | SB_INCLUDE_INITIAL);
  task->out_length = c->out.shape[c->axis];
  line_request request = {&c->out, &c->in, (axis_set)1 << c->axis, .is_scan = true, .order = order};
  TRY(fold_lines(ctx, &request, &task->lines, &c->packed_out));
  if (task->reversed) {
    flip_side(&task->lines.in, task->lines.length);
    flip_side(&task->lines.out, task->out_length);
  }
  return SB_OK;
}

sb_status run_scan(sb_context *ctx, scan_call *c) {
  if (c->in.length) {
    settle_length(ctx, &c->in);
    cut_axis(&c->out, 0, c->in.shape[0] + (!c->axis && c->flags & SB_INCLUDE_INITIAL));
  }
  if (!c->in.count) return fill_empty_lines(ctx, &c->out, &c->in, (axis_set)1 << c->axis, c->op);
  scan_task task;
  TRY(fold_scan(ctx, c, &task, NULL));
  TRY(ctx->backend->scan(ctx, &task));
  return unpack_lines(ctx, &c->out, &c->packed_out);
}

/* Flattened, since a small call would notice the steps' own calls. */
__attribute__((flatten)) static sb_status scan(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, int axis,
                                               sb_op op, uint32_t flags) {
  scan_call c; /* mostly views, which would take too long to clear */
  c.axis = axis;
  c.op = op;
  c.flags = flags;
  TRY(check_scan(ctx, &c, out, in));
  return run_scan(ctx, &c);
}

sb_status sb_scan(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, int axis, sb_op op, uint32_t flags) {
  RETURN_CALL(ctx, scan(ctx, out, in, axis, op, flags));
}
