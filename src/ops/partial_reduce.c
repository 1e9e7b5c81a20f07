/* A slice's partial. The slice is folded once, and its subtrees are then stretches of those lines. */
#include "ops/arguments.h"
#include "ops/copy.h"
#include "ops/input.h"
#include "ops/lines.h"
#include "ops/partial.h"
#include "ops/reduce.h"
#include "ops/types.h"

/* For GPUs. The CPU does better with segments: 9.6 ms against 28 on 2^18 rows of 64 f32, with 7 subtrees. */
enum {
  FEW_SUBTREES = 3, /* up to here, a task for each takes no more launches than one of segments */
  LONG_ROW = 4096,  /* elements; segments give each row a warp, which a short one cannot keep busy */
};

typedef struct slice {
  const partial_kind *kind;
  lines lines; /* whose `out` is the first subtree's row */
  int count;
  int64_t offsets[MOST_SUBTREES + 1]; /* of the subtrees, in the lines */
} slice;

/* Keeps what task.h says of a line of one element. */
static void cut_lines(lines *l, int64_t first, int64_t length) {
  l->in.data += first * l->in.axis;
  l->length = length;
  if (length > 1) return;
  l->in.axis = 0;
  if (l->inner > 1) return;
  *l = (lines){1,
               1,
               l->outer,
               {l->out.data, l->out.type, .inner = l->out.outer},
               {l->in.data, l->in.type, .inner = l->in.outer}};
}

static sb_status total_in_turn(sb_context *ctx, const slice *s, view *row, const view *packed_row) {
  for (int i = 0, kept = ctx->scratch_count; i < s->count; i++, row->data += s->kind->row_bytes) {
    reduce_task task = {s->lines, s->kind->op};
    if (!packed_row->data) task.lines.out.data += i * s->kind->row_bytes;
    cut_lines(&task.lines, s->offsets[i], s->offsets[i + 1] - s->offsets[i]);
    TRY(ctx->backend->reduce(ctx, &task));
    TRY(unpack_lines(ctx, row, packed_row));
    release_scratch(ctx, kept);
  }
  return SB_OK;
}

static bool suits_segments(const sb_context *ctx, const slice *s) {
  const lines *l = &s->lines;
  if (s->count == 1 || (l->outer > 1 && l->inner > 1)) return false;
  return runs_on_host(ctx) || (s->count > FEW_SUBTREES && (l->outer == 1 || l->length >= LONG_ROW));
}

/* As one wide element, whose fill never waits for the stream. */
static sb_status place_offsets(sb_context *ctx, const slice *s, const char **placed) {
  *placed = (const char *)s->offsets;
  if (runs_on_host(ctx)) return SB_OK;
  int bytes = (s->count + 1) * (int)sizeof *s->offsets;
  void *data = NULL;
  view all;
  TRY(take_scratch(ctx, (size_t)bytes, &data));
  TRY(check_input("offsets", &(sb_tensor){data, SB_BYTES(bytes)}, &all));
  *placed = data;
  return fill_view(ctx, &all, s->offsets);
}

/* A segment's tree counts from its own start, so it is the subtree. */
static sb_status total_as_segments(sb_context *ctx, const slice *s) {
  const lines *l = &s->lines;
  const char *offsets = NULL;
  TRY(place_offsets(ctx, s, &offsets));
  segment_task task = {.segments = {offsets, offsets + sizeof(int64_t), sizeof(int64_t), SB_I64, .count = s->count},
                       .rows = l->length,
                       .width = l->outer * l->inner,
                       .out = {l->out.data, l->out.type, 0, s->kind->row_bytes, l->out.outer + l->out.inner},
                       .in = {l->in.data, l->in.type, 0, l->in.axis, l->in.outer + l->in.inner},
                       .op = s->kind->op};
  return ctx->backend->segment_reduce(ctx, &task);
}

