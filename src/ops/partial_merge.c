/* Merging and finishing partials, whose values are in the host's memory. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cpu/cpu.h"
#include "ops/copy.h"
#include "ops/lines.h"
#include "ops/partial.h"
#include "ops/reduce.h"

static bool joins_on_host(const partial_kind *kind) {
  return kind->op < FIRST_DEFINED || find_operator(kind->op)->loop;
}

/* Each line has two elements, a row apart. */
static sb_status join_on_device(sb_context *ctx, const partial_kind *kind, char *out, const char *left,
                                const char *right) {
  int64_t pitch = divide_up(kind->row_bytes, dtype_size(kind->value_type) * SCRATCH_ALIGNMENT) *
                  dtype_size(kind->value_type) * SCRATCH_ALIGNMENT;
  int64_t step = kind->lines > 1 ? dtype_size(kind->value_type) : 0;
  int kept = ctx->scratch_count;
  void *scratch = NULL;
  TRY(check_may_wait(ctx));
  TRY(take_scratch(ctx, (size_t)(3 * pitch), &scratch));
  char *rows = scratch;
  if (!ctx->dry) TRY(ctx->backend->upload(ctx, rows, left, (size_t)kind->row_bytes));
  if (!ctx->dry) TRY(ctx->backend->upload(ctx, rows + pitch, right, (size_t)kind->row_bytes));
  lines pairs = {
      1, 2, kind->lines, {rows + 2 * pitch, kind->value_type, 0, 0, step}, {rows, kind->value_type, 0, pitch, step}};
  TRY(ctx->backend->reduce(ctx, &(reduce_task){pairs, kind->op}));
  if (!ctx->dry) TRY(ctx->backend->download(ctx, out, pairs.out.data, (size_t)kind->row_bytes));
  release_scratch(ctx, kept);
  return SB_OK;
}

sb_status join_rows(sb_context *ctx, const partial_kind *kind, char *out, const char *left, const char *right) {
  if (!kind->lines) return SB_OK;
  if (!joins_on_host(kind)) return join_on_device(ctx, kind, out, left, right);
  return ctx->dry ? SB_OK : cpu_join(ctx, kind->op, kind->value_type, out, left, right, kind->lines);
}

static const char *row_of(const partial_view *p, int number) { return p->values + number * p->kind.row_bytes; }

/* For a partial whose operator is about to be used. */
static sb_status open_operand(const sb_context *ctx, const char *name, const sb_partial *partial, partial_view *p) {
  TRY(open_partial(name, partial, p));
  if (!p->kind.op) {
    return FAIL(SB_ERROR_ARGUMENT,
                "%s has %s, which this process has not defined; define it with the same type, body and identity", name,
                operator_text(&p->kind).text);
  }
  if (joins_on_host(&p->kind) || !runs_on_host(ctx)) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "%s has %s, which was defined with no loop, so it runs only on GPUs", name,
              operator_text(&p->kind).text);
}

/* ---- merge ---- */

static sb_status check_neighbours(const partial_view *first, const partial_view *second) {
  TRY(check_partial_kind(second, &first->kind, first->name));
  if (first->end == second->begin) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT,
              "first covers [%" PRId64 ", %" PRId64 ") and second [%" PRId64 ", %" PRId64
              "), which are not neighbours: %s; second must begin where first ends",
              first->begin, first->end, second->begin, second->end,
              first->end < second->begin    ? "there is a gap"
              : second->end <= first->begin ? "they are in the wrong order"
                                            : "they overlap");
}

/* At most one subtree of the merged range lies across the seam. The others are those of its two sides. */
typedef struct seam {
  int before, after; /* how many of first's rows, and of second's, stay as they are */
  bool is_crossed;
  subtree last; /* of first, if so */
} seam;

static seam find_seam(const partial_view *first, const partial_view *second) {
  subtree list[MOST_SUBTREES];
  int count = list_subtrees(&first->kind, first->begin, second->end, list);
  if (count == first->count + second->count) return (seam){first->count, second->count};
  int crossing = 0;
  while (crossing + 1 < count && list[crossing + 1].first < first->end * first->kind.width) crossing++;
  list_subtrees(&first->kind, first->begin, first->end, list);
  return (seam){crossing, count - crossing - 1, true, list[first->count - 1]};
}

/* Climbs from first's last subtree. The sibling at each level is the next subtree of one side or the other. */
static sb_status join_across(sb_context *ctx, const partial_view *first, const partial_view *second, const seam *s,
                             char *out) {
  int left = first->count - 1, right = 0;
  const char *own = row_of(first, left);
  for (u64 level = (u64)s->last.length; left > s->before || right < second->count - s->after; level *= 2, own = out) {
    if (left > s->before && (u64)s->last.first & level) {
      TRY(join_rows(ctx, &first->kind, out, row_of(first, --left), own));
    } else {
      TRY(join_rows(ctx, &first->kind, out, own, row_of(second, right++)));
    }
  }
  return SB_OK;
}

