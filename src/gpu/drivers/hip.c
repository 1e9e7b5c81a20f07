/* AMD GPUs through the HIP runtime. */
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "gpu/drivers/hip_api.h"
#include "gpu/drivers/hiprtc.h"
#include "gpu/drivers/rocm_locate.h"
#include "gpu/drivers/symbols.h"

enum { MOST_SHARED_BYTES = 64 << 10 }; /* every chip has this much, and the kernels are checked for no more */

static struct {
#define DECLARE_FUNCTION(name, parameters) hipError_t(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
#define DECLARE_TEXT_FUNCTION(name, parameters)                        \
  const char *(*name)parameters; /* NOLINT(bugprone-macro-parentheses) \
                                  */
  HIP_FUNCTIONS(DECLARE_FUNCTION)
  HIP_TEXT_FUNCTIONS(DECLARE_TEXT_FUNCTION)
  bool started;
} hip;

typedef struct hip_device {
  int ordinal;
  _Atomic(hipMemPool_t) pool; /* NULL until one could be made */
  char target[64];            /* "gfx942:sramecc+:xnack-" */
  bool reaches_host, has_pools;
} hip_device;

/* HIP keeps a thread's error until someone asks for it, and a framework would take ours for its own. */
static hipError_t taken(hipError_t result) {
  if (result != hipSuccess) hip.hipGetLastError();
  return result;
}

static sb_status checked(hipError_t result, const char *function) {
  if (taken(result) == hipSuccess) return SB_OK;
  return FAIL(result == hipErrorOutOfMemory ? SB_ERROR_MEMORY : SB_ERROR_DEVICE,
              "the HIP runtime's %s failed with error %u (%s): %s", function, result, hip.hipGetErrorName(result),
              hip.hipGetErrorString(result));
}

#define HIP(function, ...) checked(hip.function(__VA_ARGS__), #function)
#define QUIETLY(function, ...) taken(hip.function(__VA_ARGS__))

static sb_status start(void) {
  if (hip.started) return SB_OK;
  char path[PATH_MAX];
  const char *missing = NULL;
  if (!rocm_locate(HIP_RUNTIME, path)) {
    return FAIL(SB_ERROR_DEVICE,
                "no AMD GPU: the HIP runtime, libamdhip64.so, was not found; install ROCm 6 or 7 and "
                "set ROCM_PATH to its folder");
  }
  void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  if (!library) return FAIL(SB_ERROR_DEVICE, "no AMD GPU: the HIP runtime does not load (%s)", dlerror());
#define FIND_FUNCTION(name, parameters) find_symbol(library, #name, &hip.name, &missing);
  HIP_FUNCTIONS(FIND_FUNCTION)
  HIP_TEXT_FUNCTIONS(FIND_FUNCTION)
  if (missing) return FAIL(SB_ERROR_DEVICE, "%s is older than ROCm 6.0: it lacks %s", path, missing);
  hip.started = true;
  return SB_OK;
}

/* Relaxed capture lets a first call load kernels and allocate while this or another thread captures a graph. The
   token holds the thread's own device, and in its lowest byte its own mode. */
static sb_status enter(void *device, void **token) {
  int wanted = ((hip_device *)device)->ordinal, current = 0;
  hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
  TRY(HIP(hipGetDevice, &current));
  if (current != wanted) TRY(HIP(hipSetDevice, wanted));
  sb_status status = HIP(hipThreadExchangeStreamCaptureMode, &mode);
  *token = (void *)((uintptr_t)current << CHAR_BIT | mode);
  if (status != SB_OK && current != wanted) QUIETLY(hipSetDevice, current);
  return status;
}

static void leave(void *device, void *token) {
  int callers = (int)((uintptr_t)token >> CHAR_BIT);
  hipStreamCaptureMode mode = (uintptr_t)token & UCHAR_MAX;
  QUIETLY(hipThreadExchangeStreamCaptureMode, &mode);
  if (callers != ((hip_device *)device)->ordinal) QUIETLY(hipSetDevice, callers);
}

/* The pool never shrinks by itself: on some chips, pools that do have handed out memory that lost its contents. */
static sb_status make_pool(hip_device *d) {
  hipMemPoolProps properties = {.allocType = hipMemAllocationTypePinned,
                                .location = {hipMemLocationTypeDevice, d->ordinal}};
  hipMemPool_t pool = NULL;
  uint64_t keeps = UINT64_MAX;
  int hidden_waits = 0; /* by default a pool makes one stream wait for another to reuse its memory */
  TRY(HIP(hipMemPoolCreate, &pool, &properties));
  QUIETLY(hipMemPoolSetAttribute, pool, hipMemPoolAttrReleaseThreshold, &keeps);
  QUIETLY(hipMemPoolSetAttribute, pool, hipMemPoolReuseAllowInternalDependencies, &hidden_waits);
  d->pool = pool;
  return SB_OK;
}

