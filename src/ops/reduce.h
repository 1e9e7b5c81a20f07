/* A reduction on checked tensors, for partial results. */
#ifndef SB_OPS_REDUCE_H
#define SB_OPS_REDUCE_H

#include "core/context.h"
#include "core/fold.h"

/* Gives `out` the reduced axes of an input of `shape`, with length 1, if it lacks them; false if it has neither form.
   `kept_shape` gets the form with them, which `out` borrows. */
bool align_output(view *out, const int64_t *shape, int rank, axis_set along, int64_t *kept_shape);

/* `out` has in's rank, and length 1 along the reduced axes. in's length is settled, and `in` is used up. */
sb_status reduce_view(sb_context *ctx, const view *out, view *in, axis_set along, sb_op op);

#endif
