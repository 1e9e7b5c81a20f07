/* Random offsets of segments. */
#ifndef SB_HARNESS_CUTS_H
#define SB_HARNESS_CUTS_H

#include "support/array.h"
#include "support/random.h"

/* Rising offsets within `rows`, in row-major order. */
typedef struct cuts {
  int64_t *at; /* from malloc */
  int64_t count, segments, longest;
} cuts;

cuts draw_cuts(dice *d, int64_t rows, bool paired);

/* Frees the cuts, and repeats the last as need be. A few arrays get bad offsets, and many get some past the length. */
void write_offsets(dice *d, const array *offsets, int64_t rows, cuts from);

/* Both steps, for an array that exists. */
void draw_offsets(dice *d, const array *offsets, int64_t rows);

/* Makes n + 1 offsets a view of begins and ends. */
void view_as_pairs(array *offsets);

#endif
