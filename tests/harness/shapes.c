#include "harness/shapes.h"

static int floor_log2(int64_t n) { return n > 1 ? 63 - __builtin_clzll((uint64_t)n) : 0; }

int64_t length_near(dice *d, int64_t wanted) {
  int bits = floor_log2(wanted);
  int64_t length = (int64_t)1 << bits;
  if (one_in(d, 2)) {
    int64_t grain = length >> between(d, 1, bits);
    length = grain ? between(d, length / 2, wanted + wanted / 4) / grain * grain : length;
  }
  static const int nudges[] = {0, 0, 0, 0, 0, 0, -1, -1, 1, 1, 2, -3, 4, 8};
  length += PICK(d, nudges);
  return length > 0 ? length : 1;
}

int64_t length_up_to(dice *d, int64_t most) { return length_near(d, (int64_t)1 << between(d, 0, floor_log2(most))); }

/* As length_near, but without a nudge that would multiply the size of a tensor. */
static int64_t length_for_rest(dice *d, int64_t rest) {
  return rest < 8 ? between(d, 1, rest + 1) : length_near(d, rest);
}

int64_t append_axes(dice *d, extents *shape, int count, int64_t most) {
  int64_t total = 1;
  for (int i = 0; i < count; i++) {
    int64_t length = most / total < 8 ? between(d, 1, most / total) : length_up_to(d, most / total);
    append_axis(shape, length);
    total *= length;
  }
  return total;
}

extents draw_row_shape(dice *d, int64_t most) {
  static const int widths[] = {1, 2, 2, 3, 3, 4, 5, 7, 8, 10, 16, 17, 20, 21, 32, 33, 64, 100, 128, 129, 256, 300, 515};
  extents shape = SCALAR;
  int64_t form = below(d, 40), width = PICK(d, widths);
  if (form < 20) return shape;
  if (form < 35) return SHAPE(width <= most ? width : 2);
  if (form == 35) return SHAPE(0);
  append_axes(d, &shape, (int)between(d, 1, 3), most < 2048 ? most : 2048);
  return shape;
}

static extents rows(dice *d, int64_t elements, int64_t length, int *axis) {
  int64_t count = length_for_rest(d, elements / length);
  *axis = 1;
  return SHAPE(count, length);
}

static extents columns(dice *d, int64_t elements, int64_t width, int *axis) {
  int64_t batch = one_in(d, 3) && elements / width > 8 ? between(d, 2, 5) : 1;
  int64_t length = length_for_rest(d, elements / width / batch);
  *axis = batch > 1;
  return batch > 1 ? SHAPE(batch, length, width) : SHAPE(length, width);
}

static extents short_middle(dice *d, int64_t elements, int *axis) {
  extents shape = SCALAR;
  int64_t length = between(d, 1, 9), outer = append_axes(d, &shape, one_in(d, 2), elements / length);
  *axis = shape.rank;
  append_axis(&shape, length);
  append_axis(&shape, length_for_rest(d, elements / length / outer));
  return shape;
}

static void shuffle_axes(dice *d, extents *shape, int *axis) {
  for (int i = shape->rank - 1; i > 0; i--) {
    int64_t other = between(d, 0, i), length = shape->lengths[i];
    shape->lengths[i] = shape->lengths[other];
    shape->lengths[other] = length;
  }
  *axis = (int)below(d, shape->rank);
}

static extents several_axes(dice *d, int64_t elements, int *axis) {
  extents shape = SCALAR;
  int64_t total = append_axes(d, &shape, (int)between(d, 1, 4), elements / 4);
  append_axis(&shape, length_for_rest(d, elements / total));
  shuffle_axes(d, &shape, axis);
  return shape;
}

static extents very_many_axes(dice *d, int64_t elements, int *axis) {
  extents shape = SCALAR;
  for (int64_t rank = one_in(d, 2) ? MOST_AXES : between(d, 6, MOST_AXES); shape.rank < rank;) {
    append_axis(&shape, 3 * count_of(&shape) <= elements && count_of(&shape) < 1 << 16 ? between(d, 1, 3) : 1);
  }
  shuffle_axes(d, &shape, axis);
  return shape;
}

static extents empty(dice *d, int *axis) {
  extents shape = SHAPE(0);
  append_axes(d, &shape, (int)below(d, 4), 300);
  shuffle_axes(d, &shape, axis);
  return shape;
}

extents draw_shape(dice *d, int64_t elements, int *axis) {
  static const int narrow[] = {2, 3, 3, 3, 4, 5, 6, 7, 8, 12, 16, 17};
  int64_t form = below(d, 100);
  if (form < 22) {
    int64_t length = length_near(d, elements);
    *axis = 0;
    return SHAPE(length);
  }
  if (form < 40) return rows(d, elements, length_up_to(d, elements), axis);
  if (form < 46) return rows(d, elements, PICK(d, narrow), axis);
  if (form < 62) return columns(d, elements, length_up_to(d, elements / 2), axis);
  if (form < 72) return columns(d, elements, PICK(d, narrow), axis);
  if (form < 79) return short_middle(d, elements, axis);
  if (form < 92) return several_axes(d, elements, axis);
  return form < 97 ? very_many_axes(d, elements, axis) : empty(d, axis);
}
