/* Transposing, a square of packs at a time. */
#ifndef SB_CPU_TRANSPOSE_H
#define SB_CPU_TRANSPOSE_H

#include "cpu/kernels.h"

/* For functions whose vectors take in the narrow gaps between elements. Other threads may be writing those bytes, which
   are dropped. */
#define MAY_READ_GAPS __attribute__((no_sanitize("thread")))

/* Rows and columns of elements to move. The strides are in bytes. */
typedef struct plane {
  char *out;
  const char *in;
  i64 rows, columns;
  i64 out_row, out_column, in_row, in_column;
} plane;

INLINE plane turned(plane p) {
  return (plane){p.out, p.in, p.columns, p.rows, p.out_column, p.out_row, p.in_column, p.in_row};
}

/* For elements of a power of two of bytes, up to 16, that are adjacent along the output's rows and down the input's
   columns. Leaves `p` as what is still to be moved. `k` may be NULL. */
void transpose_most(const kernels *k, int size, plane *p);

#endif
