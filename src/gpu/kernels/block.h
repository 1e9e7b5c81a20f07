/* The tree within a tile: in a thread, across a warp's lanes and runs, and across warps. */
#ifndef SB_KERNELS_BLOCK_H
#define SB_KERNELS_BLOCK_H

#include "gpu/kernels/accumulator.h"
#include "gpu/kernels/tile.h"

typedef struct warp_totals {
  accumulator of[WARPS][COLUMNS];
} warp_totals;

INLINE accumulator of_other_lane(accumulator x, int distance) {
  accumulator_words other = {x};
  EACH (i, ACCUMULATOR_WORDS) other.words[i] = shuffle_xor(other.words[i], distance);
  return other.value;
}

/* Joins `total` with that of the lane `distance` away, and returns the other's. */
INLINE accumulator join_lanes(accumulator *total, int distance) {
  accumulator other = of_other_lane(*total, distance);
  *total = lane_index() & distance ? combine(other, *total) : combine(*total, other);
  return other;
}

/* The same where only the left lane needs the result, and the right one's total `exists` or not. */
INLINE void join_right_lane(accumulator *total, int distance, bool exists) {
  if (PADS && OP != OP_LOGSUMEXP) {
    join_lanes(total, distance);
  } else {
    *total = combine_if(*total, of_other_lane(*total, distance), exists);
  }
}

/* `totals` has one entry for each run and line, like x with RUN = 1. */
#define TOTAL(j, w) ((j)*WIDE + (w))

/* `rows` has the rows that exist from each run on, unless the kernel PADS. */
INLINE void join_runs(accumulator *totals, int distance, const int *rows) {
  EACH (i, RUNS * WIDE) {
    if (i / WIDE % (2 * distance)) continue;
    totals[i] = combine_if(totals[i], totals[i + distance * WIDE], PADS || rows[i / WIDE] > distance * RUN_STEP);
  }
}

/* Leaves the total of a line's rows in this warp with the run that holds the first of them. Uses up x. */
INLINE void reduce_in_warp(const line_arguments *a, accumulator *x, const int *rows, accumulator *totals) {
  EACH (j, RUNS) {
    EACH (w, WIDE) totals[TOTAL(j, w)] = tree_of_first(x + ITEM(j, 0, w), RUN, WIDE, rows[j]);
  }
  EACH_LEVEL (lanes, SIDE, LANES) {
    if (!joins(a, lanes / SIDE * RUN)) continue;
    EACH (i, RUNS * WIDE) join_right_lane(totals + i, lanes, rows[i / WIDE] > lanes / SIDE * RUN);
  }
  EACH_LEVEL (runs, 1, RUNS) {
    if (joins(a, runs * RUN_STEP)) join_runs(totals, runs, rows);
  }
}

/* Puts `left` before the first `count` positions of line w, which may go on through further runs. */
INLINE void prepend(accumulator *x, accumulator left, int count, int w) {
  EACH (k, count) x[ITEM(0, k, w)] = combine(left, x[ITEM(0, k, w)]);
}

/* The prefix of a position is the fold of its left siblings, from the lowest level up. So each level prepends one
   total to the right half of each pair, and an exclusive scan only has to begin each run one place later. */
INLINE accumulator scan_run(accumulator *x, int w, bool exclusive) {
  EACH_LEVEL (half, 1, RUN) {
    EACH (k, RUN) {
      if (k & half) prepend(x + ITEM(0, k, 0), x[ITEM(0, (k & -half) - 1, w)], 1, w);
    }
  }
  accumulator total = x[ITEM(0, RUN - 1, w)];
  if (exclusive) {
    EACH (k, RUN - 1) x[ITEM(0, RUN - 1 - k, w)] = x[ITEM(0, RUN - 2 - k, w)];
    x[ITEM(0, 0, w)] = identity();
  }
  return total;
}

/* Scans the warp's rows, and leaves totals as reduce_in_warp does. */
INLINE void scan_in_warp(const line_arguments *a, accumulator *x, accumulator *totals, bool exclusive) {
  EACH (j, RUNS) {
    EACH (w, WIDE) totals[TOTAL(j, w)] = scan_run(x + ITEM(j, 0, 0), w, exclusive);
  }
  EACH_LEVEL (lanes, SIDE, LANES) {
    if (!joins(a, lanes / SIDE * RUN)) continue;
    EACH (i, RUNS * WIDE) {
      accumulator left = join_lanes(totals + i, lanes);
      if (lane_index() & lanes) prepend(x + ITEM(i / WIDE, 0, 0), left, RUN, i % WIDE);
    }
  }
  EACH_LEVEL (runs, 1, RUNS) {
    if (!joins(a, runs * RUN_STEP)) continue;
    EACH (i, RUNS * WIDE) {
      int j = i / WIDE, w = i % WIDE;
      if (j & runs) prepend(x + ITEM(j, 0, 0), totals[TOTAL(j & -2 * runs, w)], RUN, w);
    }
    join_runs(totals, runs, 0);
  }
}

/* Ends with a barrier, after which the whole block may read them. */
INLINE void share_totals(warp_totals *shared, const accumulator *totals) {
  if (lane_index() < SIDE) {
    EACH (w, WIDE) shared->of[warp_in_tile()][first_column() + w] = totals[w];
  }
  sync_block();
}

/* The tree of `count` warps from `first`, where the constant `most` is a power of two. A constant count leaves no
   trace of the padding. */
INLINE accumulator tree_of_warps(const warp_totals *shared, u32 first, u32 count, int most, u32 column) {
  accumulator x[WARPS];
  EACH (i, most) x[i] = (u32)i < count ? shared->of[first + i][column] : identity();
  return tree_of_first(x, most, 1, (int)count);
}

#endif
