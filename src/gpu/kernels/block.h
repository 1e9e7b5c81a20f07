/* The tree within a tile: in a thread, across a warp's lanes and runs, and across warps. */
#ifndef SB_KERNELS_BLOCK_H
#define SB_KERNELS_BLOCK_H

#include "gpu/kernels/accumulator.h"
#include "gpu/kernels/tile.h"

typedef struct warp_totals {
  accumulator of[WARPS][COLUMNS];
} warp_totals;

/* Joins `total` with that of the lane `distance` away, and returns the other's. */
INLINE accumulator join_lanes(accumulator *total, int distance) {
  accumulator_words other = {*total};
  EACH (i, ACCUMULATOR_WORDS) other.words[i] = shuffle_xor(other.words[i], distance);
  *total = lane_index() & distance ? combine(other.value, *total) : combine(*total, other.value);
  return other.value;
}

/* `totals` has one entry for each run and line, like x with RUN = 1. */
#define TOTAL(j, w) ((j)*WIDE + (w))

INLINE void join_runs(accumulator *totals, int distance) {
  EACH (pair, RUNS / distance / 2) {
    int j = 2 * pair * distance;
    EACH (w, WIDE) totals[TOTAL(j, w)] = combine(totals[TOTAL(j, w)], totals[TOTAL(j + distance, w)]);
  }
}

/* Leaves the total of a line's rows in this warp with the run that holds the first of them. Uses up x. */
INLINE void reduce_in_warp(const line_arguments *a, accumulator *x, accumulator *totals) {
  EACH (j, RUNS) {
    EACH (w, WIDE) totals[TOTAL(j, w)] = tree_of(x + ITEM(j, 0, w), RUN, WIDE);
  }
  EACH_LEVEL (lanes, SIDE, LANES) {
    if (!joins(a, lanes / SIDE * RUN)) return;
    EACH (i, RUNS * WIDE) join_lanes(totals + i, lanes);
  }
  EACH_LEVEL (runs, 1, RUNS) {
    if (joins(a, runs * RUN_STEP)) join_runs(totals, runs);
  }
}

/* Puts `left` before positions `from` to `to` of line w, counted through all of this thread's runs. */
INLINE void prepend(accumulator *x, accumulator left, int from, int to, int w) {
  EACH (k, to - from) x[ITEM(0, from + k, w)] = combine(left, x[ITEM(0, from + k, w)]);
}

/* The prefix of a position is the fold of its left siblings, from the lowest level up. So each level prepends one
   total to the right half of each pair, and an exclusive scan only has to begin each run one place later. */
INLINE accumulator scan_run(accumulator *x, int w, bool exclusive) {
  EACH_LEVEL (half, 1, RUN) {
    EACH (pair, RUN / half / 2) {
      int right = (2 * pair + 1) * half;
      prepend(x, x[ITEM(0, right - 1, w)], right, right + half, w);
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
    if (!joins(a, lanes / SIDE * RUN)) return;
    EACH (i, RUNS * WIDE) {
      accumulator left = join_lanes(totals + i, lanes);
      if (lane_index() & lanes) prepend(x + ITEM(i / WIDE, 0, 0), left, 0, RUN, i % WIDE);
    }
  }
  EACH_LEVEL (runs, 1, RUNS) {
    if (!joins(a, runs * RUN_STEP)) return;
    EACH (pair, RUNS / runs / 2) {
      int j = 2 * pair * runs;
      EACH (w, WIDE) prepend(x, totals[TOTAL(j, w)], (j + runs) * RUN, (j + 2 * runs) * RUN, w);
    }
    join_runs(totals, runs);
  }
}

/* Ends with a barrier, after which the whole block may read them. */
INLINE void share_totals(warp_totals *shared, const accumulator *totals) {
  if (lane_index() < SIDE) {
    EACH (w, WIDE) shared->of[warp_index()][first_column() + w] = totals[w];
  }
  sync_block();
}

/* The tree of `count` warps from `first`; `most` is a constant power of two. */
INLINE accumulator tree_of_warps(const warp_totals *shared, u32 first, u32 count, int most, u32 column) {
  accumulator x[WARPS];
  EACH (i, most) x[i] = (u32)i < count ? shared->of[first + i][column] : identity();
  return tree_of(x, most, 1);
}

INLINE accumulator tile_total(const warp_totals *shared, u32 column) {
  return tree_of_warps(shared, 0, WARPS, WARPS, column);
}

#endif
