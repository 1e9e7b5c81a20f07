/* The scan of a slice. Its lines are cut into stretches that no carry interrupts: the subtrees that double the lowest
   bit of their position, and then all the rest. Each is one scan task, with the subtrees to its left as carries. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/reserve.h"
#include "ops/pack.h"
#include "ops/partial.h"
#include "ops/scan.h"

enum { MOST_STRETCHES = 64 };

typedef struct stretch {
  int64_t first, length; /* in the slice */
  int row, carry_count;  /* where its carries begin among the rows */
} stretch;

typedef struct slice_scan {
  scan_call call;
  partial_kind kind;
  partial_view before, own; /* either has no subtrees if it was not given */
  scan_task whole;
  folding order;
  int count;
  stretch stretches[MOST_STRETCHES];

  /* Rows of one accumulator for each of the task's lines: each stretch's carries, and from `first_total` on, the total
     of each but the last. */
  int first_total;
  char *rows;
} slice_scan;

/* ---- checks ---- */

static sb_status open_optional(const char *name, const sb_partial *given, const partial_kind *kind, partial_view *p) {
  p->begin = p->end = p->count = 0;
  if (is_no_partial(given)) return SB_OK;
  TRY(open_partial(name, given, p));
  return check_partial_kind(p, kind, "this call");
}

static sb_status check_partials(slice_scan *s, const sb_partial *before, const sb_partial *own) {
  const scan_call *c = &s->call;
  if (c->in.length) return FAIL(SB_ERROR_ARGUMENT, "in has a length, but a slice's shape must say where it ends");
  TRY(describe_partials(&c->in, (axis_set)1 << c->axis, c->out.type, c->op, c->flags & SB_REVERSE, &s->kind));
  TRY(open_optional("before", before, &s->kind, &s->before));
  TRY(open_optional("own", own, &s->kind, &s->own));
  if (s->before.begin) {
    return FAIL(SB_ERROR_ARGUMENT, "before begins at position %" PRId64 ", but must cover all from position 0",
                s->before.begin);
  }
  const int64_t begin = s->before.end, length = c->in.shape[c->axis];
  TRY(check_position(&s->kind, begin, length));
  if (is_no_partial(own) || (s->own.begin == begin && s->own.end == begin + length)) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT,
              "own covers positions [%" PRId64 ", %" PRId64 "), but the slice that follows before has [%" PRId64
              ", %" PRId64 ")",
              s->own.begin, s->own.end, begin, begin + length);
}

/* ---- stretches ---- */

static void cut_into_stretches(slice_scan *s) {
  const int64_t begin = s->before.end, end = begin + s->whole.lines.length;
  s->count = s->first_total = 0;
  for (int64_t at = begin; at < end;) {
    int64_t length = s->kind.any_order ? end - at : lesser(at & -at, end - at);
    int carry_count = s->kind.any_order ? s->before.count : __builtin_popcountll((u64)at);
    s->stretches[s->count++] = (stretch){at - begin, length, s->first_total, carry_count};
    s->first_total += carry_count;
    at += length;
  }
}

static char *row_at(const slice_scan *s, char *rows, int row) { return rows + row * s->kind.row_bytes; }

static void skip(side *of, int64_t first, int64_t length) {
  of->data += first * of->axis;
  if (length == 1) of->axis = 0;
}

static scan_task task_of(const slice_scan *s, int k) {
  const stretch *part = &s->stretches[k];
  scan_task task = s->whole;
  task.lines.length = part->length;
  task.out_length = k + 1 < s->count ? part->length : s->whole.out_length - part->first;
  task.carries = row_at(s, s->rows, part->row);
  task.carry_count = part->carry_count;
  skip(&task.lines.in, part->first, part->length);
  skip(&task.lines.out, part->first, task.out_length);
  return task;
}

static sb_status total_stretch(sb_context *ctx, const slice_scan *s, int k) {
  const int kept = ctx->scratch_count;
  const int64_t size = dtype_size(s->kind.value_type);
  reduce_task task = {task_of(s, k).lines, s->whole.op};
  const lines *l = &task.lines;
  task.lines.out = (side){row_at(s, s->rows, s->first_total + k), s->kind.value_type,
                          l->outer > 1 ? l->inner * size : 0, 0, l->inner > 1 ? size : 0};
  TRY(ctx->backend->reduce(ctx, &task));
  release_scratch(ctx, kept);
  return SB_OK;
}

/* ---- carries ---- */

/* How the task's lines walk through a partial's row, which is in row-major order. */
typedef struct row_walk {
  int rank;
  int64_t size, offset, shape[MAX_RANK], strides[MAX_RANK];
} row_walk;

static void plan_walk(const slice_scan *s, row_walk *w) {
  int64_t dense[MAX_RANK], stride = w->size = dtype_size(s->kind.value_type);
  for (int a = s->kind.rank - 1; a >= 0; a--) {
    dense[a] = stride;
    if (a != s->call.axis) stride *= s->kind.shape[a];
  }
  folding order = s->order;
  admit(&order, dense);
  w->rank = folded_shape(&order, w->shape);
  w->offset = folded_strides(&order, dense, w->strides);
}

/* Returns the end of what it wrote. */
static char *copy_walked(const row_walk *w, int axis, char *to, const char *from) {
  if (axis == w->rank) return (char *)memcpy(to, from, (size_t)w->size) + w->size;
  const int64_t bytes = w->shape[axis] * w->size;
  if (axis + 1 == w->rank && w->strides[axis] == w->size) return (char *)memcpy(to, from, (size_t)bytes) + bytes;
  for (int64_t i = 0; i < w->shape[axis]; i++) to = copy_walked(w, axis + 1, to, from + i * w->strides[axis]);
  return to;
}

