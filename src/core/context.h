/* A context, the back end behind it, and the scratch memory of the call in progress. */
#ifndef SB_CORE_CONTEXT_H
#define SB_CORE_CONTEXT_H

#include "core/formula_task.h"
#include "core/mapping.h"
#include "core/scatter_task.h"
#include "core/search_task.h"
#include "core/segment_task.h"
#include "core/select_task.h"
#include "core/sort_task.h"

/* All but `close` and `describe` run between `enter` and `leave`. An operation that fails has written nothing to its
   output, unless the device itself failed or the status is SB_ERROR_INDEX. */
typedef struct backend {
  void (*close)(sb_context *ctx);
  void (*describe)(sb_context *ctx, char *text, size_t size);

  /* Puts the calling thread in the state that the back end needs, and back as it was. In between, the thread rounds to
     nearest and keeps subnormals, on the CPU; on a GPU, the device is current. */
  sb_status (*enter)(sb_context *ctx);
  void (*leave)(sb_context *ctx);

  sb_status (*wait)(sb_context *ctx);
  sb_status (*refuse_capture)(sb_context *ctx); /* a GPU's */
  sb_status (*poll)(sb_context *ctx);
  sb_status (*reach)(sb_context *ctx, const char *name, const void *address); /* a GPU's check of the caller's memory */
  sb_status (*alloc)(sb_context *ctx, void **data, size_t bytes);             /* bytes > 0; 256-byte aligned */
  void (*free)(sb_context *ctx, void *data);
  sb_status (*upload)(sb_context *ctx, void *device, const void *host, size_t bytes);
  sb_status (*download)(sb_context *ctx, void *host, const void *device, size_t bytes);

  /* Scratch for when the caller gave no allocator; only take_scratch and release_scratch come here. */
  sb_status (*alloc_scratch)(sb_context *ctx, void **data, size_t bytes);
  void (*free_scratch)(sb_context *ctx, void *data, size_t bytes);

  sb_status (*scan)(sb_context *ctx, const scan_task *task);
  sb_status (*reduce)(sb_context *ctx, const reduce_task *task);
  sb_status (*add_n)(sb_context *ctx, const add_n_task *task);
  sb_status (*copy)(sb_context *ctx, const copy_task *task); /* takes scratch only for a host value of several words */
  sb_status (*gather)(sb_context *ctx, const gather_task *task);
  sb_status (*segment_reduce)(sb_context *ctx, const segment_task *task);
  sb_status (*segment_scan)(sb_context *ctx, const segment_task *task);
  sb_status (*select)(sb_context *ctx, const select_task *task);
  sb_status (*runs)(sb_context *ctx, const runs_task *task);
  sb_status (*histogram)(sb_context *ctx, const histogram_task *task);
  sb_status (*search)(sb_context *ctx, const search_task *task);
  sb_status (*sort)(sb_context *ctx, const sort_task *task);
  sb_status (*multiway_merge)(sb_context *ctx, const multiway_task *task); /* NULL on a GPU */
  sb_status (*top_k)(sb_context *ctx, const top_k_task *task);
  /* Does nothing, and leaves `is_done` alone, where it is faster to pack the lines. */
  sb_status (*sort_strided)(sb_context *ctx, const strided_sort_task *task, bool *is_done);
  sb_status (*merge)(sb_context *ctx, const merge_task *task); /* takes no scratch; ops/ has checked its reach */
  sort_traits (*describe_sort)(const sb_context *ctx, int key_size, int value_size); /* positions count as 4 */
  sb_status (*share_out)(sb_context *ctx, const shared_task *task);                  /* NULL on a GPU */
  sb_status (*scatter)(sb_context *ctx, const scatter_task *task);
  sb_status (*formula)(sb_context *ctx, const formula_task *task);
} backend;

enum { MAX_SCRATCH_BLOCKS = 32, SCRATCH_ALIGNMENT = 256 };

/* Rounds up, so that what follows in a block of scratch is aligned like the block. */
static inline size_t padded_bytes(size_t bytes) { return (bytes + SCRATCH_ALIGNMENT - 1) & -(size_t)SCRATCH_ALIGNMENT; }

