/* Random lengths of segments and runs, in the mixes that back ends balance in different ways. */
#ifndef SB_HARNESS_PIECES_H
#define SB_HARNESS_PIECES_H

#include "support/random.h"

typedef struct piece_mix {
  int kind;
  int64_t total, scale;
  int64_t drawn;          /* so far */
  int64_t event, empties; /* the piece at which the mix does what it is named for, and how many empty ones are due */
} piece_mix;

/* For pieces that are to cover about `total` elements. The caller ends them: some mixes never get there. */
piece_mix draw_piece_mix(dice *d, int64_t total);
int64_t draw_piece(dice *d, piece_mix *m);

#endif
