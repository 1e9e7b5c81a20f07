/* Segmented reduce. Settings: IN, OUT, OP, INDEX, BLOCKS, FOR_SCAN, and those of segment_step.h and
   segment_target.h.

   The totals of a segment's pieces meet in a tree whose nodes have up to CHILDREN children, and the warp that brings a
   node's last child joins them. FOR_SCAN, that tree is all there is to do: the slot of each piece but the last is left
   with the largest subtree that ends there, and no result is written. */
#define TAKES_SHORT (!FOR_SCAN)
#define TAKES_EMPTY 1
#define TINY 8
#include "gpu/kernels/segment_target.h"
#include "gpu/kernels/segment_walk.h"

INLINE bundle total_through_run(const worker *me, segment_run r, const run_sources *sources, bool straight, int most) {
  bundle x[RUN];
  load_run(me, r, sources, straight, most, x);
  sweep_up(x, most, r.rows);
  return most < RUN ? x[most - 1] : scan_runs(x[RUN - 1], r, straight, x, 0);
}

INLINE void do_short_step(const worker *me, segment_run r, int most, whole number, bool ends) {
  run_sources sources = fetch_sources(me, r.row, most);
  target to = find_target(me, number, ends);
  fetch_old(me, &to, ends);
  bundle total = total_through_run(me, r, &sources, false, most);
  if (ends) store_total(me, &to, total, r.rows == 0);
}

#if SCATTERS && SLOTS == 1
/* Takes as many at once as make a run, since one alone would leave too few loads in flight. */
INLINE void do_together(const worker *me, segment s, lane_set lanes, int most) {
  if (!lanes) return;
  run_sources own = fetch_sources(me, s.begin, most);
  i64 own_row = find_target(me, s.number, lanes >> lane_index() & 1).row;
  NO_UNROLL
  while (lanes) {
    segment_run runs[RUN / 2];
    run_sources sources[RUN / 2];
    target to[RUN / 2] = {{0}};
    bundle totals[RUN / 2];
    u32 count = count_bits(lanes);
    int lane = 0;
    EACH (i, RUN / most) {
      if (lanes) lane = (int)lowest_lane(lanes); /* or else the last again, which is not stored twice */
      lanes &= lanes - 1;
      runs[i] = run_within(GATHERS ? 0 : shuffle_whole(s.begin, lane), shuffle_whole(s.length, lane), 0, 0);
      EACH (k, GATHERS ? most : 0) {
        EACH (w, SOURCE_BYTES / 4) sources[i].of[k][w] = shuffle(own.of[k][w], lane);
      }
      to[i].row = SIZE_OF(INDEX) == 4 ? (i64)shuffle((u32)own_row, lane) : shuffle_wide(own_row, lane);
    }
    EACH (i, RUN / most) fetch_old(me, &to[i], true);
    EACH (i, RUN / most) totals[i] = total_through_run(me, runs[i], &sources[i], false, most);
    EACH (i, RUN / most) {
      if ((u32)i < count) store_total(me, &to[i], totals[i], false);
    }
  }
}
#endif

INLINE void store_partial(const worker *me, i64 slot, bundle value) {
  bundle_words b = {value};
  store_pack(partial_at(me, slot), b.words, sizeof b, BUNDLE_ALIGNMENT, HINT_NONE);
}

/* Whether this warp brings the last child. The counter ends at zero again. */
INLINE bool arrives_last(u32 *counter, u32 children) {
  u32 is_last = 0;
  sync_warp();
  if (lane_index() == 0) {
    fence_device(); /* the barrier has put the other lanes' stores before this */
    is_last = atomic_add(counter, 1) == children - 1;
    if (is_last) {
      atomic_add(counter, 0 - children);
      fence_device();
    }
  }
  sync_warp();
  return shuffle(is_last, 0);
}

#define LANE_CHILDREN LESSER(RUN, SLOTS > 2 ? 4 : 8)
#define CHILDREN (SLOTS * LANE_CHILDREN)