static sb_status merge_views(sb_context *ctx, sb_partial *result, const partial_view *first,
                             const partial_view *second) {
  seam s = find_seam(first, second);
  if (ctx->dry) return s.is_crossed ? join_across(ctx, first, second, &s, NULL) : SB_OK;
  sb_partial draft;
  char *values = NULL;
  size_t row_bytes = (size_t)first->kind.row_bytes;
  TRY(draft_partial(&first->kind, first->begin, second->end, &draft, &values));
  memcpy(values, first->values, s.before * row_bytes);
  values += s.before * row_bytes;
  memcpy(values + s.is_crossed * row_bytes, row_of(second, second->count - s.after), s.after * row_bytes);
  sb_status status = s.is_crossed ? join_across(ctx, first, second, &s, values) : SB_OK;
  if (status == SB_OK) seal_partial(result, &draft);
  sb_partial_release(&draft);
  return status;
}

/* With none, a partial is merged with the empty range at its end. */
static sb_status copy_partial(sb_context *ctx, sb_partial *result, const char *name, const sb_partial *partial) {
  partial_view p;
  TRY(open_operand(ctx, name, partial, &p));
  return merge_views(ctx, result, &p, &(partial_view){name, p.kind, p.end, p.end, 0, p.values});
}

sb_status merge_partials(sb_context *ctx, sb_partial *result, const sb_partial *first, const sb_partial *second) {
  TRY(check_result(result));
  if (is_no_partial(first) && is_no_partial(second)) {
    if (!ctx->dry) sb_partial_release(result);
    return SB_OK;
  }
  if (is_no_partial(first)) return copy_partial(ctx, result, "second", second);
  if (is_no_partial(second)) return copy_partial(ctx, result, "first", first);
  partial_view a, b;
  TRY(open_operand(ctx, "first", first, &a));
  TRY(open_operand(ctx, "second", second, &b));
  TRY(check_neighbours(&a, &b));
  return merge_views(ctx, result, &a, &b);
}

sb_status sb_partial_merge(sb_context *ctx, sb_partial *result, const sb_partial *first, const sb_partial *second) {
  RETURN_CALL(ctx, merge_partials(ctx, result, first, second));
}

/* ---- finish ---- */

/* `totals` is a row in the host's memory. */
static sb_status write_totals(sb_context *ctx, const view *out, const partial_kind *kind, char *totals) {
  view row;
  TRY(view_row(kind, totals, &row));
  if (runs_on_host(ctx)) return copy_view(ctx, out, &row);
  bool is_row = out->type == row.type && memcmp(out->strides, row.strides, (size_t)row.rank * sizeof(int64_t)) == 0;
  void *target = out->data;
  if (!is_row) TRY(take_scratch(ctx, (size_t)kind->row_bytes, &target));
  if (!ctx->dry) TRY(ctx->backend->upload(ctx, target, totals, (size_t)kind->row_bytes));
  row.data = target;
  return is_row ? SB_OK : copy_view(ctx, out, &row);
}

/* From position 0 the subtrees get ever smaller, and each is the left child above all that follow it. */
static sb_status finish_in(sb_context *ctx, const view *out, const partial_view *whole, char *totals) {
  memcpy(totals, row_of(whole, whole->count - 1), (size_t)whole->kind.row_bytes);
  for (int i = whole->count - 2; i >= 0; i--) TRY(join_rows(ctx, &whole->kind, totals, row_of(whole, i), totals));
  return write_totals(ctx, out, &whole->kind, totals);
}

static sb_status check_finished(sb_context *ctx, const sb_tensor *tensor, const partial_view *whole,
                                int64_t kept_shape[MAX_RANK], view *out) {
  const partial_kind *kind = &whole->kind;
  TRY(check_output("out", tensor, out));
  if (whole->begin) {
    return FAIL(SB_ERROR_ARGUMENT, "whole covers [%" PRId64 ", %" PRId64 "), but must begin at position 0",
                whole->begin, whole->end);
  }
  if (out->type != kind->type) {
    return FAIL(SB_ERROR_TYPE, "out has type %s, but whole was reduced for %s", dtype_text(out->type).text,
                dtype_text(kind->type).text);
  }
  if (!align_output(out, kind->shape, kind->rank, kind->along, kept_shape)) {
    int64_t short_shape[MAX_RANK];
    int kept = drop_axes(kind->shape, kind->rank, kind->along, short_shape);
    return FAIL(SB_ERROR_ARGUMENT, "out has shape %s, but whole gives %s or %s", shape_text(out).text,
                tuple_text(short_shape, kept).text, tuple_text(kept_shape, kind->rank).text);
  }
  return runs_on_host(ctx) || !out->count ? SB_OK : ctx->backend->reach(ctx, "out", out->data);
}

sb_status finish_partial(sb_context *ctx, const sb_tensor *out, const sb_partial *whole) {
  partial_view p;
  view checked;
  int64_t kept_shape[MAX_RANK];
  TRY(check_may_wait(ctx));
  TRY(open_operand(ctx, "whole", whole, &p));
  TRY(check_finished(ctx, out, &p, kept_shape, &checked));
  if (!p.count || !checked.count) return fill_empty_lines(ctx, &checked, &checked, p.kind.along, p.kind.op);
  char *totals = malloc((size_t)p.kind.row_bytes);
  if (!totals) return FAIL(SB_ERROR_MEMORY, "out of memory for %" PRId64 " bytes of totals", p.kind.row_bytes);
  sb_status status = finish_in(ctx, &checked, &p, totals);
  free(totals);
  return status;
}

sb_status sb_partial_finish(sb_context *ctx, const sb_tensor *out, const sb_partial *whole) {
  RETURN_CALL(ctx, finish_partial(ctx, out, whole));
}
