/* The tree within a tile: in a thread, across a warp's lanes and runs, and across warps. */
#ifndef SB_KERNELS_BLOCK_H
#define SB_KERNELS_BLOCK_H

#include "gpu/kernels/accumulator.h"
#include "gpu/kernels/tile.h"

typedef struct warp_totals {
  accumulator of[WARPS][COLUMNS];
} warp_totals;

/* As join_lanes, where only the left lane needs the result, and the right one's total `exists` or not. */
INLINE void join_right_lane(accumulator *total, int distance, bool exists) {
  *total = combine_if(*total, of_other_lane(*total, distance), exists);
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
INLINE void prepend(accumulator *x, accumulator left, int count, int w) { sb_prepend_(x + w, count, WIDE, left); }

INLINE accumulator scan_run(accumulator *x, int w, bool exclusive) {
  if (!EXACT) return sb_scan_run_(x + w, RUN, WIDE, exclusive);
  accumulator total = identity();
  EACH (k, RUN) {
    accumulator through = k ? combine(total, x[k * WIDE + w]) : x[w];
    x[k * WIDE + w] = exclusive ? total : through;
    total = through;
  }
  return total;
}

#define GATHERS (EXACT && RUN >= 8) /* with shorter runs, that takes too many registers */

/* Puts `left` before run i. An exact operator gathers those in `pending`, to be prepended once. */
INLINE void carry_to_run(accumulator *x, accumulator *pending, int i, accumulator left) {
  if (GATHERS) {
    pending[i] = combine(left, pending[i]);
  } else {
    prepend(x + ITEM(i / WIDE, 0, 0), left, RUN, i % WIDE);
  }
}

/* Scans the warp's rows, and leaves totals as reduce_in_warp does. */
INLINE void scan_in_warp(const line_arguments *a, accumulator *x, accumulator *totals, bool exclusive) {
  accumulator pending[RUNS * WIDE];
  EACH (i, RUNS * WIDE) {
    totals[i] = scan_run(x + ITEM(i / WIDE, 0, 0), i % WIDE, exclusive);
    if (GATHERS) pending[i] = identity();
  }
  EACH_LEVEL (lanes, SIDE, LANES) {
    if (!joins(a, lanes / SIDE * RUN)) continue;
    EACH (i, RUNS * WIDE) {
      accumulator left = join_lanes(totals + i, lanes);
      if (lane_index() & lanes) carry_to_run(x, pending, i, left);
    }
  }
  EACH_LEVEL (runs, 1, RUNS) {
    if (!joins(a, runs * RUN_STEP)) continue;
    EACH (i, RUNS * WIDE) {
      if (i / WIDE & runs) carry_to_run(x, pending, i, totals[TOTAL(i / WIDE & -2 * runs, i % WIDE)]);
    }
    join_runs(totals, runs, 0);
  }
  EACH (i, GATHERS ? RUNS * WIDE : 0) prepend(x + ITEM(i / WIDE, 0, 0), pending[i], RUN, i % WIDE);
}

/* Ends with a barrier, after which the whole block may read them. */
INLINE void share_totals(warp_totals *shared, const accumulator *totals) {
  if (lane_index() < SIDE) {
    EACH (w, WIDE) shared->of[warp_in_tile()][first_column() + w] = totals[w];
  }
  sync_block();
}

INLINE accumulator tree_of_warps(const warp_totals *shared, u32 first, u32 count, int most, u32 column) {
  return sb_tree_of_warps_(&shared->of[first][column], count, COLUMNS, most);
}

#endif
