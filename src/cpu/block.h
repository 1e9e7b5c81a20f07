/* A small three-dimensional view of memory: what kernels read, and what is moved and converted at once. */
#ifndef SB_CPU_BLOCK_H
#define SB_CPU_BLOCK_H

#include "core/dtype.h"
#include "core/integers.h"
#include "cpu/tuning.h"

/* In a scan or a reduction, each line runs down the rows. */
enum { BATCH, ROW, COLUMN, BLOCK_RANK };

typedef struct block {
  char *data;
  int type; /* a number's, or an opaque one */
  i64 shape[BLOCK_RANK];
  i64 strides[BLOCK_RANK]; /* in bytes */
} block;

INLINE block dense_block(void *data, int type, i64 batches, i64 rows, i64 columns) {
  i64 size = dtype_size(type);
  return (block){data, type, {batches, rows, columns}, {rows * columns * size, columns * size, size}};
}

INLINE block dense_like(void *data, int type, const block *like) {
  return dense_block(data, type, like->shape[BATCH], like->shape[ROW], like->shape[COLUMN]);
}

INLINE i64 elements_in(const block *b) { return b->shape[BATCH] * b->shape[ROW] * b->shape[COLUMN]; }

INLINE bool is_dense(const block *b) {
  i64 size = dtype_size(b->type);
  return (b->shape[COLUMN] == 1 || b->strides[COLUMN] == size) &&
         (b->shape[ROW] == 1 || b->strides[ROW] == b->shape[COLUMN] * size) &&
         (b->shape[BATCH] == 1 || b->strides[BATCH] == b->shape[ROW] * b->shape[COLUMN] * size);
}

INLINE block rows_of(const block *b, i64 first, i64 count) {
  return (block){b->data + first * b->strides[ROW],
                 b->type,
                 {b->shape[BATCH], count, b->shape[COLUMN]},
                 {b->strides[BATCH], b->strides[ROW], b->strides[COLUMN]}};
}

/* The bytes from the lowest element of `b` to the end of its highest. */
INLINE i64 span_of(const block *b) {
  i64 span = dtype_size(b->type);
  for (int a = BATCH; a <= COLUMN; a++) span += (b->shape[a] - 1) * magnitude(b->strides[a]);
  return span;
}

INLINE const char *lowest_in(const block *b) {
  const char *lowest = b->data;
  for (int a = BATCH; a <= COLUMN; a++) lowest += (b->shape[a] - 1) * lesser(b->strides[a], 0);
  return lowest;
}

/* The processor prefetches any other block by itself, and does that better. */
INLINE bool is_scattered(const block *b) { return span_of(b) > SPARSE_STEP * elements_in(b) * dtype_size(b->type); }

/* Into L2, not L1: rows that lie a power of two apart would push each other out of L1 before they were read. */
INLINE void prefetch(const char *from) { __builtin_prefetch(from, 0, 2); }

INLINE void prefetch_run(const char *from, i64 bytes) {
  for (i64 at = -(i64)((uintptr_t)from % CACHE_LINE); at < bytes; at += CACHE_LINE) prefetch(from + at);
}

/* Whether converting between two types changes no bit. */
INLINE bool same_bits(int a, int b) {
  return a == b || (IS_INTEGER(a) && IS_INTEGER(b) && dtype_size(a) == dtype_size(b));
}

#endif
