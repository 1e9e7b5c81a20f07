/* Copy and fill on checked tensors, for the other operations. */
#ifndef SB_OPS_COPY_H
#define SB_OPS_COPY_H

#include "core/context.h"
#include "core/view.h"

/* Both have out's shape, and do not overlap. */
sb_status copy_view(sb_context *ctx, const view *out, const view *in);

/* `value` is one element in host memory, or NULL for zero. */
sb_status fill_view(sb_context *ctx, const view *out, const void *value);

#endif
