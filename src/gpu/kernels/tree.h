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

/* If the kernel PADS, a `right` that does not exist must be identity(). */
INLINE accumulator combine_if(accumulator left, accumulator right, bool exists) {
  return PADS || exists ? combine(left, right) : left;
}

/* The tree of the first `present` of x[0], x[step], ...; `count` is a constant power of two. Uses x as its room. */
INLINE accumulator tree_of_first(accumulator *x, int count, int step, int present) {
  EACH_LEVEL (half, 1, count) {
    EACH (i, count) {
      if (i % (2 * half) == 0) x[i * step] = combine_if(x[i * step], x[(i + half) * step], i + half < present);
    }
  }
  return x[0];
}

INLINE accumulator tree_of(accumulator *x, int count, int step) { return tree_of_first(x, count, step, count); }

#endif
