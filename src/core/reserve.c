/* A reserve stands in for the context's allocator. Blocks are released in reverse order, so it is a stack. */
#include "core/reserve.h"

static void *allocate(void *user, size_t bytes, void *stream) {
  reserve *r = user;
  size_t start = (r->used + SCRATCH_ALIGNMENT - 1) & -(size_t)SCRATCH_ALIGNMENT;
  if (start + bytes <= r->bytes) {
    r->used = start + bytes;
    return r->data + start;
  }
  if (r->callers.allocate) return r->callers.allocate(r->callers.user, bytes, stream);
  void *data = NULL;
  return r->ctx->backend->alloc_scratch(r->ctx, &data, bytes) == SB_OK ? data : NULL;
}

static void release(void *user, void *data, size_t bytes, void *stream) {
  reserve *r = user;
  size_t start = (uintptr_t)data - (uintptr_t)r->data;
  if (start < r->bytes) {
    r->used = start;
  } else if (r->callers.release) {
    r->callers.release(r->callers.user, data, bytes, stream);
  } else {
    r->ctx->backend->free_scratch(r->ctx, data, bytes);
  }
}

sb_status open_reserve(sb_context *ctx, size_t bytes, reserve *r) {
  *r = (reserve){ctx, ctx->allocator, .bytes = bytes, .kept = ctx->scratch_count};
  void *data = NULL;
  TRY(take_scratch(ctx, bytes, &data));
  r->data = data;
  ctx->allocator = (sb_allocator){allocate, release, r};
  return SB_OK;
}

void close_reserve(const reserve *r) {
  release_scratch(r->ctx, r->kept + 1);
  r->ctx->allocator = r->callers;
  release_scratch(r->ctx, r->kept);
}

bool has_callers_scratch(const sb_context *ctx) {
  const sb_allocator *a = &ctx->allocator;
  return (a->allocate == allocate ? &((const reserve *)a->user)->callers : a)->allocate != NULL;
}
