#include "structs.h"

static int64_t size_of(sb_dtype type) {
  static const int8_t sizes[SB_C128 + 1] = {0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16};
  return type > 0 && type <= SB_C128 ? sizes[type] : 0;
}

bool find_structs(structs *found, const sb_tensor *carrier, sb_dtype type) {
  int rank = carrier->rank - 1;
  int64_t size = type - SB_BYTES(0), part = size_of(carrier->dtype);
  if (rank < 0 || rank > MOST_AXES || !part || size % part || carrier->shape[rank] != size / part) return false;
  found->tensor = (sb_tensor){carrier->data, type, rank, carrier->shape};
  for (int a = 0; a < rank; a++) {
    if (!carrier->shape[a]) return true; /* the strides of an empty array may be anything */
  }
  if (!carrier->strides) return true;
  int64_t width = carrier->shape[rank];
  for (int a = 0; a < rank; a++) {
    if (carrier->shape[a] > 1 && carrier->strides[a] % width) return false;
    found->strides[a] = carrier->strides[a] / width;
  }
  found->tensor.strides = found->strides;
  return width == 1 || carrier->strides[rank] == 1;
}