static void take_row(const row_walk *w, char *to, const partial_view *p, int row) {
  copy_walked(w, 0, to, p->values + row * p->kind.row_bytes + w->offset);
}

/* As in counting: a stretch's total joins the carries that it completes, and the others stay. */
static sb_status pass_carries_on(sb_context *ctx, const slice_scan *s, char *host, int k) {
  const stretch *from = &s->stretches[k], *to = from + 1;
  const int staying = to->carry_count - 1, completed = from->carry_count - staying;
  char *nearest = row_at(s, host, to->row);
  const char *right = row_at(s, host, s->first_total + k);
  for (int i = 0; i < completed; i++, right = nearest) {
    TRY(join_rows(ctx, &s->kind, nearest, row_at(s, host, from->row + i), right));
  }
  memcpy(row_at(s, nearest, 1), row_at(s, host, from->row + completed), (size_t)(staying * s->kind.row_bytes));
  return SB_OK;
}

/* `host` is the rows themselves, or memory of their size. */
static sb_status list_carries(sb_context *ctx, const slice_scan *s, char *host) {
  const int totals = s->count - 1;
  row_walk walk;
  plan_walk(s, &walk);
  for (int i = 0; i < s->before.count; i++) take_row(&walk, row_at(s, host, i), &s->before, s->before.count - 1 - i);
  if (s->own.count) {
    for (int k = 0; k < totals; k++) take_row(&walk, row_at(s, host, s->first_total + k), &s->own, k);
  } else if (totals && host != s->rows) {
    TRY(ctx->backend->download(ctx, row_at(s, host, s->first_total), row_at(s, s->rows, s->first_total),
                               (size_t)(totals * s->kind.row_bytes)));
  }
  for (int k = 0; k < totals; k++) TRY(pass_carries_on(ctx, s, host, k));
  return host == s->rows ? SB_OK
                         : ctx->backend->upload(ctx, s->rows, host, (size_t)(s->first_total * s->kind.row_bytes));
}

/* Reads all that it needs of the input, which the scans may then overwrite. */
static sb_status prepare_carries(sb_context *ctx, slice_scan *s) {
  const int count = s->first_total + s->count - 1;
  view rows;
  TRY(make_scratch(ctx, s->kind.value_type, (int64_t[]){count, s->kind.lines}, 2, &rows));
  s->rows = rows.data;
  for (int k = 0; !s->own.count && k + 1 < s->count; k++) TRY(total_stretch(ctx, s, k));
  if (ctx->dry) return SB_OK;
  if (runs_on_host(ctx)) return list_carries(ctx, s, s->rows);
  char *host = malloc((size_t)rows.high);
  if (!host) return FAIL(SB_ERROR_MEMORY, "out of memory for %" PRId64 " bytes of carries", rows.high);
  sb_status status = list_carries(ctx, s, host);
  free(host);
  return status;
}

/* ---- scans ---- */

/* `most` gets the scratch of the stretch that takes most. */
static sb_status scan_each(sb_context *ctx, const slice_scan *s, size_t *most) {
  const int kept = ctx->scratch_count;
  *most = 0;
  for (int k = 0; k < s->count; k++) {
    const scan_task task = task_of(s, k);
    TRY(ctx->backend->scan(ctx, &task));
    size_t taken = 0;
    for (int i = kept; i < ctx->scratch_count; i++) taken += ctx->scratch[i].bytes + SCRATCH_ALIGNMENT;
    if (taken > *most) *most = taken;
    release_scratch(ctx, kept);
  }
  return SB_OK;
}

/* A call that fails has written nothing, so a dry run first gets every kernel, and finds the scratch to reserve. */
static sb_status scan_stretches(sb_context *ctx, const slice_scan *s) {
  size_t most = 0;
  if (s->count > 1) {
    const bool dry = ctx->dry;
    ctx->dry = true;
    sb_status planned = scan_each(ctx, s, &most);
    ctx->dry = dry;
    TRY(planned);
  }
  if (!most) return scan_each(ctx, s, &most);
  reserve r;
  TRY(open_reserve(ctx, most, &r));
  sb_status status = scan_each(ctx, s, &most);
  close_reserve(&r);
  return status;
}

static sb_status partial_scan(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, int axis, sb_op op,
                              uint32_t flags, const sb_partial *before, const sb_partial *own) {
  slice_scan s; /* too large to clear */
  scan_call *c = &s.call;
  c->axis = axis;
  c->op = op;
  c->flags = flags;
  TRY(check_may_wait(ctx));
  TRY(check_scan(ctx, c, out, in));
  TRY(check_partials(&s, before, own));
  if (!s.before.end || !c->out.count) return run_scan(ctx, c);
  if (!c->in.count) return finish_partial(ctx, out, before); /* the initial value alone */
  TRY(fold_scan(ctx, c, &s.whole, &s.order));
  s.whole.call_bytes = (double)c->in.count * (double)(dtype_size(c->in.type) + dtype_size(c->out.type));
  cut_into_stretches(&s);
  TRY(prepare_carries(ctx, &s));
  TRY(scan_stretches(ctx, &s));
  return unpack_lines(ctx, &c->out, &c->packed_out);
}

sb_status sb_partial_scan(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, int axis, sb_op op,
                          uint32_t flags, const sb_partial *before, const sb_partial *own) {
  RETURN_CALL(ctx, partial_scan(ctx, out, in, axis, op, flags, before, own));
}
