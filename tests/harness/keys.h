/* Random keys and shapes, of the kinds that sorts treat in different ways. */
#ifndef SB_HARNESS_KEYS_H
#define SB_HARNESS_KEYS_H

#include "support/array.h"
#include "support/random.h"

void draw_keys(dice *d, const array *keys);

/* As draw_shape, but mostly one line or rows, which reach a back end as they are. */
extents draw_sorted_shape(dice *d, int64_t elements, int *axis);

#endif
