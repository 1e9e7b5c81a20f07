/* Calls with maps that several tests make, and so share a GPU's kernels. */
#ifndef SB_TESTS_MAPPED_H
#define SB_TESTS_MAPPED_H

#include "support/call.h"
#include "support/map.h"

/* Dense, with values that suit a sum. */
array random_array(uint64_t seed, sb_dtype type, extents shape);

/* Multiplies `a` by another f32 array of its shape. */
void add_weights(array *a);

/* The sum of `picks` weighted rows of 6 f32, from a table of BAG_ROWS. All its i32 indices are good. */
enum { BAG_ROWS = 10 };
call bag_call(int64_t picks, sb_index_mode mode);

#endif
