/* Finds a device by its name, and puts a context on it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/drivers/described.h"
#include "gpu/gpu.h"
#include "gpu/mailbox.h"
#include "gpu/packs/packs.h"
#include "gpu/packs/record.h"

enum { MOST_DRIVERS = 16 };

static const gpu_driver *drivers[MOST_DRIVERS] = {&cuda_driver, &hip_driver};
static gpu_device *devices;
static pthread_mutex_t devices_lock = PTHREAD_MUTEX_INITIALIZER;

void gpu_add_driver(const gpu_driver *driver) {
  int i = 0;
  while (i < MOST_DRIVERS - 1 && drivers[i]) i++;
  drivers[i] = driver;
}

static sb_status parse_name(const char *name, const gpu_driver **driver, int *ordinal) {
  size_t length = strcspn(name, ":"), digits = name[length] ? strspn(name + length + 1, "0123456789") : 0;
  bool well_formed = !name[length] || (digits >= 1 && digits <= 6 && !name[length + 1 + digits]);
  *ordinal = well_formed && digits ? (int)strtol(name + length + 1, NULL, 10) : 0;
  for (int i = MOST_DRIVERS - 1; well_formed && i >= 0; i--) {
    *driver = drivers[i];
    if (*driver && strlen(drivers[i]->name) == length && strncmp(drivers[i]->name, name, length) == 0) return SB_OK;
  }
  return FAIL(SB_ERROR_DEVICE,
              "there is no device \"%.64s\"; the names are \"cpu\", \"cuda\", \"cuda:N\", \"hip\" and \"hip:N\"", name);
}

static sb_status find_device(const gpu_driver *driver, int ordinal, gpu_device **found) {
  for (*found = devices; *found; *found = (*found)->next) {
    if ((*found)->driver == driver && (*found)->ordinal == ordinal) return SB_OK;
  }
  gpu_device *device = calloc(1, sizeof *device);
  if (!device) return FAIL(SB_ERROR_MEMORY, "out of memory for a device");
  sb_status status = driver->open(ordinal, &device->handle, &device->properties);
  if (status != SB_OK) {
    free(device);
    return status;
  }
  device->driver = driver;
  device->ordinal = ordinal;
  pthread_mutex_init(&device->lock, NULL);
  device->next = devices;
  *found = devices = device;
  return SB_OK;
}

static void close_queue(sb_context *ctx) { free(queue_of(ctx)); }

static void describe(sb_context *ctx, char *text, size_t size) {
  const gpu_device *d = queue_of(ctx)->device;
  snprintf(text, size, "%s:%d: %s, %s, %d processors", d->driver->name, d->ordinal, d->properties.name,
           d->properties.architecture, d->properties.processors);
}

static sb_status enter(sb_context *ctx) {
  queue_of(ctx)->has_number = false;
  return DRIVER(ctx, enter, &queue_of(ctx)->token);
}

static void leave(sb_context *ctx) { DRIVER(ctx, leave, queue_of(ctx)->token); }

static sb_status refuse_capture(sb_context *ctx) {
  gpu_stream_info stream;
  TRY(DRIVER(ctx, query_stream, ctx->stream, &stream));
  if (!stream.capturing) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "this call waits for the stream, which is being captured; end the capture first");
}

static sb_status wait_for_stream(sb_context *ctx) {
  TRY(refuse_capture(ctx));
  return DRIVER(ctx, wait, ctx->stream);
}

static sb_status allocate(sb_context *ctx, void **data, size_t bytes) { return DRIVER(ctx, alloc, data, bytes); }

static void release(sb_context *ctx, void *data) { DRIVER(ctx, free, data); }

static sb_status upload(sb_context *ctx, void *device, const void *host, size_t bytes) {
  gpu_stream_info stream;
  TRY(check_reach(ctx, "device", device));
  TRY(DRIVER(ctx, query_stream, ctx->stream, &stream));
  if (stream.capturing) return write_bytes(ctx, device, host, bytes);
  return DRIVER(ctx, upload, device, host, bytes, ctx->stream);
}

static sb_status download(sb_context *ctx, void *host, const void *device, size_t bytes) {
  TRY(check_reach(ctx, "device", device));
  TRY(refuse_capture(ctx));
  return DRIVER(ctx, download, host, device, bytes, ctx->stream);
}

static sb_status alloc_scratch(sb_context *ctx, void **data, size_t bytes) {
  return DRIVER(ctx, alloc_on_stream, data, bytes, ctx->stream);
}

static void free_scratch(sb_context *ctx, void *data, size_t bytes) {
  (void)bytes;
  DRIVER(ctx, free_on_stream, data, ctx->stream);
}

sb_status check_reach(sb_context *ctx, const char *name, const void *address) {
  if (!address || mapping_at(ctx, address) || is_imagined(ctx, address)) return SB_OK;
  if (!queue_of(ctx)->device->driver->reaches || DRIVER(ctx, reaches, address)) return SB_OK;
  gpu_stream_info stream;
  TRY(DRIVER(ctx, query_stream, ctx->stream, &stream));
  if (stream.capturing) return SB_OK; /* a graph's own memory is not mapped until it runs */
  return FAIL(SB_ERROR_ARGUMENT, "%s has an element at %p, which is not memory of this GPU; see sb_alloc and sb_upload",
              name, address);
}

