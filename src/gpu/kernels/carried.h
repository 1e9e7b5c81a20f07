/* With the setting CARRIED, a scan's lines go on from others, and its task gives the subtrees to their left. */
#ifndef SB_KERNELS_CARRIED_H
#define SB_KERNELS_CARRIED_H

#include "gpu/kernels/block.h"

#define CARRY_SIZE BYTES_OF(VALUE)

/* Carry k of the spot's line, or anything if there is no such line. */
INLINE accumulator given_carry(const line_arguments *a, spot s, u32 k) {
  u64 line = s.outer * a->inner.value + s.inner;
  u32 words[WORDS_OF(CARRY_SIZE)] = {0};
  load_pack(s.exists, words, a->carries + (k * (u64)a->lines + line) * CARRY_SIZE, CARRY_SIZE, ALIGNMENT_OF(VALUE),
            HINT_NONE);
  return accumulate(VALUE, unpack_datum(words, 0, CARRY_SIZE), 0);
}

/* Prepends the carries from `first` on. In a SHORT tile, each run may have lines of its own. */
INLINE void prepend_given(const line_arguments *a, tile t, u32 first, accumulator *x) {
  NO_UNROLL
  for (u32 k = first; k < a->carry_count; k++) {
    EACH (j, RUNS) {
      u32 row = warp_in_tile() * WARP_ROWS + lane_index() / SIDE * RUN + j * RUN_STEP;
      EACH (w, WIDE) {
        spot s = spot_of(a, t, row, first_column() + w);
        accumulator left = given_carry(a, s, k);
        prepend(x + ITEM(j, 0, 0), left, RUN, w);
        if (EXCLUSIVE && k == 0 && s.position == 0) x[ITEM(j, 0, w)] = left;
      }
    }
  }
}

#endif
