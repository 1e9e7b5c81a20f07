/* Moving elements between two blocks of one shape, with all their bits. */
#ifndef SB_CPU_MOVE_H
#define SB_CPU_MOVE_H

#include <string.h>

#include "cpu/kernels.h"

INLINE char *run_at(const block *b, i64 batch, i64 row) {
  return b->data + batch * b->strides[BATCH] + row * b->strides[ROW];
}

INLINE bool has_runs(const block *b) { return b->strides[COLUMN] == dtype_size(b->type); }

/* Flips, sorts and merges the axes of both blocks alike, so that `to` is written in rising order, in the longest runs
   that both allow. Each element keeps its partner. */
void simplify_blocks(block *to, block *from);

/* The blocks have elements of one size, and do not overlap. Fastest after simplify_blocks. */
void move_block(const block *to, const block *from);

/* move_block, by the widest vectors where they serve. The blocks have been simplified. */
void move_by_vectors(const kernels *k, const block *to, const block *from);

/* Prefetches what lies `ahead` bytes from each element, unless the elements are too sparse to repay that. */
void prefetch_block(const block *b, i64 ahead);

INLINE void move_both_ends(char *out, const char *in, i64 bytes, i64 end) {
  memcpy(out, in, (size_t)end);
  memcpy(out + bytes - end, in + bytes - end, (size_t)end);
}

/* memcpy, without the cost of a call for a few bytes. bytes > 0. */
INLINE void move_bytes(char *out, const char *in, i64 bytes) {
  if (__builtin_constant_p(bytes) || bytes > 64) {
    memcpy(out, in, (size_t)bytes);
  } else if (bytes > 32) {
    move_both_ends(out, in, bytes, 32);
  } else if (bytes >= 16) {
    move_both_ends(out, in, bytes, 16);
  } else if (bytes >= 8) {
    move_both_ends(out, in, bytes, 8);
  } else if (bytes >= 4) {
    move_both_ends(out, in, bytes, 4);
  } else if (bytes >= 2) {
    move_both_ends(out, in, bytes, 2);
  } else {
    *out = *in;
  }
}

#endif
