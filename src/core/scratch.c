/* The scratch blocks of the call in progress. */
#include "core/context.h"

static sb_status ask_caller(sb_context *ctx, size_t bytes, void **data) {
  *data = ctx->allocator.allocate(ctx->allocator.user, bytes, ctx->stream);
  if (!*data)
    return FAIL(SB_ERROR_MEMORY, "out of memory: the allocator returned NULL for %zu bytes of scratch", bytes);
  if ((uintptr_t)*data % SCRATCH_ALIGNMENT == 0) return SB_OK;
  ctx->allocator.release(ctx->allocator.user, *data, bytes, ctx->stream);
  return FAIL(SB_ERROR_ARGUMENT, "the allocator returned %p, but scratch must be aligned to %d bytes", *data,
              SCRATCH_ALIGNMENT);
}

sb_status take_scratch(sb_context *ctx, size_t bytes, void **data) {
  if (ctx->scratch_count == MAX_SCRATCH_BLOCKS) {
    return FAIL(SB_ERROR_MEMORY, "one call needs more than %d blocks of scratch", MAX_SCRATCH_BLOCKS);
  }
  TRY(ctx->allocator.allocate ? ask_caller(ctx, bytes, data) : ctx->backend->alloc_scratch(ctx, data, bytes));
  ctx->scratch[ctx->scratch_count].data = *data;
  ctx->scratch[ctx->scratch_count++].bytes = bytes;
  return SB_OK;
}

void release_scratch(sb_context *ctx, int kept) {
  while (ctx->scratch_count > kept) {
    void *data = ctx->scratch[--ctx->scratch_count].data;
    size_t bytes = ctx->scratch[ctx->scratch_count].bytes;
    if (ctx->allocator.allocate) {
      ctx->allocator.release(ctx->allocator.user, data, bytes, ctx->stream);
    } else {
      ctx->backend->free_scratch(ctx, data, bytes);
    }
  }
}