static const backend gpu_backend = {
    .close = close_queue,
    .describe = describe,
    .enter = enter,
    .leave = leave,
    .wait = wait_for_stream,
    .refuse_capture = refuse_capture,
    .poll = poll_mailbox,
    .reach = check_reach,
    .alloc = allocate,
    .free = release,
    .upload = upload,
    .download = download,
    .alloc_scratch = alloc_scratch,
    .free_scratch = free_scratch,
    .scan = gpu_scan,
    .reduce = gpu_reduce,
    .add_n = gpu_add_n,
    .copy = gpu_copy,
    .gather = gpu_gather,
    .segment_reduce = gpu_segment_reduce,
    .segment_scan = gpu_segment_scan,
    .select = gpu_select,
    .runs = gpu_runs,
    .histogram = gpu_histogram,
    .search = gpu_search,
    .sort = gpu_sort,
    .top_k = gpu_top_k,
    .sort_strided = gpu_sort_strided,
    .merge = gpu_merge,
    .describe_sort = gpu_describe_sort,
    .scatter = gpu_scatter,
    .formula = gpu_formula,
};

static sb_status open_queue(sb_context *ctx, const gpu_driver *driver, int ordinal) {
  gpu_device *device = NULL;
  pthread_mutex_lock(&devices_lock);
  sb_status status = find_device(driver, ordinal, &device);
  pthread_mutex_unlock(&devices_lock);
  TRY(status);

  gpu_queue *queue = calloc(1, sizeof *queue);
  if (!queue) return FAIL(SB_ERROR_MEMORY, "out of memory for a context");
  queue->device = device;
  queue->tuning = tuning_for(&device->properties);
  ctx->backend = &gpu_backend;
  ctx->device = queue;
  ctx->has_streams = true;
  return SB_OK;
}

sb_status gpu_open(sb_context *ctx, const char *name) {
  const gpu_driver *driver = NULL;
  int ordinal = 0;
  TRY(parse_name(name, &driver, &ordinal));
  TRY(load_named_packs()); /* now, so that no operation waits for the disk */
  return open_queue(ctx, driver, ordinal);
}

sb_status gpu_add_rehearsals(sb_context *ctx) {
  int count = count_described_gpus();
  if (!is_recording() && count)
    return FAIL(SB_ERROR_ARGUMENT, "SAMEBITS_RECORD_FOR is set, but SAMEBITS_RECORD names no file");
  while (count--) {
    sb_context *described = calloc(1, sizeof *described);
    sb_status status = described ? open_queue(described, &described_driver, count)
                                 : FAIL(SB_ERROR_MEMORY, "out of memory for a context");
    if (status != SB_OK) {
      free(described);
      return status;
    }
    described->dry = true;
    described->then = ctx->rehearsal ? ctx->rehearsal : ctx;
    ctx->rehearsal = described;
  }
  return SB_OK;
}
