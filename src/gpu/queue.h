/* A GPU as the process holds it, and one context's way onto it. */
#ifndef SB_GPU_QUEUE_H
#define SB_GPU_QUEUE_H

#include <pthread.h>
#include <stdatomic.h>

#include "gpu/driver.h"
#include "gpu/kernels/arguments.h"
#include "gpu/tuning.h"

enum { KERNEL_BUCKETS = 256, MOST_STREAM_STATES = 64 };

/* Memory that keeps its meaning from one launch to the next on one stream; see state.h. */
typedef struct stream_state {
  uint64_t stream_id;
  char *memory;
  pthread_mutex_t lock; /* held while a call queues its launches, since contexts may share a stream */
  uint32_t epoch;       /* the last one used; 0 asks for a clearing */
} stream_state;

/* Shared by all contexts and never freed, because a graph may outlive the context that captured it. */
typedef struct gpu_device {
  struct gpu_device *next;
  const gpu_driver *driver;
  void *handle;
  int ordinal;
  gpu_properties properties;
  _Atomic(struct loaded_kernel *) kernels[KERNEL_BUCKETS];
  pthread_mutex_t lock; /* for adding a state or a mailbox */
  atomic_int state_count;
  stream_state states[MOST_STREAM_STATES];
  mailbox *unused_mailboxes;
  size_t unused_mailbox_count;
} gpu_device;

typedef struct gpu_queue {
  gpu_device *device;
  gpu_tuning tuning;
  void *token;        /* from the driver's `enter` */
  stream_state *held; /* locked, between take_state and release_state */
  mailbox *box;       /* NULL until a call needs one */
  int64_t index_checks;
  bool has_number; /* the call in progress is among those */
} gpu_queue;

static inline gpu_queue *queue_of(const sb_context *ctx) { return ctx->device; }

static inline const gpu_properties *properties_of(const sb_context *ctx) { return &queue_of(ctx)->device->properties; }

/* For a kernel whose blocks loop over its work, since a length on the device may cut that. */
static inline int64_t most_limited_blocks(const sb_context *ctx) {
  return (int64_t)properties_of(ctx)->processors * queue_of(ctx)->tuning.limited_blocks;
}

/* Calls a function of the context's driver. */
#define DRIVER(ctx, function, ...) queue_of(ctx)->device->driver->function(queue_of(ctx)->device->handle, __VA_ARGS__)

static inline sb_status clear_bytes(sb_context *ctx, void *data, size_t bytes) {
  return ctx->dry ? SB_OK : DRIVER(ctx, clear, data, bytes, ctx->stream);
}

/* Refuses memory that a kernel would fault on, which would end all of the process's work on the GPU. NULL passes. */
sb_status check_reach(sb_context *ctx, const char *name, const void *address);

/* Queues a transfer from the host that never waits, and that a graph keeps. */
sb_status write_bytes(sb_context *ctx, char *to, const void *host, size_t bytes);

sb_status gpu_scan(sb_context *ctx, const scan_task *task);
sb_status gpu_reduce(sb_context *ctx, const reduce_task *task);
sb_status gpu_add_n(sb_context *ctx, const add_n_task *task);
sb_status gpu_copy(sb_context *ctx, const copy_task *given);
sb_status gpu_gather(sb_context *ctx, const gather_task *task);
sb_status gpu_segment_reduce(sb_context *ctx, const segment_task *task);
sb_status gpu_segment_scan(sb_context *ctx, const segment_task *task);
sb_status gpu_select(sb_context *ctx, const select_task *task);
sb_status gpu_runs(sb_context *ctx, const runs_task *task);
sb_status gpu_histogram(sb_context *ctx, const histogram_task *task);
sb_status gpu_search(sb_context *ctx, const search_task *task);
sb_status gpu_sort(sb_context *ctx, const sort_task *task);
sb_status gpu_top_k(sb_context *ctx, const top_k_task *task);
sb_status gpu_scatter(sb_context *ctx, const scatter_task *task);
sb_status gpu_merge(sb_context *ctx, const merge_task *task);
sb_status gpu_sort_strided(sb_context *ctx, const strided_sort_task *task, bool *is_done);
sort_traits gpu_describe_sort(const sb_context *ctx, int key_size, int value_size);
sb_status gpu_formula(sb_context *ctx, const formula_task *task);

#endif
