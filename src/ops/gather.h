/* Gather on checked tensors, for the other operations. */
#ifndef SB_OPS_GATHER_H
#define SB_OPS_GATHER_H

#include "core/context.h"
#include "core/view.h"

/* sb_gather along axis 0, without batch axes. The lengths need not be settled. */
sb_status gather_rows(sb_context *ctx, const view *out, const view *params, const view *indices, sb_index_mode mode);

/* The same, with indices that are in range. With `has_gaps`, only the rows that they name need exist. */
sb_status gather_entries(sb_context *ctx, const view *out, const view *table, const view *indices, bool has_gaps);

/* sb_take_along_axis on tensors of one shape, with indices that are in range. Only `indices` may have a length.
   With `lacks_room`, it takes no scratch. */
sb_status gather_along(sb_context *ctx, const view *out, const view *in, const view *indices, int axis,
                       bool lacks_room);

#endif
