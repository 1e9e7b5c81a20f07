/* Merges two sorted runs. Setting: IN. A warp takes adjacent places, so that a thread's searches after its first span
   only a warp's keys. */
#include "element/merge.h"
#include "gpu/kernels/pack.h"

#define MOST_ROWS 64 /* of a warp's share: enough to spread the cost of the first search */

KERNEL(merge_task, 1) {
  const merge_runs r = runs_of(&args);
  const i64 end = LESSER(r.end, args.wanted), warps = (i64)block_count() * WARPS;
  const i64 share = LESSER((end - r.begin) / (warps * LANES) + 1, MOST_ROWS) * LANES;
  NO_UNROLL
  for (i64 first = r.begin + ((i64)block_index() * WARPS + warp_index()) * share; first < end; first += warps * share) {
    i64 low = r.begin, high = first + lane_index();
    NO_UNROLL
    for (i64 place = high; place < LESSER(first + share, end); place += LANES) {
      low = merge_one(IN, &args, r, place, find_next_left(IN, &args, r, place, low, high));
      high = low + LANES - 1;
    }
  }
}
