/* Arrays for the tests of shapes that random cases seldom have. */
#ifndef SB_SUITE_ODD_SHAPES_H
#define SB_SUITE_ODD_SHAPES_H

#include "suite/groups.h"

static inline void draw_numbers_from(const array *a, uint64_t seed) {
  dice d = {seed};
  for (int64_t i = 0; i < count_of(&a->shape); i++) set_number(a, i, 100 * signed_fraction(&d));
}

static inline void draw_numbers(const array *a) { draw_numbers_from(a, 1); }

/* The three axes lie in the `order` given, the finest first. */
static inline array *put_in_order(call *c, int place, sb_dtype type, extents shape, const int *order) {
  array *a = put_dense(c, place, type, shape);
  a->omits_strides = false;
  for (int64_t i = 0, stride = 1; i < 3; stride *= shape.lengths[order[i++]]) a->strides[order[i]] = stride;
  return a;
}

/* So many elements past an aligned one. */
static inline array *put_at_odd_address(call *c, int place, sb_dtype type, extents shape, int elements) {
  array a = dense_array(type, shape);
  give_buffer(&a, GUARD_BYTES + (size_t)elements * (size_t)bytes_of(type), GUARD_BYTES);
  return put_array(c, place, a);
}

#endif
