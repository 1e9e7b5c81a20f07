/* Device memory for callers that have no GPU runtime of their own. */
#include "core/context.h"
#include "core/view.h"

static sb_status allocate(sb_context *ctx, void **data, size_t bytes) {
  if (!data) return FAIL(SB_ERROR_ARGUMENT, "data is NULL, but must point to where the address goes");
  *data = NULL;
  if (bytes > (size_t)LARGEST_TENSOR) return FAIL(SB_ERROR_MEMORY, "out of memory: %zu bytes are over 2^60", bytes);
  return bytes ? ctx->backend->alloc(ctx, data, bytes) : SB_OK;
}

static sb_status transfer(sb_context *ctx, void *to, const void *from, size_t bytes, bool to_device) {
  if (!bytes) return SB_OK;
  if (!to || !from) {
    return FAIL(SB_ERROR_ARGUMENT, "%s is NULL, but bytes is %zu", !to == to_device ? "device" : "host", bytes);
  }
  if (bytes > (size_t)LARGEST_TENSOR) {
    return FAIL(SB_ERROR_ARGUMENT, "bytes is %zu, which overflows the limit of 2^60", bytes);
  }
  return (to_device ? ctx->backend->upload : ctx->backend->download)(ctx, to, from, bytes);
}

sb_status sb_alloc(sb_context *ctx, void **data, size_t bytes) { RETURN_SERVICE(ctx, allocate(ctx, data, bytes)); }

void sb_free(sb_context *ctx, void *data) {
  paused_run paused;
  if (!ctx || !data) return;
  bool has_begun = begin_service(ctx, __func__, &paused) == SB_OK;
  ctx->backend->free(ctx, data); /* either way, since the caller would never learn of a leak */
  if (has_begun) end_service(ctx, &paused, SB_OK);
}

sb_status sb_upload(sb_context *ctx, void *device, const void *host, size_t bytes) {
  RETURN_SERVICE(ctx, transfer(ctx, device, host, bytes, true));
}

sb_status sb_download(sb_context *ctx, void *host, const void *device, size_t bytes) {
  RETURN_SERVICE(ctx, transfer(ctx, host, device, bytes, false));
}
