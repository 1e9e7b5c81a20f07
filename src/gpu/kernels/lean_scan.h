/* A warp's scan for operators that may be dear, and need no identity. It keeps no totals: a left sibling is the last
   prefix of the left half, and an exclusive scan moves the finished prefixes up by one. */
#ifndef SB_KERNELS_LEAN_SCAN_H
#define SB_KERNELS_LEAN_SCAN_H

#include "gpu/kernels/block.h"

#define IS_LEAN (COSTLY || !PADS)

/* A level across lanes changes only the right halves, which would leave half the lanes idle. So two runs of each lane
   meet in shared memory, where the left lanes work on the first and the right ones on the second. */
#define POOLS_RUNS (COSTLY && COLUMNS == 1 && RUNS > 1)
#define SECOND_RUN (LANES | 7) /* from a first run's place, by exclusive or; the 7 moves it to the other banks */

typedef struct __attribute__((aligned(VECTOR_BYTES))) pooled_run {
  accumulator of[RUN];
} pooled_run;

typedef struct run_pool {
  pooled_run of[WARPS][2 * LANES];
} run_pool;

INLINE void scan_pair_across_lanes(const line_arguments *a, pooled_run *pool, accumulator *x) {
  u32 lane = lane_index();
  pooled_run first, second;
  EACH (k, RUN) first.of[k] = x[k], second.of[k] = x[RUN + k];
  pool[lane] = first;
  pool[lane ^ SECOND_RUN] = second;
  NO_UNROLL
  for (u32 lanes = 1; lanes < LANES && joins(a, lanes * RUN); lanes *= 2) {
    u32 right = lane | lanes, which = lane & lanes ? SECOND_RUN : 0;
    sync_warp();
    pooled_run mine = pool[right ^ which];
    accumulator left = pool[(right - (lane & (lanes - 1)) - 1) ^ which].of[RUN - 1];
    EACH (k, RUN) mine.of[k] = combine(left, mine.of[k]);
    pool[right ^ which] = mine;
  }
  sync_warp();
  first = pool[lane];
  second = pool[lane ^ SECOND_RUN];
  EACH (k, RUN) x[k] = first.of[k], x[RUN + k] = second.of[k];
}

/* The last prefix of run j in the lane that has this one's lines, in the SIDE lanes before lane `end`. */
INLINE accumulator prefix_before(const accumulator *x, int j, int w, u32 end) {
  return shuffle_accumulator(x[ITEM(j, RUN - 1, w)], (int)((end - SIDE + lane_index() % SIDE) % LANES));
}

INLINE void scan_across_lanes(const line_arguments *a, accumulator *x) {
  EACH_LEVEL (lanes, SIDE, LANES) {
    if (!joins(a, lanes / SIDE * RUN)) continue;
    accumulator left[RUNS * WIDE];
    EACH (i, RUNS * WIDE) left[i] = prefix_before(x, i / WIDE, i % WIDE, lane_index() & (0 - lanes));
    if (!(lane_index() & lanes)) continue;
    EACH (i, RUNS * WIDE) prepend(x + ITEM(i / WIDE, 0, 0), left[i], RUN, i % WIDE);
  }
}

INLINE void scan_across_runs(const line_arguments *a, accumulator *x, int w) {
  EACH_LEVEL (runs, 1, RUNS) {
    if (!joins(a, runs * RUN_STEP)) continue;
    accumulator left = identity();
    EACH (j, RUNS) {
      if (j % (2 * runs) == runs) left = prefix_before(x, j - 1, w, LANES);
      if (j & runs) prepend(x + ITEM(j, 0, 0), left, RUN, w);
    }
  }
}

/* The warp's first row is left with identity(). */
INLINE void move_up(accumulator *x, int w) {
  accumulator wrapped = identity();
  EACH (j, RUNS) {
    accumulator before = prefix_before(x, j, w, lane_index() / SIDE * SIDE);
    EACH (k, RUN - 1) x[ITEM(j, RUN - 1 - k, w)] = x[ITEM(j, RUN - 2 - k, w)];
    x[ITEM(j, 0, w)] = lane_index() < SIDE ? wrapped : before;
    wrapped = before;
  }
}

/* Gives `totals` one entry for each line: its total, if it fills the warp's rows. `pool` is for POOLS_RUNS. */
INLINE void scan_leanly(const line_arguments *a, run_pool *pool, accumulator *x, accumulator *totals, bool exclusive) {
  EACH (i, RUNS * WIDE) scan_run(x + ITEM(i / WIDE, 0, 0), i % WIDE, false);
  EACH (pair, POOLS_RUNS ? RUNS / 2 : 0) scan_pair_across_lanes(a, pool->of[warp_index()], x + ITEM(2 * pair, 0, 0));
  if (!POOLS_RUNS) scan_across_lanes(a, x);
  EACH (w, WIDE) {
    scan_across_runs(a, x, w);
    totals[w] = prefix_before(x, RUNS - 1, w, LANES);
    if (exclusive) move_up(x, w);
  }
}

#endif
