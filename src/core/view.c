#include "core/view.h"

#include "core/overlap.h"

static sb_status check_fields(const char *name, const sb_tensor *t, bool takes_length) {
  if (!t) return FAIL(SB_ERROR_ARGUMENT, "%s is NULL, but must point to an sb_tensor", name);
  if (!is_number(t->dtype) && !is_opaque(t->dtype)) {
    return FAIL(SB_ERROR_TYPE, "%s has dtype %d, which is neither SB_BOOL to SB_C128 nor SB_BYTES(1) to SB_BYTES(%d)",
                name, t->dtype, LARGEST_OPAQUE);
  }
  if (t->rank < 0 || t->rank > MAX_RANK) {
    return FAIL(SB_ERROR_ARGUMENT, "%s has rank %d, but a rank is 0 to %d", name, t->rank, MAX_RANK);
  }
  if (t->rank && !t->shape) return FAIL(SB_ERROR_ARGUMENT, "%s has rank %d, but its shape is NULL", name, t->rank);
  if (t->length && !takes_length)
    return FAIL(SB_ERROR_ARGUMENT, "%s has a length, but this operation takes none there; set it to NULL", name);
  if (t->map) return FAIL(SB_ERROR_ARGUMENT, "%s has a map, but only an input can; set it to NULL", name);
  if (t->reserved[0] || t->reserved[1]) {
    return FAIL(SB_ERROR_ARGUMENT, "%s has reserved fields that are not zero; initialise the whole sb_tensor", name);
  }
  return SB_OK;
}

static sb_status count_elements(view *v) {
  int64_t count = 1, bytes = 0;
  bool empty = false, overflows = false;
  for (int a = 0; a < v->rank; a++) {
    if (v->shape[a] < 0) {
      return FAIL(SB_ERROR_ARGUMENT, "%s has shape %s, but a length cannot be negative", v->name, shape_text(v).text);
    }
    empty |= v->shape[a] == 0;
    overflows |= __builtin_mul_overflow(count, v->shape[a], &count);
  }
  if (!empty && (overflows || __builtin_mul_overflow(count, dtype_size(v->type), &bytes) || bytes > LARGEST_TENSOR)) {
    return FAIL(SB_ERROR_ARGUMENT, "%s has shape %s, whose size overflows the limit of 2^60 bytes", v->name,
                shape_text(v).text);
  }
  v->count = empty ? 0 : count;
  return SB_OK;
}

/* Turns the strides of a tensor that is not empty into bytes, and finds the bytes it spans. */
static sb_status measure(view *v, const int64_t *strides) {
  int64_t size = dtype_size(v->type), dense = 1, low = 0, high = size;
  for (int a = v->rank - 1; a >= 0; a--) {
    int64_t stride = v->shape[a] == 1 ? 0 : strides ? strides[a] : dense, reach = 0;
    bool overflows = __builtin_mul_overflow(stride, size, &v->strides[a]) ||
                     __builtin_mul_overflow(v->strides[a], v->shape[a] - 1, &reach) || reach > LARGEST_TENSOR ||
                     reach < -LARGEST_TENSOR;
    if (!overflows) *(reach < 0 ? &low : &high) += reach;
    if (overflows || high - low > LARGEST_TENSOR) {
      return FAIL(SB_ERROR_ARGUMENT, "%s has shape %s and strides %s, whose span overflows the limit of 2^60 bytes",
                  v->name, shape_text(v).text, tuple_text(strides, strides ? v->rank : 0).text);
    }
    dense *= v->shape[a];
  }
  v->low = low;
  v->high = high;
  return SB_OK;
}

static sb_status check_address(const view *v) {
  uintptr_t address = (uintptr_t)v->data;
  if (!address) return FAIL(SB_ERROR_ARGUMENT, "%s has shape %s, but its data is NULL", v->name, shape_text(v).text);
  if (address & (uintptr_t)(dtype_alignment(v->type) - 1)) {
    return FAIL(SB_ERROR_ARGUMENT, "%s has its data at %p, but %s must be aligned to %d bytes", v->name,
                (void *)v->data, dtype_text(v->type).text, (int)dtype_alignment(v->type));
  }
  if ((uint64_t)-v->low >= address || (uint64_t)v->high > UINTPTR_MAX - address) {
    return FAIL(SB_ERROR_ARGUMENT, "%s has its data at %p, and from there its strides overflow the address space",
                v->name, (void *)v->data);
  }
  return SB_OK;
}

/* The usual tensor, in one pass and with no message to prepare: a number's type, not empty, no length, and a shape
   and strides far from any limit. False for all others, right or wrong. `strides` are the tensor's. */
