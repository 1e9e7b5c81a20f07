#include "group/sort_steps.h"

int64_t count_columns(const view *slice) {
  uint64_t count = 1; /* it may wrap before a length of 0 */
  for (int a = 1; a < slice->rank; a++) count *= (uint64_t)slice->shape[a];
  return (int64_t)count;
}

void lay_out_columns(column_tensor *t, void *data, sb_dtype type, const view *like, int64_t length) {
  t->tensor = (sb_tensor){data, type, like->rank, t->shape, t->strides};
  t->shape[0] = length;
  t->strides[0] = 1;
  for (int a = like->rank - 1; a > 0; a--) {
    t->shape[a] = like->shape[a];
    t->strides[a] = length;
    length *= like->shape[a];
  }
}

sb_status widen_reserve(group_call *g, reserve *r, sb_status rehearsed) {
  enum { PADDING = MAX_SCRATCH_BLOCKS * SCRATCH_ALIGNMENT };
  TRY(rehearsed);
  sb_context *ctx = g->ctx;
  const size_t bytes = ctx->peak_bytes > ctx->live_bytes ? ctx->peak_bytes - ctx->live_bytes + PADDING : 0;
  if (bytes > r->bytes) r->bytes = bytes;
  return SB_OK;
}

sb_status hold_reserve(group_call *g, reserve *r) {
  return r->bytes ? hold_scratch(g, r->bytes, (void **)&r->data) : SB_OK;
}
