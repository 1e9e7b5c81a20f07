/* What the call in progress holds until it ends. */
#include <stdlib.h>

#include "core/reserve.h"

static sb_status ask_caller(sb_context *ctx, size_t bytes, void **data) {
  *data = ctx->allocator.allocate(ctx->allocator.user, bytes, ctx->stream);
  if (!*data)
    return FAIL(SB_ERROR_MEMORY, "out of memory: the allocator returned NULL for %zu bytes of scratch", bytes);
  if ((uintptr_t)*data % SCRATCH_ALIGNMENT == 0) return SB_OK;
  ctx->allocator.release(ctx->allocator.user, *data, bytes, ctx->stream);
  return FAIL(SB_ERROR_ARGUMENT, "the allocator returned %p, but scratch must be aligned to %d bytes", *data,
              SCRATCH_ALIGNMENT);
}

static sb_status imagine(const sb_context *ctx, size_t bytes, void **data) {
  const size_t first = (size_t)1 << IMAGINED_BITS, most = first / 2;
  if (bytes > most - ctx->live_bytes) return FAIL(SB_ERROR_MEMORY, "out of memory: the scratch is over 2^58 bytes");
  size_t past_others = ctx->live_bytes + (size_t)ctx->scratch_count * SCRATCH_ALIGNMENT;
  *data = (void *)((first + past_others) & -(size_t)SCRATCH_ALIGNMENT);
  return SB_OK;
}

static sb_status allocate(sb_context *ctx, size_t bytes, void **data) {
  TRY(ctx->dry                  ? imagine(ctx, bytes, data)
      : ctx->allocator.allocate ? ask_caller(ctx, bytes, data)
                                : ctx->backend->alloc_scratch(ctx, data, bytes));
  ctx->live_bytes += bytes;
  if (ctx->live_bytes > ctx->peak_bytes) ctx->peak_bytes = ctx->live_bytes;
  return SB_OK;
}

static void release(sb_context *ctx, void *data, size_t bytes) {
  ctx->live_bytes -= bytes;
  if (ctx->dry) return;
  if (ctx->allocator.allocate) {
    ctx->allocator.release(ctx->allocator.user, data, bytes, ctx->stream);
  } else {
    ctx->backend->free_scratch(ctx, data, bytes);
  }
}

sb_status take_scratch(sb_context *ctx, size_t bytes, void **data) {
  if (ctx->scratch_count == MAX_SCRATCH_BLOCKS) {
    return FAIL(SB_ERROR_MEMORY, "one call needs more than %d blocks of scratch", MAX_SCRATCH_BLOCKS);
  }
  if (!ctx->reserve || !draw_on_reserve(ctx->reserve, bytes, data)) TRY(allocate(ctx, bytes, data));
  ctx->scratch[ctx->scratch_count].data = *data;
  ctx->scratch[ctx->scratch_count++].bytes = bytes;
  return SB_OK;
}

void release_scratch(sb_context *ctx, int kept) {
  while (ctx->scratch_count > kept) {
    void *data = ctx->scratch[--ctx->scratch_count].data;
    if (!ctx->reserve || !return_to_reserve(ctx->reserve, data))
      release(ctx, data, ctx->scratch[ctx->scratch_count].bytes);
  }
}

void release_mappings(sb_context *ctx, int kept) {
  while (ctx->mapping_count > kept) free(ctx->mappings[--ctx->mapping_count]);
}

sb_status give_bad_index(sb_context *ctx, sb_status status) {
  if (status == SB_OK || status == SB_ERROR_INDEX) status = FAIL(SB_ERROR_INDEX, "%s", ctx->bad_index.text);
  ctx->bad_index.text[0] = 0;
  return status;
}
