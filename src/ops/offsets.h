/* The offsets that cut a tensor into segments. Their values are the back end's to check. */
#ifndef SB_OPS_OFFSETS_H
#define SB_OPS_OFFSETS_H

#include "core/context.h"
#include "core/view.h"

/* n + 1 offsets, or (n, 2) begins and ends. They may have a length, which counts segments. A map stays if it can be
   `fused`. */
sb_status check_offsets(sb_context *ctx, const sb_tensor *tensor, bool fused, view *offsets);

static inline int64_t count_segments(const view *offsets) { return offsets->shape[0] - (offsets->rank == 1); }

/* Settles the length too. A count of 0 means that there is nothing to do. */
segments settle_segments(const sb_context *ctx, const view *offsets);

#endif
