/* The sort of checked vectors, for the other operations. */
#ifndef SB_OPS_SORT_H
#define SB_OPS_SORT_H

#include "core/context.h"
#include "core/view.h"

/* Sorts `keys` in place, rising by their low `bits`, and releases the scratch that this takes. `moved` is NULL, or gets
   the `values`, or positions if those are NULL. Only the keys may have a length, which need not be settled. */
sb_status sort_vector(sb_context *ctx, const view *keys, int bits, const view *moved, const view *values);

#endif
