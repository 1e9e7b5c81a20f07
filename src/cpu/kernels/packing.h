/* Narrow dense rows, several to a vector. With one row to a vector, most lanes would idle. */
#ifndef SB_CPU_KERNELS_PACKING_H
#define SB_CPU_KERNELS_PACKING_H

#include "cpu/kernels/intrinsics.h"

typedef struct packing {
  int levels; /* a vector holds 2^levels rows, */
  int bytes;  /* which fill this much of it */
  u32 row_words;
  vec row, column; /* of each word */
} packing;

/* `size` is that of an element in a vector, and `stored` in the tile. */
INLINE bool can_pack(const block *tile, i64 size, i64 stored) {
#ifdef HAS_PERMUTE
  i64 row_bytes = tile->shape[COLUMN] * size;
  return 4 * size <= VECTOR_BYTES && 2 * row_bytes <= VECTOR_BYTES &&
         tile->strides[ROW] == tile->shape[COLUMN] * stored;
#else
  return (void)tile, (void)size, (void)stored, false;
#endif
}

INLINE packing packing_for(i64 row_bytes) {
  u32 words = (u32)row_bytes / 4;
  int levels = bit_length(VECTOR_WORDS / words) - 1;
  vec index = {EACH_WORD(WORD_NUMBER, 0)}, row = index * (256 / words + 1) >> 8; /* divides these few numbers exactly */
  return (packing){levels, (int)row_bytes << levels, words, row, index - row * words};
}

/* One row of x, in the place of every row. */
INLINE vec repeat_packed_row(const packing *p, vec x, u32 row) { return permute(x, p->column + row * p->row_words); }

INLINE vec last_packed_row(const packing *p, vec x) { return repeat_packed_row(p, x, (1u << p->levels) - 1); }

#endif
