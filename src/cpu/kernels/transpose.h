/* Transposes a strip of columns, a square in each 16 bytes of the vectors. Last squares overlap the ones before. */
#ifndef SB_CPU_KERNELS_TRANSPOSE_H
#define SB_CPU_KERNELS_TRANSPOSE_H

#include "cpu/kernels/intrinsics.h"
#include "cpu/packs.h"

INLINE void transpose_squares(int size, vec *x) {
  const int edge = PACK_BYTES / size;
  vec mixed[PACK_BYTES];
  UNROLLED for (int round = 0; round < lowest_bit(edge); round++) {
    UNROLLED for (int i = 0; i < edge; i++) mixed[i] = interleave_packs(size, i % 2, x[i / 2], x[i / 2 + edge / 2]);
    UNROLLED for (int i = 0; i < edge; i++) x[i] = mixed[i];
  }
}

/* The squares lie one below the other, and have `columns` each. */
INLINE void turn_tall(int size, const column_strip *s, i64 columns) {
  const int edge = PACK_BYTES / size, height = VECTOR_BYTES / size;
  const column_strip t = *s;
  for (i64 done = 0; done < t.rows; done += height) {
    const i64 row = lesser(done, t.rows - height);
    vec x[PACK_BYTES];
    UNROLLED for (int i = 0; i < edge; i++) x[i] = i < columns ? load(t.in + row * size + t.offsets[i]) : (vec){0};
    transpose_squares(size, x);
    char *to = t.out + row * t.pitch;
    UNROLLED for (int i = 0; i < edge; i++, to += t.pitch) store_packs(to, edge * t.pitch, x[i], (int)columns * size);
  }
}

/* The squares lie side by side, and have `rows` each. */
INLINE void turn_flat(int size, const column_strip *s, i64 rows) {
  const int edge = PACK_BYTES / size;
  const column_strip t = *s;
  for (i64 done = 0; done < t.rows; done += rows) {
    const i64 row = lesser(done, t.rows - rows);
    vec x[PACK_BYTES];
    UNROLLED for (int i = 0; i < edge; i++) x[i] = load_packs(t.in + row * size, t.offsets + i, edge, (int)rows * size);
    transpose_squares(size, x);
    char *to = t.out + row * t.pitch;
    UNROLLED for (int i = 0; i < edge; i++, to += t.pitch) {
      if (i < rows) store(to, x[i]);
    }
  }
}

INLINE void turn_sized(int size, const column_strip *s) {
  const int edge = PACK_BYTES / size;
  if (s->columns == edge) {
    turn_tall(size, s, edge);
  } else if (s->columns < edge) {
    turn_tall(size, s, s->columns);
  } else if (s->rows >= edge) {
    turn_flat(size, s, edge);
  } else {
    turn_flat(size, s, s->rows);
  }
}

static void turn_strip(i64 size, const column_strip *s) { size == 1 ? turn_sized(1, s) : turn_sized(2, s); }

#endif
