/* Transposes 16 bytes' worth of columns, a square in each 16 bytes of the vectors. */
#ifndef SB_CPU_KERNELS_TRANSPOSE_H
#define SB_CPU_KERNELS_TRANSPOSE_H

#include "cpu/kernels/intrinsics.h"
#include "cpu/packs.h"

/* The last squares overlap the ones before. */
INLINE void turn_sized(int size, char *out, i64 pitch, const char *in, const i64 *offsets, i64 rows) {
  const int edge = PACK_BYTES / size, height = VECTOR_BYTES / size;
  for (i64 done = 0; done < rows; done += height) {
    const i64 row = lesser(done, rows - height);
    vec x[PACK_BYTES], mixed[PACK_BYTES];
    UNROLLED for (int i = 0; i < edge; i++) x[i] = load(in + row * size + offsets[i]);
    UNROLLED for (int round = 0; round < lowest_bit(edge); round++) {
      UNROLLED for (int i = 0; i < edge; i++) mixed[i] = interleave_packs(size, i % 2, x[i / 2], x[i / 2 + edge / 2]);
      UNROLLED for (int i = 0; i < edge; i++) x[i] = mixed[i];
    }
    char *to = out + row * pitch;
    UNROLLED for (int i = 0; i < edge; i++, to += pitch) store_packs(to, edge * pitch, x[i]);
  }
}

static void turn_columns(i64 size, char *out, i64 pitch, const char *in, const i64 *offsets, i64 rows) {
  if (size == 1) turn_sized(1, out, pitch, in, offsets, rows);
  if (size == 2) turn_sized(2, out, pitch, in, offsets, rows);
}

#endif
