#include "toolchain/imagined.h"

#include "element/types.h"

static uintptr_t new_address(void) {
  static uintptr_t last;
  return last += (uintptr_t)1 << 40;
}

const sb_tensor *imagine(imagined *t, sb_dtype type, const int64_t *shape, layout how) {
  int64_t stride = how == EVERY_OTHER ? 2 : how != BROADCAST;
  for (int i = 0; i < 3; i++) {
    int axis = how == TRANSPOSED ? i : 2 - i;
    t->strides[axis] = stride;
    stride *= shape[axis];
  }
  int shift = how == SHIFTED ? SIZE_OF(type) >> IS_COMPLEX(type) : 0;
  t->tensor = (sb_tensor){(void *)(new_address() + shift), type, 3, shape, t->strides};
  return &t->tensor;
}

sb_tensor *imagine_dense(sb_tensor *t, sb_dtype type, int rank, const int64_t *shape) {
  *t = (sb_tensor){(void *)new_address(), type, rank, shape};
  return t;
}

sb_tensor *with_length(sb_tensor *t) {
  t->length = (const int64_t *)new_address();
  return t;
}
