#include "ops/pack.h"

#include "ops/copy.h"
#include "ops/map_layout.h"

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

sb_status make_scratch_like(sb_context *ctx, const view *like, const folding *outer, const folding *inner, view *made) {
  TRY(make_scratch(ctx, like->type, like->shape, like->rank, made));
  made->length = like->length;
  lay_densely(made, outer, lay_densely(made, inner, dtype_size(like->type)));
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
