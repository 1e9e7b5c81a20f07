/* Gathers the bits that are set anywhere in a block. */
#ifndef SB_KERNELS_NOTE_BITS_H
#define SB_KERNELS_NOTE_BITS_H

#include "gpu/kernels/pack.h"

INLINE u32 or_of_lanes(u32 x) {
  EACH_LEVEL (distance, 1, LANES) x |= shuffle_xor(x, distance);
  return x;
}

/* Adds the `size` bytes of x, in any lane, to the words. */
INLINE void note_bits(u32 *words, u64 x, int size) {
  EACH (i, size / 4) {
    u32 bits = or_of_lanes((u32)(x >> 32 * i));
    if (lane_index() == 0 && bits) atomic_or(words + i, bits);
  }
}

#endif
