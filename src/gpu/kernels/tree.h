/* What follows from an `accumulator` and its `combine`, which must be defined first. */
#ifndef SB_KERNELS_TREE_H
#define SB_KERNELS_TREE_H

#include "gpu/kernels/dialect.h"

#define ACCUMULATOR_WORDS (sizeof(accumulator) / 4)

/* Whether identity() changes no bit of what it is combined with. */
#if defined(OP) && OP == FIRST_DEFINED
#define PADS 0
#else
#define PADS 1
#endif

/* For shuffles and for memory. */
typedef union accumulator_words {
  accumulator value;
  u32 words[ACCUMULATOR_WORDS];
} accumulator_words;

INLINE accumulator shuffle_accumulator(accumulator x, int lane) {
  accumulator_words moved = {x};
  EACH (i, ACCUMULATOR_WORDS) moved.words[i] = shuffle(moved.words[i], lane);
  return moved.value;
}

#define SB_TREE_ INLINE
#define SB_VALUE_ accumulator
#define SB_COMBINE_ combine
#define SB_PADDING_ identity()
#define SB_PADS_ PADS
#define SB_LANE_ lane_index()
#define SB_SHUFFLE_XOR_ shuffle_xor
#include "samebits/detail/tree.h"

#define combine_if sb_combine_if_
#define tree_of_first sb_tree_of_first_
#define of_other_lane sb_of_other_lane_
#define join_lanes sb_join_lanes_

INLINE accumulator tree_of(accumulator *x, int count, int step) { return tree_of_first(x, count, step, count); }

#endif
