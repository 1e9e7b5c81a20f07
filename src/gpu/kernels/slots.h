/* How the tiles of a line learn what lies before them.

   Each tile but a line's last publishes one slot a column. The slot of tile t covers the 8^l tiles that end at t, where
   l counts the trailing 7s of t in octal, so any left sibling is 1, 2 or 4 slots. A slot's words each carry the
   launch's epoch, so they need no clearing and no fence. */
#ifndef SB_KERNELS_SLOTS_H
#define SB_KERNELS_SLOTS_H

#include "gpu/kernels/accumulator.h"
#include "gpu/kernels/tile.h"

#define RADIX (1 << SLOT_RADIX_LOG)

INLINE u64 *slot_of(const line_arguments *a, u32 number, u32 column) {
  return a->slots + ((u64)number * COLUMNS + column) * ACCUMULATOR_WORDS;
}

/* From a slot to the one a tile further down. */
INLINE u64 slot_step(const line_arguments *a) { return a->strips.value * COLUMNS * ACCUMULATOR_WORDS; }

/* The tree of `count` slots, polled together and filled up to the constant `most` with `pad`. */
INLINE accumulator await_tree(const u64 *slot, u64 step, int count, int most, accumulator pad, u32 epoch) {
  for (;; pause_spin()) {
    accumulator x[RADIX];
    u32 stale = 0;
    EACH (k, most) {
      accumulator_words value = {pad};
      EACH (i, ACCUMULATOR_WORDS) {
        u64 tagged = k < count ? load_published(slot + k * step + i) : (u64)epoch << 32 | value.words[i];
        stale |= (u32)(tagged >> 32) ^ epoch;
        value.words[i] = (u32)tagged;
      }
      x[k] = value.value;
    }
    if (!stale) return tree_of(x, most, 1);
  }
}

INLINE void publish_total(const line_arguments *a, u32 number, u32 down, u32 column, accumulator total) {
  u64 *slot = slot_of(a, number, column);
  for (u64 step = slot_step(a); down % RADIX == RADIX - 1; down /= RADIX, step *= RADIX) {
    total = await_tree(slot - (RADIX - 1) * step, step, RADIX - 1, RADIX, total, a->epoch);
  }
  accumulator_words value = {total};
  EACH (i, ACCUMULATOR_WORDS) publish(slot + i, (u64)a->epoch << 32 | value.words[i]);
}

/* The left sibling for a set `bit` of `down`. */
INLINE accumulator await_sibling(const line_arguments *a, u32 number, u32 down, u32 column, u32 bit) {
  u32 within = bit % SLOT_RADIX_LOG;
  u64 step = slot_step(a) << (bit - within), back = (down & ((2u << bit) - 1)) + 1;
  return await_tree(slot_of(a, number, column) - back * slot_step(a) + step, step, 1 << within, RADIX / 2, identity(),
                    a->epoch);
}

#endif
