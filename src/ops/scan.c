#include "core/overlap.h"
#include "ops/arguments.h"
#include "ops/input.h"
#include "ops/lines.h"
#include "ops/types.h"

static sb_status check_shape(const view *out, const view *in, int axis, bool include_initial) {
  bool fits = out->rank == in->rank;
  for (int a = 0; fits && a < in->rank; a++) fits = out->shape[a] - (a == axis && include_initial) == in->shape[a];
  if (fits) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "out has shape %s, but must have in's shape %s%s", shape_text(out).text,
              shape_text(in).text, include_initial ? " with one more along the axis, for SB_INCLUDE_INITIAL" : "");
}

static void flip(side *s, int64_t length) {
  s->data += s->axis * (length - 1);
  s->axis = -s->axis;
}

static sb_status scan(sb_context *ctx, const sb_tensor *out_tensor, const sb_tensor *in_tensor, int axis, sb_op op,
                      uint32_t flags) {
  view out, in, packed_out;
  TRY(check_limited_output("out", out_tensor, &out));
  TRY(check_fused_input(ctx, "in", in_tensor, &in));
  TRY(drop_output_length(&out, in.length, "in's length"));
  TRY(check_operator(ctx, &out, &in, op));
  TRY(check_flags(flags, SB_EXCLUSIVE | SB_REVERSE | SB_INCLUDE_INITIAL,
                  "SB_EXCLUSIVE, SB_REVERSE and SB_INCLUDE_INITIAL"));
  TRY(check_axis(&in, &axis));
  TRY(check_shape(&out, &in, axis, flags & SB_INCLUDE_INITIAL));
  TRY(check_same_or_disjoint(&out, &in));
  if (in.length) {
    settle_length(ctx, &in);
    cut_axis(&out, 0, in.shape[0] + (!axis && flags & SB_INCLUDE_INITIAL));
  }
  axis_set along = (axis_set)1 << axis;
  if (!in.count) return fill_empty_lines(ctx, &out, &in, along, op);

  scan_task task;
  task.op = op;
  task.carry_count = 0;
  task.reversed = flags & SB_REVERSE;
  task.exclusive = flags & (SB_EXCLUSIVE | SB_INCLUDE_INITIAL);
  task.out_length = out.shape[axis];
  line_request request = {.out = &out, .in = &in, .along = along, .is_scan = true};
  TRY(fold_lines(ctx, &request, &task.lines, &packed_out));
  if (flags & SB_REVERSE) {
    flip(&task.lines.in, task.lines.length);
    flip(&task.lines.out, task.out_length);
  }
  TRY(ctx->backend->scan(ctx, &task));
  return unpack_lines(ctx, &out, &packed_out);
}

sb_status sb_scan(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, int axis, sb_op op, uint32_t flags) {
  RETURN_CALL(ctx, scan(ctx, out, in, axis, op, flags));
}
