/* Opening, closing and setting up a context. */
#include <stdlib.h>
#include <string.h>

#include "cpu/cpu.h"
#include "gpu/gpu.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_POINTER__ != 8
#error "samebits needs a little-endian 64-bit processor"
#endif

const char *sb_version(void) { return SAMEBITS_VERSION; }

static sb_status open_context(sb_context **opened, const char *device) {
  if (!opened) return FAIL(SB_ERROR_ARGUMENT, "ctx is NULL, but must point to where the context goes");
  *opened = NULL;
  if (!device)
    return FAIL(SB_ERROR_ARGUMENT, "device is NULL, but must be \"cpu\", \"cuda\", \"cuda:N\", \"hip\" or \"hip:N\"");
  sb_context *ctx = calloc(1, sizeof *ctx);
  if (!ctx) return FAIL(SB_ERROR_MEMORY, "out of memory for a context");
  sb_status status = strcmp(device, "cpu") == 0 ? cpu_open(ctx) : gpu_open(ctx, device);
  if (status != SB_OK) {
    free(ctx);
    return status;
  }
  status = gpu_add_rehearsals(ctx);
  if (status == SB_OK) {
    *opened = ctx;
  } else {
    sb_close(ctx);
  }
  return status;
}

sb_status sb_open(sb_context **ctx, const char *device) { return from_function(__func__, open_context(ctx, device)); }

void sb_close(sb_context *ctx) {
  if (ctx && ctx->rehearsal) ctx = ctx->rehearsal;
  while (ctx) {
    sb_context *next = ctx->then;
    ctx->backend->close(ctx);
    free(ctx);
    ctx = next;
  }
}

const char *sb_describe(sb_context *ctx) {
  if (!ctx) return "no context";
  ctx->backend->describe(ctx, ctx->description, sizeof ctx->description);
  return ctx->description;
}

static sb_status set_stream(sb_context *ctx, void *stream) {
  TRY(check_context(ctx));
  if (stream && runs_on_host(ctx)) return FAIL(SB_ERROR_ARGUMENT, "stream is %p, but the CPU takes only NULL", stream);
  ctx->stream = stream;
  return SB_OK;
}

static sb_status set_threads(sb_context *ctx, int threads) {
  TRY(check_context(ctx));
  if (threads < 0) return FAIL(SB_ERROR_ARGUMENT, "threads is %d, but must be positive, or 0 for the default", threads);
  ctx->threads = threads;
  return SB_OK;
}

static sb_status set_allocator(sb_context *ctx, const sb_allocator *allocator) {
  TRY(check_context(ctx));
  if (allocator && (!allocator->allocate || !allocator->release)) {
    return FAIL(SB_ERROR_ARGUMENT, "allocator has a NULL %s, but needs both functions",
                allocator->allocate ? "release" : "allocate");
  }
  ctx->allocator = allocator ? *allocator : (sb_allocator){0};
  return SB_OK;
}

static sb_status set_dry_run(sb_context *ctx, int on) {
  TRY(check_context(ctx));
  ctx->dry = on;
  return SB_OK;
}

static sb_status wait_and_poll(sb_context *ctx) {
  TRY(ctx->backend->wait(ctx));
  return ctx->backend->poll(ctx);
}

sb_status sb_set_stream(sb_context *ctx, void *stream) { return from_function(__func__, set_stream(ctx, stream)); }

sb_status sb_set_threads(sb_context *ctx, int threads) { return from_function(__func__, set_threads(ctx, threads)); }

sb_status sb_set_allocator(sb_context *ctx, const sb_allocator *allocator) {
  return from_function(__func__, set_allocator(ctx, allocator));
}

sb_status sb_set_dry_run(sb_context *ctx, int on) { return from_function(__func__, set_dry_run(ctx, on)); }

size_t sb_scratch_bytes(const sb_context *ctx) { return ctx ? ctx->peak_bytes : 0; }

sb_status sb_sync(sb_context *ctx) { RETURN_SERVICE(ctx, wait_and_poll(ctx)); }

sb_status sb_poll(sb_context *ctx) { RETURN_SERVICE(ctx, ctx->backend->poll(ctx)); }