/* What kept the device from getting one when it was opened may have passed. */
static sb_status make_pool_late(hip_device *d) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  sb_status status = d->pool ? SB_OK : d->has_pools ? make_pool(d) : FAIL(SB_ERROR_DEVICE, "the chip supports none");
  pthread_mutex_unlock(&lock);
  if (status != SB_OK) prefix_error("this GPU has no memory pool for scratch; give one by sb_set_allocator");
  return status;
}

static sb_status set_up(hip_device *d, int ordinal, gpu_properties *p) {
  hipDeviceProp_tR0600 chip = {0};
  TRY(HIP(hipGetDevicePropertiesR0600, &chip, ordinal));
  snprintf(p->name, sizeof p->name, "%.95s", chip.name[0] ? chip.name : "AMD GPU");
  snprintf(p->architecture, sizeof p->architecture, "%.31s", chip.gcnArchName);
  p->architecture[strcspn(p->architecture, ":")] = 0;
  p->lanes = chip.warpSize;
  p->processors = chip.multiProcessorCount;
  p->shared_bytes = chip.sharedMemPerBlock < MOST_SHARED_BYTES ? (int)chip.sharedMemPerBlock : MOST_SHARED_BYTES;
  snprintf(d->target, sizeof d->target, "%.63s", chip.gcnArchName);
  d->ordinal = ordinal;
  d->reaches_host = chip.pageableMemoryAccess;

  void *token = NULL;
  TRY(enter(d, &token));
  d->has_pools = chip.memoryPoolsSupported;
  if (d->has_pools) make_pool(d);
  leave(d, token);
  return SB_OK;
}

static sb_status open_device(int ordinal, void **device, gpu_properties *properties) {
  int count = 0;
  TRY(start());
  if (HIP(hipGetDeviceCount, &count) != SB_OK) {
    prefix_error("no AMD GPU");
    return SB_ERROR_DEVICE;
  }
  if (ordinal >= count)
    return FAIL(SB_ERROR_DEVICE, "there is no hip:%d: the runtime's count of GPUs is %d", ordinal, count);
  *device = calloc(1, sizeof(hip_device));
  if (!*device) return FAIL(SB_ERROR_MEMORY, "out of memory for a device");
  sb_status status = set_up(*device, ordinal, properties);
  if (status != SB_OK) free(*device);
  return status;
}

/* Code for one setting of the features does not load under another. */
static sb_status identify_compiler(void *device, char *text, size_t size) {
  size_t used = (size_t)snprintf(text, size, "%s ", ((hip_device *)device)->target);
  return hiprtc_identify(text + used, size - used);
}

static sb_status compile(void *device, const char *source, blob *binary) {
  return hiprtc_compile(((hip_device *)device)->target, source, binary);
}

/* HIP does not promise to copy an image, so a copy stays on this list for as long as its module. */
typedef struct kept_image {
  struct kept_image *next;
  _Alignas(max_align_t) char bytes[];
} kept_image;

static sb_status load_image(const void *image, const char *name, hipFunction_t *function) {
  hipModule_t module = NULL;
  TRY(HIP(hipModuleLoadData, &module, image));
  sb_status status = HIP(hipModuleGetFunction, function, module, name);
  if (status != SB_OK) QUIETLY(hipModuleUnload, module);
  return status;
}

static sb_status load(void *device, const blob *binary, const char *name, void **function) {
  (void)device;
  static kept_image *images;
  hipFunction_t loaded = NULL;
  kept_image *image = malloc(sizeof *image + binary->size);
  if (!image) return FAIL(SB_ERROR_MEMORY, "out of memory for a kernel");
  sb_status status = load_image(memcpy(image->bytes, binary->data, binary->size), name, &loaded);
  if (status != SB_OK) {
    free(image);
    return status;
  }
  image->next = __atomic_exchange_n(&images, image, __ATOMIC_RELAXED);
  *function = loaded;
  return SB_OK;
}

static sb_status launch(void *device, void *function, uint32_t blocks, uint32_t threads, const void *arguments,
                        size_t size, void *stream) {
  (void)device, (void)size;
  if ((uint64_t)blocks * threads > UINT32_MAX) {
    return FAIL(SB_ERROR_ARGUMENT,
                "the tensors are too large: they make %u blocks of %u threads, and HIP takes fewer "
                "than 2^32 threads at once; make the call in parts",
                blocks, threads);
  }
  void *parameters[] = {(void *)arguments};
  return HIP(hipModuleLaunchKernel, function, blocks, 1, 1, threads, 1, 1, 0, stream, parameters, NULL);
}

