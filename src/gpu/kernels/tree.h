/* What follows from an `accumulator` and its `combine`, which must be defined first. */
#ifndef SB_KERNELS_TREE_H
#define SB_KERNELS_TREE_H

#include "gpu/kernels/dialect.h"

#define ACCUMULATOR_WORDS (sizeof(accumulator) / 4)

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

/* The tree of x[0], x[step], ...; `count` is a constant power of two. Uses x as its room. */
INLINE accumulator tree_of(accumulator *x, int count, int step) {
  EACH_LEVEL (half, 1, count) {
    EACH (i, count) {
      if (i % (2 * half) == 0) x[i * step] = combine(x[i * step], x[(i + half) * step]);
    }
  }
  return x[0];
}

#endif
