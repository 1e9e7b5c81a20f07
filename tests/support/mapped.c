#include "support/mapped.h"

#include "support/random.h"

array random_array(uint64_t seed, sb_dtype type, extents shape) {
  array a = dense_array(type, shape);
  give_buffer(&a, 0, 0);
  dice d = {seed};
  for (int64_t i = count_of(&shape) - 1; i >= 0; i--) set_number(&a, i, 4 * signed_fraction(&d));
  return a;
}

void add_weights(array *a) { add_map(a, SB_MAP_MULTIPLY, SB_F32)->operands[0] = random_array(1, SB_F32, a->shape); }

call bag_call(int64_t picks, sb_index_mode mode) {
  call c = {REDUCE, SB_SUM, .axis_count = 1};
  put_dense(&c, OUT, SB_F32, SHAPE(6));
  array *in = put_dense(&c, IN, SB_I32, SHAPE(picks, 1));
  for (int64_t i = 0; i < picks; i++) set_number(in, i, i * 7 % BAG_ROWS);
  *in = broadcast_to(in, &SHAPE(picks, 6));
  map *rows = add_map(in, SB_MAP_ROWS, SB_F32);
  rows->given.mode = mode;
  rows->operands[0] = random_array(2, SB_F32, SHAPE(BAG_ROWS, 6));
  add_map(in, SB_MAP_MULTIPLY, SB_F32)->operands[0] = random_array(3, SB_F32, SHAPE(picks, 1));
  return c;
}
