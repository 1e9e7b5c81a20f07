/* A nest of loops, cut into numbered blocks in row-major order. */
#ifndef SB_CPU_TILING_H
#define SB_CPU_TILING_H

#include "core/integers.h"
#include "core/task.h"
#include "cpu/block.h"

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
  bool is_first; /* then `start` is not set: small calls have no other block, and no time for loops */
  i64 start[MAX_RANK];
  i64 shape[BLOCK_RANK];
} place;

/* Call it once the lengths and steps are set, and again if they change. */
INLINE void count_blocks(tiling *t) {
  i64 count = 1;
  for (int a = 0; a < t->rank; a++) {
    t->cuts[a].steps = divide_up(t->cuts[a].length, t->cuts[a].step);
    count *= t->cuts[a].steps;
  }
  t->count = count;
}

/* Cuts a loop into blocks of at most `elements`, along its last axes. If `in_strides` (which may be NULL) lie closer
   on another axis than on the last, blocks are squares across the two; so they are where short rows are
   transposed as wholes. */
void tile_loop(tiling *t, const loop *l, i64 elements, const i64 *in_strides);

/* Swaps the axes of the blocks' rows and columns, and cuts anew into blocks of at most `elements`, whose rows are as
   long as leaves room for `rows` of them. */
void turn_blocks(tiling *t, i64 elements, i64 rows);

INLINE double points_in(const tiling *t) {
  double points = 1;
  for (int a = 0; a < t->rank; a++) points *= (double)t->cuts[a].length;
  return points;
}

INLINE i64 extent_at(const tiling *t, const place *p, int a) {
  return a == NO_AXIS ? 1 : lesser(t->cuts[a].step, t->cuts[a].length - (p->is_first ? 0 : p->start[a]));
}

INLINE void find_place(const tiling *t, i64 number, place *p) {
  p->is_first = number == 0;
  for (int a = t->rank - 1; !p->is_first && a >= 0; a--) {
    i64 steps = t->cuts[a].steps, rest = number < steps ? 0 : steps == 1 ? number : number / steps;
    p->start[a] = (number - rest * steps) * t->cuts[a].step;
    number = rest;
  }
  for (int b = 0; b < BLOCK_RANK; b++) p->shape[b] = extent_at(t, p, t->axes[b]);
}

/* For an operand with these strides in the loop: where the block starts, and its stride along one of its own axes. */
INLINE i64 offset_at(const tiling *t, const place *p, const i64 *strides) {
  i64 offset = 0;
  /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the rank is the one that find_place saw */
  for (int a = 0; !p->is_first && a < t->rank; a++) offset += p->start[a] * strides[a];
  return offset;
}

INLINE i64 stride_in(const tiling *t, const i64 *strides, int b) {
  return t->axes[b] == NO_AXIS ? 0 : strides[t->axes[b]];
}

/* From most blocks to the next. */
INLINE i64 to_next_block(const tiling *t, const i64 *strides) {
  int a = t->rank - 1;
  while (a > 0 && t->cuts[a].steps == 1) a--;
  return t->cuts[a].steps > 1 ? t->cuts[a].step * strides[a] : 0;
}

INLINE block block_at(const tiling *t, const place *p, const char *data, int type, const i64 *strides) {
  return (block){(char *)data + offset_at(t, p, strides),
                 type,
                 {p->shape[BATCH], p->shape[ROW], p->shape[COLUMN]},
                 {stride_in(t, strides, BATCH), stride_in(t, strides, ROW), stride_in(t, strides, COLUMN)}};
}

#endif