struct sb_context {
  const backend *backend;
  const char *call;       /* the name of the public function in progress */
  void *device;           /* the back end's own */
  bool has_streams;       /* false on the CPU */
  void *stream;           /* NULL is the default stream */
  int threads;            /* the caller's limit, or 0 for the default */
  sb_allocator allocator; /* all NULL unless the caller gave one */
  bool dry;               /* calls plan their work, and do none */
  sb_context *rehearsal;  /* NULL, or the first of the dry contexts that make each call before this one does */
  sb_context *then;       /* in those: the next to make it */
  struct reserve *reserve;
  size_t live_bytes, peak_bytes; /* of the scratch that an allocator has given, or would have */
  int scratch_count;
  struct {
    void *data;
    size_t bytes;
  } scratch[MAX_SCRATCH_BLOCKS];
  int mapping_count; /* of the call in progress */
  mapping *mappings[MOST_MAPPINGS];
  phrase bad_index; /* empty, or what a map met on the CPU */
  char description[256];
};

/* Device memory that lasts until the public call returns: 256-byte aligned, with any content. bytes > 0. */
sb_status take_scratch(sb_context *ctx, size_t bytes, void **data);

/* In a dry run, scratch has addresses that lead nowhere. */
enum { IMAGINED_BITS = 59 };
static inline bool is_imagined(const sb_context *ctx, const void *address) {
  return ctx->dry && (uintptr_t)address >> IMAGINED_BITS == 1;
}

/* Releases all but the first `kept` blocks, in stream order. */
void release_scratch(sb_context *ctx, int kept);

/* Frees all but the first `kept`. */
void release_mappings(sb_context *ctx, int kept);

/* Takes the message of `bad_index`. Only a failure that kept the call from its work goes before it. */
sb_status give_bad_index(sb_context *ctx, sb_status status);

/* The mapping that a task's input stands for, or NULL if `address` is memory. */
static inline const mapping *mapping_at(const sb_context *ctx, const void *address) {
  uintptr_t number = ((uintptr_t)address >> MAPPED_BITS) - FIRST_MAPPED;
  return number < (uintptr_t)ctx->mapping_count ? ctx->mappings[number] : NULL;
}

/* Then tensors are in the host's memory, and a task is done when the back end returns. */
static inline bool runs_on_host(const sb_context *ctx) { return !ctx->has_streams; }

/* For a call that will wait: refuses a stream that is being captured, before anything is queued on it. */
static inline sb_status check_may_wait(sb_context *ctx) {
  return runs_on_host(ctx) ? SB_OK : ctx->backend->refuse_capture(ctx);
}

static inline sb_status check_context(const sb_context *ctx) {
  return ctx ? SB_OK : FAIL(SB_ERROR_ARGUMENT, "ctx is NULL; get one from sb_open");
}

static inline sb_status begin_call(sb_context *ctx, const char *function) {
  TRY(check_context(ctx));
  ctx->call = function;
  ctx->peak_bytes = 0;
  return ctx->backend->enter(ctx);
}

static inline sb_status end_call(sb_context *ctx, sb_status status) {
  if (ctx->scratch_count) release_scratch(ctx, 0);
  if (ctx->mapping_count) release_mappings(ctx, 0);
  ctx->backend->leave(ctx);
  return ctx->bad_index.text[0] ? give_bad_index(ctx, status) : status;
}

/* The body of a public operation: evaluates `work` inside the back end, and names the function in any failure. While
   kernels are recorded for other GPUs, `ctx` is each of those first. */
#define RETURN_CALL(ctx, work)                                                 \
  if ((ctx) && (ctx)->rehearsal) (ctx) = (ctx)->rehearsal;                     \
  for (;; (ctx) = (ctx)->then) {                                               \
    sb_status done_ = begin_call(ctx, __func__);                               \
    if (done_ == SB_OK) done_ = end_call(ctx, work);                           \
    if (done_ != SB_OK || !(ctx)->then) return from_function(__func__, done_); \
  }

/* What a function that is no operation leaves as it was. */
typedef struct paused_run {
  bool dry;
  size_t peak_bytes;
} paused_run;

static inline sb_status begin_service(sb_context *ctx, const char *function, paused_run *paused) {
  TRY(check_context(ctx));
  *paused = (paused_run){ctx->dry, ctx->peak_bytes};
  ctx->call = function;
  TRY(ctx->backend->enter(ctx));
  ctx->dry = false;
  return SB_OK;
}

static inline sb_status end_service(sb_context *ctx, const paused_run *paused, sb_status status) {
  status = end_call(ctx, status);
  ctx->dry = paused->dry;
  ctx->peak_bytes = paused->peak_bytes;
  return status;
}

/* As RETURN_CALL for waiting and for the caller's own memory, which are real in a dry run too. */
#define RETURN_SERVICE(ctx, work)                            \
  paused_run paused_;                                        \
  sb_status begun_ = begin_service(ctx, __func__, &paused_); \
  return from_function(__func__, begun_ == SB_OK ? end_service(ctx, &paused_, work) : begun_)

#endif