sb_status total_subtrees(sb_context *ctx, const partial_kind *kind, const view *in, int64_t position, char *values) {
  if (!in->count) return SB_OK;
  view row, packed_row;
  TRY(view_row(kind, values, &row));
  if (kind->any_order) {
    view used = *in;
    return reduce_view(ctx, &row, &used, kind->along, kind->op);
  }
  slice s;
  subtree list[MOST_SUBTREES];
  s.kind = kind;
  s.count = list_subtrees(kind, position, position + in->shape[cut_axis_of(kind)], list);
  s.offsets[0] = 0;
  for (int i = 0; i < s.count; i++) s.offsets[i + 1] = s.offsets[i] + list[i].length;
  TRY(fold_lines(ctx, &(line_request){.out = &row, .in = in, .along = kind->along}, &s.lines, &packed_row));
  if (kind->reversed) flip_side(&s.lines.in, s.lines.length);
  if (!packed_row.data && suits_segments(ctx, &s)) return total_as_segments(ctx, &s);
  return total_in_turn(ctx, &s, &row, &packed_row);
}

/* `values` is in the host's memory. */
static sb_status fetch_subtrees(sb_context *ctx, const partial_kind *kind, const view *in, int64_t position,
                                char *values, size_t bytes) {
  if (runs_on_host(ctx) || !bytes) return total_subtrees(ctx, kind, in, position, values);
  int kept = ctx->scratch_count;
  void *totals = NULL;
  TRY(take_scratch(ctx, bytes, &totals));
  TRY(total_subtrees(ctx, kind, in, position, totals));
  if (!ctx->dry) TRY(ctx->backend->download(ctx, values, totals, bytes));
  release_scratch(ctx, kept);
  return SB_OK;
}

sb_status reduce_slice(sb_context *ctx, sb_partial *result, const partial_kind *kind, const view *in,
                       int64_t position) {
  int64_t entries = in->shape[cut_axis_of(kind)];
  TRY(check_position(kind, position, entries));
  size_t size = partial_size(kind, position, position + entries);
  if (size == SIZE_MAX) return FAIL(SB_ERROR_MEMORY, "out of memory: the partial is over 2^60 bytes");
  size_t bytes = size - partial_size(kind, 0, 0);
  char *values = (char *)((uintptr_t)1 << IMAGINED_BITS);
  if (ctx->dry) return fetch_subtrees(ctx, kind, in, position, values, bytes);

  sb_partial draft;
  TRY(draft_partial(kind, position, position + entries, &draft, &values));
  sb_status status = fetch_subtrees(ctx, kind, in, position, values, bytes);
  if (status == SB_OK) seal_partial(result, &draft);
  sb_partial_release(&draft);
  return status;
}

static sb_status check_result_type(const sb_context *ctx, sb_dtype dtype, const view *in, sb_op op) {
  view out;
  TRY(check_input("the result", &(sb_tensor){.dtype = dtype, .rank = 1, .shape = &(int64_t){0}}, &out));
  return check_operator(ctx, &out, in, op);
}

sb_status reduce_to_partial(sb_context *ctx, sb_partial *result, sb_dtype dtype, const sb_tensor *in, const int *axes,
                            int count, int64_t position, sb_op op, uint32_t flags) {
  view checked;
  axis_set along = 0;
  partial_kind kind;
  TRY(check_result(result));
  TRY(check_may_wait(ctx));
  TRY(in && in->length ? check_input("in", in, &checked) : check_fused_input(ctx, "in", in, &checked));
  TRY(check_axes(&checked, axes, count, &along));
  if (!along) {
    return FAIL(SB_ERROR_ARGUMENT, "%s, but a partial needs an axis along which the whole is cut",
                checked.rank ? "count is 0" : "in has rank 0");
  }
  TRY(check_result_type(ctx, dtype, &checked, op));
  TRY(check_flags(flags, SB_REVERSE, "SB_REVERSE"));
  TRY(describe_partials(&checked, along, dtype, op, flags & SB_REVERSE, &kind));
  return reduce_slice(ctx, result, &kind, &checked, position);
}

sb_status sb_partial_reduce(sb_context *ctx, sb_partial *result, sb_dtype dtype, const sb_tensor *in, const int *axes,
                            int count, int64_t position, sb_op op, uint32_t flags) {
  RETURN_CALL(ctx, reduce_to_partial(ctx, result, dtype, in, axes, count, position, op, flags));
}
