/* Where the runs of a tile of sort_pass.c go. Thread d has the run of digit d. */
#ifndef SB_KERNELS_SORT_RUNS_H
#define SB_KERNELS_SORT_RUNS_H

#include "gpu/kernels/sort_pass.h"

#define SECTOR 8 /* keys; a store that covers only part of 32 bytes is costly */
#define PIECE_ROWS ((TILE / DIGIT_VALUES * 6 / 5 + SECTOR + LANES - 1) / LANES) /* most runs of random keys fit */

/* A tile's state for a digit is a count under two bits. Every other pass flips the top one, so that what the last pass
   left reads as not ready, and states are cleared only once. */
#define OF_TILE ((amount)1 << (8 * sizeof(amount) - 2))
#define THROUGH_TILE (2 * OF_TILE) /* the count includes all the line's tiles before */

#if FAR
#define load_state load_published
#define publish_state publish
#else
#define load_state load_published_word
#define publish_state publish_word
#endif

INLINE amount *state_of(const sort_arguments *a, const shared_memory *shared) {
  return (amount *)a->states + (u64)shared->tile.number * DIGIT_VALUES + thread_index();
}

INLINE amount state_flip(const shared_memory *shared) { return shared->passes_before % 2 * THROUGH_TILE; }

/* Publishes each run's length, and turns the warps' counts into their first slots. Begins and ends with a barrier. */
INLINE void place_runs(const sort_arguments *a, shared_memory *shared, bool has_digit) {
  u32 digit = thread_index(), length = 0, slot = 0;
  sync_block();
  if (has_digit) {
    UNROLL_BY_8
    for (int w = 0; w < WARPS; w++) length += shared->counters[w][digit];
    publish_state(state_of(a, shared), (length | OF_TILE) ^ state_flip(shared));
    slot = sum_through_lane(length);
    if (lane_index() == LANES - 1) shared->sums[warp_index()] = slot;
  }
  sync_block();
  if (has_digit) {
    EACH (w, DIGIT_VALUES / LANES - 1) slot += (u32)w < warp_index() ? shared->sums[w] : 0;
    slot -= length;
    shared->pieces[digit].slot = (u16)slot;
    shared->pieces[digit].length = (u16)length;
    UNROLL_BY_8
    for (int w = 0; w < WARPS; w++) {
      u32 count = shared->counters[w][digit];
      shared->counters[w][digit] = slot;
      slot += count;
    }
  }
  sync_block();
}

/* The keys of this digit in the `down` tiles before, of which WINDOW are polled at once. */
INLINE amount look_back(const amount *state, int down, amount flip) {
  amount sum = 0, last = 0;
  while (last < THROUGH_TILE) {
    amount seen[WINDOW];
    EACH (w, WINDOW) seen[w] = down > w ? load_state(state - (w + 1) * DIGIT_VALUES) ^ flip : THROUGH_TILE;
    last = OF_TILE;
    EACH (w, WINDOW) {
      if (last / OF_TILE != 1) continue;
      last = seen[w];
      if (last < OF_TILE) continue;
      sum += last;
      down--;
      state -= DIGIT_VALUES;
    }
    if (last < OF_TILE) pause_spin();
  }
  return sum % OF_TILE;
}

INLINE void aim_run(const sort_arguments *a, shared_memory *shared) {
  u32 digit = thread_index();
  amount base = a->stage < a->digits ? bases_of(a, shared->tile.line, a->stage)[digit] : 0;
  amount before = look_back(state_of(a, shared), (int)shared->tile.down, state_flip(shared));
  piece p = shared->pieces[digit];
  publish_state(state_of(a, shared), ((before + p.length) | THROUGH_TILE) ^ state_flip(shared));
  p.target = base + before;
  p.first = -(int)(((u32)((u64)shared->tile.to.keys / KEY_SIZE) + (u32)p.target) % SECTOR);
  shared->pieces[digit] = p;
  int more = BY_SLOTS ? 0 : ((int)p.length - p.first - 1) / (PIECE_ROWS * LANES);
  NO_UNROLL
  for (u32 next = more ? atomic_add(&shared->piece_count, (u32)more) : 0; more; more--, next++) {
    p.first += PIECE_ROWS * LANES;
    shared->pieces[next] = p;
  }
}

#endif
