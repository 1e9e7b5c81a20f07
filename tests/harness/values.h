/* Random data in which a wrong order of combination, a lost element or a mishandled special value changes the bits. */
#ifndef SB_HARNESS_VALUES_H
#define SB_HARNESS_VALUES_H

#include "support/array.h"
#include "support/random.h"

/* Where an input's elements come in the order of combination: element i is number first + i / inner % length. */
typedef struct line_order {
  int64_t first, inner, length;
} line_order;

/* Data for combining by `op`, or with op 0 for moving and converting. Equal `mood`s give data of the same kind. */
void draw_values(dice *d, dice mood, const array *a, sb_op op, line_order order);

/* One element: a value at which arithmetic or conversion is likely to go wrong; and the next bits below or above. */
void draw_special(dice *d, sb_dtype type, uint8_t *at);
void nudge(dice *d, sb_dtype type, uint8_t *at);

/* Indices into `rows` rows, of which none, a few or many are bad. */
void draw_indices(dice *d, const array *a, int64_t rows);

#endif
