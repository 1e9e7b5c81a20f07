/* How the tiles of a line learn what lies before them.

   Each tile but a line's last publishes one slot a column. The slot of tile t covers the 8^l tiles that end at t, where
   l counts the trailing 7s of t in octal, so any left sibling is 1, 2 or 4 slots. A slot's words each carry the
   launch's epoch, so they need no clearing and no fence. */
#ifndef SB_KERNELS_SLOTS_H
#define SB_KERNELS_SLOTS_H

#include "gpu/kernels/arguments.h"
#include "gpu/kernels/tree.h"

#define RADIX (1 << SLOT_RADIX_LOG)
#define NO_TILE (~0u)

/* Blocks draw `tickets` in all, of which the first `tiles` stand for work. `drawn` is in shared memory. */
INLINE u32 take_ticket(u32 *counter, u32 tickets, u32 tiles, u32 *drawn) {
  if (thread_index() == 0) {
    u32 ticket = atomic_add(counter, 1);
    if (ticket == tickets - 1) atomic_add(counter, 0 - tickets); /* zero again for the next launch */
    *drawn = ticket < tiles ? ticket : NO_TILE;
  }
  sync_block();
  return *drawn;
}

/* The slot of the tile that is `down` tiles into its line, and the words from there to that of the next. */
typedef struct slot_place {
  u64 *slot, step;
  u32 down, epoch;
} slot_place;

/* The tree of `count` slots, polled together, and of `last` if there are `present` in all. With `last` as padding,
   that is filled up to the constant `most`. */
INLINE accumulator await_tree(const u64 *slot, u64 step, int count, int present, int most, accumulator last,
                              u32 epoch) {
  for (;; pause_spin()) {
    accumulator x[RADIX];
    u32 stale = 0;
    step = ANEW(step);
    EACH (k, most) {
      accumulator_words value = {last};
      EACH (i, ACCUMULATOR_WORDS) {
        u64 tagged = k < count ? load_published(slot + k * step + i) : (u64)epoch << 32 | value.words[i];
        stale |= (u32)(tagged >> 32) ^ epoch;
        value.words[i] = (u32)tagged;
      }
      x[k] = value.value;
    }
    if (!stale) return tree_of_first(x, most, 1, present);
  }
}

INLINE void publish_total(slot_place p, accumulator total) {
  for (; p.down % RADIX == RADIX - 1; p.down /= RADIX, p.step *= RADIX) {
    const int polled = PADS || ACCUMULATOR_WORDS == 1 ? RADIX : RADIX / 2; /* a user's struct would spill registers */
    total = await_tree(p.slot - (polled - 1) * p.step, p.step, polled - 1, polled, polled, total, p.epoch);
    if (polled == RADIX) continue;
    total = combine(await_tree(p.slot - (RADIX - 1) * p.step, p.step, polled, polled, polled, total, p.epoch), total);
  }
  accumulator_words value = {total};
  EACH (i, ACCUMULATOR_WORDS) publish(p.slot + i, (u64)p.epoch << 32 | value.words[i]);
}

/* The left sibling for a set `bit` of `down`. */
INLINE accumulator await_sibling(slot_place p, u32 bit) {
  u32 within = bit % SLOT_RADIX_LOG;
  u64 step = p.step << (bit - within), back = (p.down & ((2u << bit) - 1)) + 1;
  return await_tree(p.slot - back * p.step + step, step, 1 << within, 1 << within, RADIX / 2, identity(), p.epoch);
}

#endif
