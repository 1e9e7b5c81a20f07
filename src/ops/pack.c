#include "ops/pack.h"

#include "core/expression.h"
#include "ops/copy.h"

sb_status make_scratch(sb_context *ctx, sb_dtype type, const int64_t *shape, int rank, view *made) {
  void *data = NULL;
  int64_t bytes = dtype_size(type);
  for (int a = 0; a < rank; a++) {
    if (__builtin_mul_overflow(bytes, shape[a], &bytes) || bytes > LARGEST_TENSOR) {
      return FAIL(SB_ERROR_MEMORY, "out of memory: scratch of shape %s is over 2^60 bytes",
                  tuple_text(shape, rank).text);
    }
  }
  TRY(take_scratch(ctx, (size_t)bytes, &data));
  return check_input("scratch", &(sb_tensor){.data = data, .dtype = type, .rank = rank, .shape = shape}, made);
}

/* Gives the axes of `f` dense strides, the innermost `stride`; returns the stride of what would come outside them. */
static int64_t lay_densely(view *packed, const folding *f, int64_t stride) {
  for (int i = f->count - 1; i >= 0; i--) {
    const struct folded_axis *a = &f->axes[i];
    packed->strides[a->axis] = a->backward ? -stride : stride;
    if (a->backward) packed->data += stride * (a->length - 1);
    stride *= a->length;
  }
  return stride;
}

sb_status make_scratch_like(sb_context *ctx, const view *like, const folding *outer, const folding *inner, view *made) {
  TRY(make_scratch(ctx, like->type, like->shape, like->rank, made));
  made->length = like->length;
  lay_densely(made, outer, lay_densely(made, inner, dtype_size(like->type)));
  return SB_OK;
}

static void admit_sources(const expression *e, folding *order) {
  for (int i = 0; i < order->count; i++) order->axes[i].joins = i > 0;
  for (int k = 0; k < e->mapping.source_count; k++) admit(order, e->sources[k].strides);
}

int count_source_loops(const expression *e, folding *order) {
  admit_sources(e, order);
  return count_loops(order);
}

/* A source that is dense in the order of the walk adds no loop to it. */
static sb_status pack_source(sb_context *ctx, const view *mapped, const folding *order, expression_source *s) {
  view spread = *mapped, packed;
  spread.data = s->stored.data;
  spread.type = s->stored.type;
  spread.expression = NULL;
  for (int a = 0; a < spread.rank; a++) spread.strides[a] = s->strides[a];
  TRY(pack_input(ctx, &spread, order, &(folding){0}, &packed));
  s->stored = packed;
  s->stored.rank = 0; /* the shape is borrowed, and scratch overlaps nothing */
  for (int a = 0; a < spread.rank; a++) s->strides[a] = packed.strides[a];
  return SB_OK;
}

sb_status lay_out_mapped(sb_context *ctx, view *mapped, folding *order) {
  expression *e = mapped->expression;
  mapping *m = &e->mapping;
  for (int k = 0; count_source_loops(e, order) > MOST_MAP_LOOPS; k++) {
    if (k == m->source_count) {
      return FAIL(SB_ERROR_ARGUMENT, "the positions and rows in the maps of %s need more than %d nested loops",
                  mapped->name, MOST_MAP_LOOPS);
    }
    if (e->sources[k].stored.count && e->sources[k].role == SOURCE_ELEMENTS) {
      TRY(pack_source(ctx, mapped, order, &e->sources[k]));
    }
  }
  m->rank = folded_shape(order, m->shape);
  for (int k = 0; k < m->source_count; k++) {
    const expression_source *s = &e->sources[k];
    m->sources[k].type = s->stored.type;
    m->sources[k].start = (intptr_t)s->stored.data + folded_strides(order, s->strides, m->sources[k].strides);
  }
  mapped->data = e->mapping.origin;
  lay_densely(mapped, order, dtype_size(m->type));
  return SB_OK;
}

sb_status pack_input(sb_context *ctx, const view *in, const folding *outer, const folding *inner, view *packed) {
  if (!in->expression) {
    TRY(make_scratch_like(ctx, in, outer, inner, packed));
    return copy_view(ctx, packed, in);
  }
  folding order = *outer;
  for (int i = 0; i < inner->count; i++) order.axes[order.count++] = inner->axes[i];
  *packed = *in;
  return lay_out_mapped(ctx, packed, &order);
}

bool folds_in_order(const view *v, axis_set axes, int64_t *step) {
  folding f;
  order_axes(&f, v->shape, axes, NULL);
  admit(&f, v->strides);
  if (count_loops(&f) > 1) return false;
  folded_strides(&f, v->strides, step);
  return true;
}

sb_status fold_in_order(sb_context *ctx, view *v, axis_set axes, int64_t *step) {
  if (folds_in_order(v, axes, step)) return SB_OK;
  view packed;
  folding rows;
  order_axes(&rows, v->shape, all_axes(v->rank), NULL);
  TRY(pack_input(ctx, v, &rows, &(folding){0}, &packed));
  v->data = packed.data;
  for (int a = 0; a < v->rank; a++) v->strides[a] = packed.strides[a];
  folds_in_order(v, axes, step);
  return SB_OK;
}

sb_status fold_to_strand(sb_context *ctx, view *v, strand *folded) {
  int64_t step = 0;
  if (v->count) TRY(fold_in_order(ctx, v, all_axes(v->rank), &step));
  *folded = (strand){v->data, v->type, v->count, step};
  return SB_OK;
}

sb_status fold_together(sb_context *ctx, view *const *views, int count, axis_set axes, int loops, folding *f) {
  order_axes(f, views[0]->shape, axes, views[0]->strides);
  for (int k = 0; k < count; k++) {
    if (views[k]->length) put_axis_0_first(f);
  }
  for (int k = 0; k < count; k++) admit(f, views[k]->strides);
  if (count_loops(f) <= loops) return SB_OK;
  int64_t step = 0;
  for (int k = 0; k < count; k++) TRY(fold_in_order(ctx, views[k], axes, &step));
  order_axes(f, views[0]->shape, axes, NULL);
  return SB_OK;
}

sb_status unpack(sb_context *ctx, const view *out, const view *written) {
  return written->data == out->data ? SB_OK : copy_view(ctx, out, written);
}