INLINE bool is_plain(const sb_tensor *t, const int64_t *strides, view *v) {
  enum { PLAIN_RANK = 16, PLAIN_BITS = 26 }; /* so that the span, in bytes, stays below 2^60 */
  const int64_t *shape = t->shape;
  if (!is_number(t->dtype) || (unsigned)t->rank > PLAIN_RANK || (!shape && t->rank)) return false;
  if ((uintptr_t)t->map | (uintptr_t)t->length | t->reserved[0] | t->reserved[1]) return false;
  int64_t size = dtype_size(t->dtype), count = 1, low = 0, high = size;
  for (int64_t a = t->rank - 1; a >= 0; a--) {
    int64_t length = shape[a], stride = length == 1 ? 0 : strides ? strides[a] : count;
    if (((uint64_t)length - 1) >> PLAIN_BITS || (count *= length) >> PLAIN_BITS) return false;
    if (strides && ((uint64_t)stride + (1 << (PLAIN_BITS - 1))) >> PLAIN_BITS) return false;
    v->strides[a] = stride *= size;
    low += strides && stride < 0 ? stride * (length - 1) : 0;
    high += strides && stride > 0 ? stride * (length - 1) : 0;
  }
  v->count = count;
  v->low = low;
  v->high = strides ? high : count * size;
  return (intptr_t)t->data > -low && !((uintptr_t)t->data & (uintptr_t)(size - 1));
}

INLINE void name_view(const char *name, const sb_tensor *tensor, view *v) {
  v->name = name;
  v->data = tensor->data;
  v->type = tensor->dtype;
  v->rank = tensor->rank;
  v->shape = tensor->shape;
  v->length = NULL;
  v->expression = NULL;
}

__attribute__((noinline)) static sb_status check_in_full(const char *name, const sb_tensor *tensor, bool takes_length,
                                                         view *checked) {
  TRY(check_fields(name, tensor, takes_length));
  name_view(name, tensor, checked);
  TRY(count_elements(checked));
  if (checked->count) {
    TRY(measure(checked, tensor->strides));
    TRY(check_address(checked));
  } else {
    checked->low = checked->high = 0;
    for (int a = 0; a < checked->rank; a++) checked->strides[a] = 0;
  }
  return give_length(checked, tensor->length);
}

sb_status give_length(view *v, const int64_t *length) {
  if (length && !v->rank) {
    return FAIL(SB_ERROR_ARGUMENT, "%s has a length, but has rank 0 and so no axis to cut; set it to NULL", v->name);
  }
  if ((uintptr_t)length % sizeof *length) {
    return FAIL(SB_ERROR_ARGUMENT, "%s has its length at %p, but an i64 must be aligned to 8 bytes", v->name,
                (const void *)length);
  }
  v->length = length;
  return SB_OK;
}

/* Not inlined, so that a dense tensor's check has no registers to save. */
__attribute__((noinline)) static sb_status check_strided(const char *name, const sb_tensor *tensor, bool takes_length,
                                                         view *checked) {
  if (!tensor || !is_plain(tensor, tensor->strides, checked)) return check_in_full(name, tensor, takes_length, checked);
  name_view(name, tensor, checked);
  return SB_OK;
}

sb_status check_read(const char *name, const sb_tensor *tensor, bool takes_length, view *checked) {
  if (!tensor || tensor->strides || !is_plain(tensor, NULL, checked))
    return check_strided(name, tensor, takes_length, checked);
  name_view(name, tensor, checked);
  return SB_OK;
}

__attribute__((noinline)) static sb_status check_strided_output(const char *name, const sb_tensor *tensor,
                                                                bool takes_length, view *checked) {
  TRY(check_strided(name, tensor, takes_length, checked));
  if ((checked->rank == 1 && checked->strides[0]) || !may_overlap_itself(checked)) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT,
              "%s has shape %s and strides %s, so it may overlap itself; each stride of an output must step over all "
              "the smaller ones",
              name, shape_text(checked).text, tuple_text(tensor->strides, tensor->rank).text);
}

sb_status check_written(const char *name, const sb_tensor *tensor, bool takes_length, view *checked) {
  return (tensor && tensor->strides ? check_strided_output : check_read)(name, tensor, takes_length, checked);
}

void cut_axis(view *v, int axis, int64_t entries) {
  if (entries == v->shape[axis]) return;
  v->count = v->count / v->shape[axis] * entries;
  for (int a = 0; a < v->rank; a++) {
    v->cut_shape[a] = a == axis ? entries : v->shape[a];
    if (!v->count || v->cut_shape[a] == 1) v->strides[a] = 0;
  }
  v->shape = v->cut_shape;
}