/* ROCm 6 has no ids for streams, and a handle may come again, so only the default stream is known for good. */
static sb_status query_stream(void *device, void *stream, gpu_stream_info *info) {
  (void)device;
  hipStreamCaptureStatus capture = hipStreamCaptureStatusNone;
  TRY(HIP(hipStreamIsCapturing, stream, &capture));
  *info = (gpu_stream_info){.capturing = capture != hipStreamCaptureStatusNone, .has_id = !stream};
  return SB_OK;
}

static sb_status clear(void *device, void *data, size_t bytes, void *stream) {
  (void)device;
  return bytes ? HIP(hipMemsetAsync, data, 0, bytes, stream) : SB_OK; /* a graph takes no empty node */
}

/* A pool reuses a block only for nearly its size. With eight sizes to a doubling, few blocks serve all calls. */
static size_t pool_size(size_t bytes) {
  size_t step = 256;
  while (step <= bytes / 16) step *= 2;
  return bytes > SIZE_MAX - step ? bytes : bytes ? (bytes + step - 1) & -step : step;
}

/* A pool that has run out may report success, and give NULL. */
static hipError_t try_allocating(hipMemPool_t pool, void **data, size_t bytes, void *stream) {
  hipError_t result =
      pool ? QUIETLY(hipMallocFromPoolAsync, data, pool_size(bytes), pool, stream) : QUIETLY(hipMalloc, data, bytes);
  if (result != hipSuccess) *data = NULL;
  return result == hipSuccess && bytes && !*data ? hipErrorOutOfMemory : result;
}

/* From `pool` if there is one. Idle scratch is given up before a request fails. */
static sb_status take_memory(const hip_device *d, hipMemPool_t pool, void **data, size_t bytes, void *stream) {
  hipError_t result = try_allocating(pool, data, bytes, stream);
  if (result == hipErrorOutOfMemory && d->pool && QUIETLY(hipMemPoolTrimTo, d->pool, 0) == hipSuccess)
    result = try_allocating(pool, data, bytes, stream);
  if (result == hipErrorOutOfMemory) return FAIL(SB_ERROR_MEMORY, "out of memory on the GPU for %zu bytes", bytes);
  return checked(result, pool ? "hipMallocFromPoolAsync" : "hipMalloc");
}

static sb_status allocate(void *device, void **data, size_t bytes) {
  return take_memory(device, NULL, data, bytes, NULL);
}

static void release(void *device, void *data) {
  (void)device;
  QUIETLY(hipFree, data);
}

static sb_status alloc_on_stream(void *device, void **data, size_t bytes, void *stream) {
  hip_device *d = device;
  if (!d->pool) TRY(make_pool_late(d));
  return take_memory(d, d->pool, data, bytes, stream);
}

static void free_on_stream(void *device, void *data, void *stream) {
  (void)device;
  QUIETLY(hipFreeAsync, data, stream);
}

/* Coherent, or the host might see a kernel's writes out of order, or only after a wait. */
static sb_status alloc_mapped(void *device, void **data, size_t bytes) {
  (void)device;
  return HIP(hipHostMalloc, data, bytes, hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent);
}

static sb_status wait_for(void *device, void *stream) {
  (void)device;
  return HIP(hipStreamSynchronize, stream);
}

static sb_status upload(void *device, void *to, const void *host, size_t bytes, void *stream) {
  TRY(HIP(hipMemcpyAsync, to, host, bytes, hipMemcpyHostToDevice, stream));
  return wait_for(device, stream);
}

static sb_status download(void *device, void *host, const void *from, size_t bytes, void *stream) {
  TRY(HIP(hipMemcpyAsync, host, from, bytes, hipMemcpyDeviceToHost, stream));
  return wait_for(device, stream);
}

/* Versions differ in whether an address that they do not know is an error. */
static bool reaches(void *device, const void *address) {
  if (((hip_device *)device)->reaches_host) return true;
  hipPointerAttribute_t memory = {0};
  hipError_t result = QUIETLY(hipPointerGetAttributes, &memory, address);
  return result == hipSuccess ? memory.type != hipMemoryTypeUnregistered : result != hipErrorInvalidValue;
}

const gpu_driver hip_driver = {
    .name = "hip",
    .open = open_device,
    .identify_compiler = identify_compiler,
    .compile = compile,
    .enter = enter,
    .leave = leave,
    .load = load,
    .launch = launch,
    .query_stream = query_stream,
    .clear = clear,
    .alloc = allocate,
    .free = release,
    .alloc_on_stream = alloc_on_stream,
    .free_on_stream = free_on_stream,
    .alloc_mapped = alloc_mapped,
    .upload = upload,
    .download = download,
    .wait = wait_for,
    .reaches = reaches,
};
