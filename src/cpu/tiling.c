#include "cpu/tiling.h"

#include "cpu/tuning.h"

/* The axis, up to `last`, along which the input's elements lie closest, broadcasts aside. */
static int closest_axis(int last, const i64 *strides) {
  int closest = last;
  for (int a = last - 1; a >= 0; a--) {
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

/* Those of a square, or fewer if that makes the block's rows whole, and still takes a cache line of each column. */
static i64 transposed_rows(i64 elements, i64 columns, i64 in_stride) {
  if (elements >= (i64)4 * TRANSPOSE_SIDE * TRANSPOSE_SIDE) return (i64)2 * TRANSPOSE_SIDE;
  const i64 square = lesser(TRANSPOSE_SIDE, divide_up(elements, TINY_RUN)); /* small blocks keep their columns */
  const bool is_whole = columns <= TRANSPOSED_STRIP && elements / columns * magnitude(in_stride) >= CACHE_LINE;
  return is_whole ? lesser(square, elements / columns) : square;
}

/* Short rows that are transposed as wholes need squares too, across the rows and the batches. Returns how many batches
   that takes. */
static i64 choose_batches(tiling *t, const i64 *in_strides) {
  const int closest = closest_axis(t->axes[ROW], in_strides);
  if (closest == t->axes[ROW] || magnitude(in_strides[closest]) > 2 * CACHE_LINE) return 1;
  t->axes[BATCH] = closest;
  return lesser(t->cuts[closest].length, 4 * CACHE_LINE / magnitude(in_strides[closest]));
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
  int column = l->rank - 1, closest = in_strides ? closest_axis(column, in_strides) : column;
  int row = closest != column ? closest : column - 1;
  int batch = row == column - 1 ? (int)greater(row - 1, NO_AXIS) : column - 1;
  t->axes[BATCH] = batch;
  t->axes[ROW] = row;
  t->axes[COLUMN] = column;

  i64 least_rows =
      closest == column ? 1 : lesser(l->shape[row], transposed_rows(elements, l->shape[column], in_strides[row]));
  grow(t, column, least_rows, elements);
  i64 least_batches = in_strides && closest == column ? choose_batches(t, in_strides) : 1;
  if (batch == column - 1 && batch != NO_AXIS) /* the output's short rows go on in the next batch */
    least_batches =
        greater(lesser(l->shape[batch], lesser(TRANSPOSE_SIDE, elements / least_rows) / t->cuts[column].step), 1);
  grow(t, row, t->cuts[column].step * least_batches, elements);
  grow(t, t->axes[BATCH], t->cuts[row].step * t->cuts[column].step, elements);
  count_blocks(t);
}

void turn_blocks(tiling *t, i64 elements, i64 rows) {
  const int row = t->axes[COLUMN], column = t->axes[ROW];
  t->axes[ROW] = row;
  t->axes[COLUMN] = column;
  grow(t, column, rows, elements);
  grow(t, t->axes[BATCH], grow(t, row, t->cuts[column].step, elements), elements);
  count_blocks(t);
}
