#include "ops/arguments.h"

#include "ops/input.h"

sb_status check_axes(const view *in, const int *axes, int count, axis_set *along) {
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

sb_status check_scalar_output(const char *name, int64_t *scalar, view *checked) {
  static const int64_t none = 0;
  return check_output(name, &(sb_tensor){.data = scalar, .dtype = SB_I64, .rank = !scalar, .shape = &none}, checked);
}

sb_status check_optional_output(const char *name, const sb_tensor *tensor, sb_dtype otherwise, view *checked) {
  static const int64_t none = 0;
  return check_limited_output(name, tensor ? tensor : &(sb_tensor){.dtype = otherwise, .rank = 1, .shape = &none},
                              checked);
}

sb_status check_result_vector(const char *name, const sb_tensor *tensor, sb_dtype otherwise, const int64_t *count,
                              view *checked) {
  TRY(check_optional_output(name, tensor, otherwise, checked));
  TRY(drop_output_length(checked, count, "count"));
  return check_vector(checked);
}

sb_status check_companion(sb_context *ctx, const char *name, const sb_tensor *tensor, const view *leader,
                          view *checked) {
  TRY(check_limited_input(ctx, name, tensor, checked));
  if (checked->length && checked->length != leader->length) {
    return FAIL(SB_ERROR_ARGUMENT, "%s has a length, but it must be NULL or the same pointer as the length of %s", name,
                leader->name);
  }
  checked->length = NULL;
  return check_same_shape(checked, leader);
}

sb_status unite_lengths(view *a, view *b) {
  const view *with = a->length ? a : b, *other = a->length ? b : a;
  if (other->length && other->length != with->length) {
    return FAIL(SB_ERROR_ARGUMENT, "%s and %s both have a length, but then it must be the same pointer", a->name,
                b->name);
  }
  if (with->length && !other->rank) {
    return FAIL(SB_ERROR_ARGUMENT, "%s has a length, but %s has rank 0, so the two have no axis in common", with->name,
                other->name);
  }
  a->length = b->length = with->length;
  return SB_OK;
}

sb_status check_vector(const view *v) {
  if (v->rank == 1) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "%s has shape %s, but must be a vector", v->name, shape_text(v).text);
}

sb_status check_same_shape(const view *out, const view *in) {
  if (has_shape(out, in->shape, in->rank)) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "%s has shape %s, but must have the shape of %s, %s", out->name, shape_text(out).text,
              in->name, shape_text(in).text);
}

bool has_rows_of(const view *out, const view *in, int first) {
  bool fits = out->rank - 1 == in->rank - first;
  for (int a = 1; fits && a < out->rank; a++) fits = out->shape[a] == in->shape[first + a - 1];
  return fits;
}
