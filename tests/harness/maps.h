/* Random maps for the inputs of any call. */
#ifndef SB_HARNESS_MAPS_H
#define SB_HARNESS_MAPS_H

#include "harness/draft.h"

/* Gives maps to some inputs of a finished draft, and keeps their types and shapes. The functions and types follow from
   the family alone, so that its calls share a GPU's kernels. */
void map_inputs(draft *t);

/* Whether most other values than those drawn would leave the operation little to do. */
bool has_meaning(const call *c, int place);

/* Positions and rows that need more than 8 loops are refused. */
bool has_many_axes(const call *c);

/* A mapped array that gives back the values of `wanted`; or if they need not be `exactly` those, maybe others of their
   kind. `rises` is for offsets. */
array disguised(draft *t, dice *form, const array *wanted, bool exactly, bool rises);

#endif
