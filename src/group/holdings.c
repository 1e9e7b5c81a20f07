/* Memory that an operation on a group keeps across the public calls that it makes. */
#include <stdlib.h>

#include "group/call.h"

typedef struct holding {
  struct holding *next;
  void *data;
  size_t scratch_bytes; /* 0 if `data` is `host` */
  _Alignas(16) char host[];
} holding;

static sb_status new_holding(size_t host_bytes, holding **made) {
  *made = host_bytes <= (size_t)LARGEST_TENSOR ? malloc(sizeof **made + host_bytes + !host_bytes) : NULL;
  return *made ? SB_OK : FAIL(SB_ERROR_MEMORY, "cannot allocate %zu bytes of host memory", host_bytes);
}

static void *enlist(group_call *g, holding *h, void *data, size_t scratch_bytes) {
  *h = (holding){g->holdings, data, scratch_bytes};
  g->holdings = h;
  return data;
}

sb_status hold_host(group_call *g, size_t bytes, void **data) {
  holding *h;
  TRY(new_holding(bytes, &h));
  *data = enlist(g, h, h->host, 0);
  return SB_OK;
}

static void note_peak(group_call *g) {
  if (g->ctx->peak_bytes > g->peak_bytes) g->peak_bytes = g->ctx->peak_bytes;
  if (g->ctx->live_bytes > g->peak_bytes) g->peak_bytes = g->ctx->live_bytes;
}

/* A block is taken off the context's list, which the end of each public call empties, and put back to release it. */
static sb_status detach_scratch(sb_context *ctx, size_t bytes, void **data) {
  paused_run paused;
  TRY(begin_service(ctx, __func__, &paused));
  sb_status status = take_scratch(ctx, bytes, data);
  if (status == SB_OK) ctx->scratch_count--;
  return end_service(ctx, &paused, status);
}

/* Also where the device cannot be entered, since the caller would never learn of a leak. */
static void return_scratch(sb_context *ctx, const holding *h) {
  paused_run paused;
  const bool has_begun = begin_service(ctx, __func__, &paused) == SB_OK;
  ctx->scratch[ctx->scratch_count].data = h->data;
  ctx->scratch[ctx->scratch_count++].bytes = h->scratch_bytes;
  release_scratch(ctx, 0);
  if (has_begun) end_service(ctx, &paused, SB_OK);
}

sb_status hold_scratch(group_call *g, size_t bytes, void **data) {
  if (bytes > (size_t)LARGEST_TENSOR) return FAIL(SB_ERROR_MEMORY, "out of memory: the scratch is over 2^60 bytes");
  holding *h;
  TRY(new_holding(0, &h));
  sb_status status = detach_scratch(g->ctx, bytes + !bytes, data);
  if (status != SB_OK) {
    free(h);
    return status;
  }
  enlist(g, h, *data, bytes + !bytes);
  note_peak(g);
  return SB_OK;
}

void let_go(group_call *g, const void *data) {
  holding **link = &g->holdings;
  while (*link && (*link)->data != data) link = &(*link)->next;
  holding *h = *link;
  if (!h) return;
  *link = h->next;
  if (h->scratch_bytes) {
    note_peak(g);
    return_scratch(g->ctx, h);
  }
  free(h);
}

void let_all_go(group_call *g) {
  while (g->holdings) let_go(g, g->holdings->data);
  if (g->ctx && g->peak_bytes > g->ctx->peak_bytes) g->ctx->peak_bytes = g->peak_bytes;
}
