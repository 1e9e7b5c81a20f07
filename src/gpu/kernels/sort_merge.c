/* Merges two sorted runs. Setting: IN. A warp takes adjacent places, so that a thread's searches after its first span
   only a warp's keys. */
#include "element/merge.h"
#include "gpu/kernels/pack.h"

#define MOST_ROWS 64 /* of a warp's share: enough to spread the cost of the first search */

INLINE void move_value(const merge_task *m, i64 place, const char *from, u64 added) {
  char *to = m->out.values + place * m->out.value_step;
  NO_UNROLL
  for (int at = 0; at < m->width; at += m->word) store_word(to + at, m->word, load_word(from + at, m->word) + added);
}

KERNEL(merge_task, 1) {
  const merge_runs r = runs_of(&args);
  const i64 end = LESSER(r.end, args.wanted), warps = (i64)block_count() * WARPS;
  const i64 share = LESSER((end - r.begin) / (warps * LANES) + 1, MOST_ROWS) * LANES;
  NO_UNROLL
  for (i64 first = r.begin + ((i64)block_index() * WARPS + warp_index()) * share; first < end; first += warps * share) {
    i64 low = r.begin, high = first + lane_index();
    NO_UNROLL
    for (i64 place = high; place < LESSER(first + share, end); place += LANES) {
      const i64 i = find_next_left(IN, &args, r, place, low, high);
      const u64 is_left = merge_key(IN, &args, r, false, place, i);
      if (args.width) move_value(&args, place, merged_value(&args, r, place, i, is_left), (u64)args.origin & ~is_left);
      low = i - (i64)is_left;
      high = low + LANES - 1;
    }
  }
}
