#include "core/overlap.h"
#include "ops/arguments.h"
#include "ops/input.h"
#include "ops/offsets.h"
#include "ops/pack.h"
#include "ops/types.h"

typedef struct segmentation {
  view out, in, offsets;
  int64_t count; /* of segments */
  bool is_scan;
} segmentation;

static sb_status check_tensors(sb_context *ctx, segmentation *s, const sb_tensor *out, const sb_tensor *in,
                               const sb_tensor *offsets) {
  TRY(check_limited_output("out", out, &s->out));
  TRY(check_fused_input(ctx, "in", in, &s->in));
  TRY(check_offsets(ctx, offsets, true, &s->offsets));
  if (!s->in.rank) return FAIL(SB_ERROR_ARGUMENT, "in has rank 0, but segments need an axis 0 to cut");
  s->count = count_segments(&s->offsets);
  return check_disjoint(&s->out, &s->offsets);
}

static sb_status check_reduction(sb_context *ctx, segmentation *s, const sb_tensor *out, const sb_tensor *in,
                                 const sb_tensor *offsets) {
  s->is_scan = false;
  TRY(check_tensors(ctx, s, out, in, offsets));
  TRY(drop_output_length(&s->out, s->offsets.length, "the length of offsets"));
  if (has_rows_of(&s->out, &s->in, 1) && s->out.shape[0] == s->count) return check_disjoint(&s->out, &s->in);
  int64_t shape[MAX_RANK];
  for (int a = 0; a < s->in.rank; a++) shape[a] = a ? s->in.shape[a] : s->count;
  return FAIL(SB_ERROR_ARGUMENT, "out has shape %s, but in %s and offsets %s give %s", shape_text(&s->out).text,
              shape_text(&s->in).text, shape_text(&s->offsets).text, tuple_text(shape, s->in.rank).text);
}

static sb_status run(sb_context *ctx, segmentation *s, int op, uint32_t flags) {
  segment_task task = {.op = op, .exclusive = flags & SB_EXCLUSIVE, .reverse = flags & SB_REVERSE};
  task.segments = settle_segments(ctx, &s->offsets);
  if (!task.segments.count) return SB_OK;
  settle_length(ctx, &s->in);
  task.rows = s->in.shape[0];
  task.rows_limit = limit_of(&s->in, task.rows);
  cut_axis(&s->out, 0, s->is_scan ? task.rows : task.segments.count);

  view written = s->out;
  folding columns;
  columns.count = 0;
  if (written.count) {
    TRY(fold_together(ctx, (view *[]){&s->in, &written}, 2, all_axes(written.rank) - 1, 1, &columns));
    folded_shape(&columns, &task.width);
  }
  task.out = matrix_of(&written, &columns);
  task.in = matrix_of(&s->in, &columns);
  TRY((s->is_scan ? ctx->backend->segment_scan : ctx->backend->segment_reduce)(ctx, &task));
  return unpack(ctx, &s->out, &written);
}

static sb_status reduce(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const sb_tensor *offsets,
                        sb_op op) {
  segmentation s;
  TRY(check_reduction(ctx, &s, out, in, offsets));
  TRY(check_operator(ctx, &s.out, &s.in, op));
  return run(ctx, &s, op, 0);
}

static sb_status find_best(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const sb_tensor *offsets,
                           int op) {
  segmentation s;
  TRY(check_reduction(ctx, &s, out, in, offsets));
  TRY(check_ordered(&s.in, op == OP_ARGMIN ? "argmin" : "argmax"));
  TRY(check_index_range(&s.out, s.in.shape[0] - 1, "positions"));
  return run(ctx, &s, op, 0);
}

static sb_status scan(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const sb_tensor *offsets, sb_op op,
                      uint32_t flags) {
  segmentation s;
  s.is_scan = true;
  TRY(check_tensors(ctx, &s, out, in, offsets));
  TRY(drop_output_length(&s.out, s.in.length, "in's length"));
  TRY(check_operator(ctx, &s.out, &s.in, op));
  TRY(check_flags(flags, SB_EXCLUSIVE | SB_REVERSE, "SB_EXCLUSIVE and SB_REVERSE"));
  TRY(check_same_shape(&s.out, &s.in));
  TRY(check_same_or_disjoint(&s.out, &s.in));
  return run(ctx, &s, op, flags);
}

sb_status sb_segment_reduce(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const sb_tensor *offsets,
                            sb_op op) {
  RETURN_CALL(ctx, reduce(ctx, out, in, offsets, op));
}

sb_status sb_segment_argmin(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const sb_tensor *offsets) {
  RETURN_CALL(ctx, find_best(ctx, out, in, offsets, OP_ARGMIN));
}

sb_status sb_segment_argmax(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const sb_tensor *offsets) {
  RETURN_CALL(ctx, find_best(ctx, out, in, offsets, OP_ARGMAX));
}

sb_status sb_segment_scan(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const sb_tensor *offsets,
                          sb_op op, uint32_t flags) {
  RETURN_CALL(ctx, scan(ctx, out, in, offsets, op, flags));
}
