/* Random shapes, with lengths that crowd around the edges of tiles. */
#ifndef SB_HARNESS_SHAPES_H
#define SB_HARNESS_SHAPES_H

#include "support/array.h"
#include "support/random.h"

/* At least 1: within a factor of about two of `wanted`, and often at or next to a multiple of a large power of two. */
int64_t length_near(dice *d, int64_t wanted);

/* The same near any power of two up to `most`. */
int64_t length_up_to(dice *d, int64_t most);

/* Appends `count` axes that together have up to about `most` elements, and returns how many they have. */
int64_t append_axes(dice *d, extents *shape, int count, int64_t most);

/* The trailing axes of rows: none, or up to about `most` elements, in odd widths and in those of whole vectors. */
extents draw_row_shape(dice *d, int64_t most);

/* About `elements` elements, or none, in one of the forms that back ends tell apart: one line, rows, columns, narrow
   columns, a short axis, several axes, very many. The form is meant for work along `*axis`. The rank is at least 1. */
extents draw_shape(dice *d, int64_t elements, int *axis);

#endif