/* Children of 2^child_log pieces each, from piece `first` on. A child's total is in the slot of its last piece. */
typedef struct node {
  whole first, pieces; /* the second of the whole segment */
  u32 child_log, children;
} node;

INLINE i64 slot_of_child(const worker *me, segment s, node n, whole child) {
  return slot_of_piece(me, s, (whole)LESSER(n.first + ((i64)(child + 1) << n.child_log), n.pieces) - 1);
}

INLINE bundle join_children(const worker *me, segment s, node n) {
  bundle x[LANE_CHILDREN];
  u32 mine = (u32)slot_index() * LANE_CHILDREN;
  EACH (k, LANE_CHILDREN)
    x[k] = load_partial(mine + k < n.children, me, slot_of_child(me, s, n, (whole)mine + k), HINT_AGAIN);
  sweep_up(x, LANE_CHILDREN, (int)(n.children - mine));
  EACH_LEVEL (half, 1, SLOTS) {
    bundle left = bundle_of_slot(x[LANE_CHILDREN - 1], slot_index() - half);
    bool exists = mine - (u32)(half - 1) * LANE_CHILDREN < n.children;
    if (slot_index() % (2 * half) == 2 * half - 1) x[LANE_CHILDREN - 1] = join_if(left, x[LANE_CHILDREN - 1], exists);
  }
  EACH (k, FOR_SCAN ? LANE_CHILDREN : 0) {
    if (k % 2 && mine + k + 1 < n.children) store_partial(me, slot_of_child(me, s, n, (whole)mine + k), x[k]);
  }
  return bundle_of_slot(x[LANE_CHILDREN - 1], SLOTS - 1);
}

INLINE void do_piece(const worker *me, segment s, whole piece) {
  u32 steps = steps_in(me, s, piece);
  run_sources next = fetch_sources(me, run_of_step(me, s, piece, 0).row, RUN);
  target to = find_target(me, s.number, true);
  fetch_old(me, &to, slot_index() == 0);
  NO_UNROLL
  for (u32 step = 0; step < steps; step++) {
    segment_run r = run_of_step(me, s, piece, step), full = {r.row, STEP, r.number};
    bool is_full = r.rows + slot_index() * RUN == STEP; /* which needs no conditions, and half the instructions */
    run_sources now = next;
    next = fetch_sources(me, r.row + STEP, RUN);
    push_step(me, step,
              is_full ? total_through_run(me, full, &now, true, RUN) : total_through_run(me, r, &now, true, RUN));
  }
  bundle total = steps ? stacked(me, lowest_bit(steps)) : empty_bundle();
  NO_UNROLL
  while ((steps &= steps - 1)) total = join(stacked(me, lowest_bit(steps)), total);

  node n = {0, pieces_in(me, s.length), 0, 0};
  NO_UNROLL
  for (; (i64)(n.pieces - 1) >> n.child_log; n.child_log += LOG_OF(SLOTS) + LOG_OF(LANE_CHILDREN)) {
    whole child = (piece >> n.child_log) % CHILDREN;
    n.first = ((piece >> n.child_log) - child) << n.child_log;
    n.children = (u32)LESSER(((n.pieces - 1 - n.first) >> n.child_log) + 1, CHILDREN);
    if (n.children == 1) continue;
    if (slot_index() == 0) store_partial(me, slot_of_child(me, s, n, child), total);
    /* No other node has its first child end at the same piece. */
    if (!arrives_last(me->a->arrivals + slot_of_child(me, s, n, 0), n.children)) return;
    total = join_children(me, s, n);
  }
  if (!FOR_SCAN && slot_index() == 0) store_total(me, &to, total, s.length == 0);
}

KERNEL(segment_arguments, BLOCKS) {
  SHARED(block_memory, shared);
  walk_segments(&args, shared, !FOR_SCAN);
}
