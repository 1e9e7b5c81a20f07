/* A rank is the place of a pattern of 16 bits in the output's order. Setting: IN. */
#ifndef SB_KERNELS_COUNT_RANK_H
#define SB_KERNELS_COUNT_RANK_H

#include "gpu/kernels/count_arguments.h"
#include "gpu/kernels/pack.h"

#define KEY_BYTES 2
#define VECTOR_KEYS (VECTOR_BYTES / KEY_BYTES)
#define SIGN 0x8000u
#define SIGNED_NANS (IN == TYPE_F16 ? 0x3ffu : 0x7fu) /* patterns of each sign; the negative ones wrap to the end */

INLINE u32 pattern_of_rank(u32 rank, u32 turn) {
  rank ^= turn;
  if (!IS_FLOAT(IN)) return rank ^ (IS_SIGNED(IN) ? SIGN : 0);
  rank = (rank + SIGNED_NANS) % PATTERNS;
  return rank ^ (rank & SIGN ? SIGN : PATTERNS - 1);
}

INLINE u32 rank_of_pattern(u32 pattern, u32 turn) {
  if (!IS_FLOAT(IN)) return pattern ^ (IS_SIGNED(IN) ? SIGN : 0) ^ turn;
  return ((pattern ^ (pattern & SIGN ? PATTERNS - 1 : SIGN)) - SIGNED_NANS) % PATTERNS ^ turn;
}

typedef struct places {
  u64 first, count;
} places;

/* Where the output has its zeros, or its NaNs, if they differ in their bits; else nowhere. For a whole block. */
INLINE places mixed_ties(const count_arguments *a, bool nans) {
  u32 ranks = nans ? 2 * SIGNED_NANS : 2, rank = nans ? PATTERNS - ranks : SIGN - 1 - SIGNED_NANS;
  const u64 *starts = a->starts + (a->turn ? PATTERNS - rank - ranks : rank);
  u64 first = starts[0], end = starts[ranks];
  bool is_mixed = false;
  for (u32 i = thread_index(); i < ranks; i += THREADS) is_mixed |= starts[i] != first && starts[i] != end;
  places p = {first, sync_block_or(is_mixed) ? end - first : 0};
  return p;
}

#endif
