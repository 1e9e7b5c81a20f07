/* A nest of loops, cut into numbered blocks in row-major order. */
#ifndef SB_CPU_TILING_H
#define SB_CPU_TILING_H

#include "core/task.h"
#include "cpu/block.h"
#include "cpu/integers.h"

enum { NO_AXIS = -1 };

typedef struct tiling {
  int rank;
  int axes[BLOCK_RANK]; /* the loop's axis for each of a block's, or NO_AXIS */
  i64 count;
  struct {
    i64 length, step, steps; /* the step is 1 for axes that a block does not have */
  } cuts[MAX_RANK];
} tiling;

/* Where one block lies. */
typedef struct place {
  i64 start[MAX_RANK];
  i64 shape[BLOCK_RANK];
} place;

/* Call it once the lengths and steps are set, and again if they change. */
INLINE void count_blocks(tiling *t) {
  t->count = 1;
  for (int a = 0; a < t->rank; a++) {
    t->cuts[a].steps = divide_up(t->cuts[a].length, t->cuts[a].step);
    t->count *= t->cuts[a].steps;
  }
}

/* Cuts a loop into blocks of at most `elements`, along its last axes. If `in_strides` (which may be NULL) lie closer
   on another axis than on the last, blocks are squares across the two. */
void tile_loop(tiling *t, const loop *l, i64 elements, const i64 *in_strides);

INLINE double points_in(const tiling *t) {
  double points = 1;
  for (int a = 0; a < t->rank; a++) points *= (double)t->cuts[a].length;
  return points;
}

INLINE void find_place(const tiling *t, i64 number, place *p) {
  for (int a = t->rank - 1; a >= 0; a--) {
    i64 steps = t->cuts[a].steps, rest = number < steps ? 0 : steps == 1 ? number : number / steps;
    p->start[a] = (number - rest * steps) * t->cuts[a].step;
    number = rest;
  }
  for (int b = 0; b < BLOCK_RANK; b++) {
    int a = t->axes[b];
    p->shape[b] = a == NO_AXIS ? 1 : smaller(t->cuts[a].step, t->cuts[a].length - p->start[a]);
  }
}

/* Gives the strides that an operand has in a block, and returns the block's offset in it. */
INLINE i64 offset_at(const tiling *t, const place *p, const i64 *strides, i64 *block_strides) {
  i64 offset = 0;
  for (int a = 0; a < t->rank; a++) offset += p->start[a] * strides[a];
  for (int b = 0; b < BLOCK_RANK; b++) block_strides[b] = t->axes[b] == NO_AXIS ? 0 : strides[t->axes[b]];
  return offset;
}

INLINE block block_at(const tiling *t, const place *p, const char *data, int type, const i64 *strides) {
  block b = {NULL, type, {p->shape[BATCH], p->shape[ROW], p->shape[COLUMN]}};
  b.data = (char *)data + offset_at(t, p, strides, b.strides);
  return b;
}

#endif
