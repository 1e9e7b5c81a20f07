/* Where the elements of a mapped view lie in its dense array, and the loops in which its sources then follow them. */
#ifndef SB_OPS_MAP_LAYOUT_H
#define SB_OPS_MAP_LAYOUT_H

#include "core/context.h"
#include "core/fold.h"

/* Makes a view that is not empty dense in an order of all its axes. Sources that would need too many loops are packed.
 */
sb_status lay_out_mapped(sb_context *ctx, view *mapped, folding *order);

/* The same for any mapped view, in the order in which its sources lie. */
sb_status lay_out_as_stored(sb_context *ctx, view *mapped);

#endif
