/* A combiner's kernels for an operator of which there is only a loop over arrays: a user's, or logsumexp. Elements have
   any size, and a tile may lie at any address. It has at most RACK_BYTES, with elements counted as 4 bytes or more.

   The loop sees only operands that the tree combines. Results are tidied where a combiner makes NaNs canonical. */
#ifndef SB_CPU_LOOPED_H
#define SB_CPU_LOOPED_H

#include "cpu/kernels.h"

/* The target is UNJOINED. */
void looped_scan(const looped_operator *op, const scan_target *target, const block *tile, i64 ahead);

void looped_reduce(const looped_operator *op, char *out, const block *tile, i64 ahead);

/* All three arrays are aligned. */
void looped_join(const looped_operator *op, char *out, const char *in, i64 bytes, const left_subtrees *left);

void looped_reduce_segments(const looped_operator *op, char *out, const ragged_tile *tile);
void looped_scan_segments(const looped_operator *op, char *out, const ragged_tile *tile, bool exclusive);

#endif
