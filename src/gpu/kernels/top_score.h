/* Top-k compares scores: keys of type IN, turned so that the greatest is the best. */
#ifndef SB_KERNELS_TOP_SCORE_H
#define SB_KERNELS_TOP_SCORE_H

#include "element/key.h"
#include "gpu/kernels/pack.h"
#include "gpu/kernels/top_arguments.h"

#define IN_SIZE SIZE_OF(IN)

#if WIDE
typedef u64 score;
#else
typedef u32 score;
#endif

INLINE score score_of(u64 bits, u64 turn) { return (score)sort_key(IN, bits) ^ (score)turn; }

#endif
