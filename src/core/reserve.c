/* Blocks are released in reverse order, so a reserve is a stack. */
#include "core/reserve.h"

bool draw_on_reserve(reserve *r, size_t bytes, void **data) {
  for (; r; r = r->outer) {
    size_t start = padded_bytes(r->used);
    if (start + bytes > r->bytes) continue;
    r->used = start + bytes;
    *data = r->data + start;
    return true;
  }
  return false;
}

bool return_to_reserve(reserve *r, const void *data) {
  for (; r; r = r->outer) {
    size_t start = (uintptr_t)data - (uintptr_t)r->data;
    if (start >= r->bytes) continue;
    r->used = start;
    return true;
  }
  return false;
}

sb_status open_reserve(sb_context *ctx, size_t bytes, reserve *r) {
  *r = (reserve){ctx, ctx->reserve, .bytes = bytes, .kept = ctx->scratch_count};
  void *data = NULL;
  TRY(take_scratch(ctx, bytes, &data));
  r->data = data;
  ctx->reserve = r;
  return SB_OK;
}

void close_reserve(const reserve *r) {
  release_scratch(r->ctx, r->kept + 1);
  r->ctx->reserve = r->outer;
  release_scratch(r->ctx, r->kept);
}
