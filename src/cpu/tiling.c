#include "cpu/tiling.h"

#include "cpu/tuning.h"

/* The axis along which the input's elements lie closest, broadcasts aside. */
static int closest_axis(const loop *l, const i64 *strides) {
  int closest = l->rank - 1;
  for (int a = l->rank - 2; a >= 0; a--) {
    if (strides[a] != 0 && magnitude(strides[a]) < magnitude(strides[closest])) closest = a;
  }
  return closest;
}

/* Lengthens the blocks along one axis as far as `elements` allows, and returns their new size. */
static i64 grow(tiling *t, int axis, i64 others, i64 elements) {
  if (axis == NO_AXIS) return others;
  i64 length = t->cuts[axis].length;
  t->cuts[axis].step = length * others <= elements ? length : greater(elements / others, 1);
  return others * t->cuts[axis].step;
}

void tile_loop(tiling *t, const loop *l, i64 elements, const i64 *in_strides) {
  t->rank = l->rank;
  for (int a = 0; a < l->rank; a++) {
    t->cuts[a].length = l->shape[a];
    t->cuts[a].step = 1;
  }
  if (l->rank == 1) { /* the usual case, in short */
    t->axes[BATCH] = t->axes[ROW] = NO_AXIS;
    t->axes[COLUMN] = 0;
    t->cuts[0].step = elements;
    count_blocks(t);
    return;
  }
  int column = l->rank - 1, closest = in_strides ? closest_axis(l, in_strides) : column;
  int row = closest != column ? closest : column - 1;
  int batch = row == column - 1 ? (int)greater(row - 1, NO_AXIS) : column - 1;
  t->axes[BATCH] = batch;
  t->axes[ROW] = row;
  t->axes[COLUMN] = column;

  i64 square = lesser(TRANSPOSE_SIDE, divide_up(elements, TINY_RUN)); /* small blocks keep their columns */
  i64 least_rows = closest == column ? 1 : lesser(l->shape[row], square);
  grow(t, column, least_rows, elements);
  grow(t, batch, grow(t, row, t->cuts[column].step, elements), elements);
  count_blocks(t);
}
