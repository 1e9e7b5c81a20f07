#include "ops/offsets.h"

#include "ops/input.h"
#include "ops/types.h"

/* A length leaves one offset more than it says, so it cannot cut their map. */
static sb_status check_mapped(sb_context *ctx, const sb_tensor *tensor, bool fused, view *offsets) {
  sb_tensor whole = *tensor;
  whole.length = NULL;
  TRY((fused ? check_fused_input : check_whole_input)(ctx, "offsets", &whole, offsets));
  return give_length(offsets, tensor->length);
}

sb_status check_offsets(sb_context *ctx, const sb_tensor *tensor, bool fused, view *offsets) {
  TRY(tensor && tensor->map ? check_mapped(ctx, tensor, fused, offsets) : check_read("offsets", tensor, true, offsets));
  TRY(check_index_type(offsets));
  if (offsets->rank == 1 ? offsets->count : offsets->rank == 2 && offsets->shape[1] == 2) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "offsets has shape %s, but n segments need n + 1 offsets, or (n, 2) begins and ends",
              shape_text(offsets).text);
}

segments settle_segments(const sb_context *ctx, const view *offsets) {
  int64_t count = count_segments(offsets);
  if (!count) return (segments){.count = 0};
  bool paired = offsets->rank == 2;
  segments found = {offsets->data, offsets->data + offsets->strides[paired], offsets->strides[0], offsets->type, paired,
                    count};
  if (offsets->length && runs_on_host(ctx) && !ctx->dry) found.count = capped_length(*offsets->length, count);
  if (offsets->length && !runs_on_host(ctx)) found.count_limit = (size_limit){offsets->length, count, 1};
  return found;
}
