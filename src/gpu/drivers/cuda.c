/* NVIDIA GPUs through the CUDA driver, in the primary context, which is the one that the CUDA runtime uses too. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "gpu/drivers/cuda_api.h"
#include "gpu/drivers/nvrtc.h"
#include "gpu/drivers/symbols.h"

enum { OLDEST_CAPABILITY = 70 };
enum { POOL_SHARE = 32 }; /* this part of the memory may be idle scratch, to spare the next call a mapping */

static struct {
#define DECLARE_FUNCTION(name, parameters) CUresult(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
  CUDA_FUNCTIONS(DECLARE_FUNCTION)
  bool started;
} cu;

typedef struct cuda_device {
  CUcontext context;
  _Atomic(CUmemoryPool) pool; /* NULL until one could be made */
  int ordinal;
  uint64_t idle_bytes;
  char architecture[32];
  int newest_nvrtc, reaches_host;
  bool starts_early;
} cuda_device;

typedef struct cuda_kernel {
  CUmodule module;
  CUfunction function;
  uint32_t shared_bytes;
} cuda_kernel;

static sb_status checked(CUresult result, const char *function) {
  if (result == CUDA_SUCCESS) return SB_OK;
  const char *name = NULL, *text = NULL;
  cu.cuGetErrorName(result, &name);
  cu.cuGetErrorString(result, &text);
  return FAIL(result == CUDA_ERROR_OUT_OF_MEMORY ? SB_ERROR_MEMORY : SB_ERROR_DEVICE,
              "the CUDA driver's %s failed with error %u (%s): %s", function, result, name ? name : "unknown",
              text ? text : "no description");
}

#define CUDA(function, ...) checked(cu.function(__VA_ARGS__), #function)

static CUdeviceptr address_of(const void *data) { return (uintptr_t)data; }

static sb_status start(void) {
  if (cu.started) return SB_OK;
  const char *missing = NULL;
  void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (!library) return FAIL(SB_ERROR_DEVICE, "no CUDA GPU: NVIDIA's driver is missing (%s)", dlerror());
#define FIND_FUNCTION(name, parameters) find_symbol(library, #name, &cu.name, &missing);
  CUDA_FUNCTIONS(FIND_FUNCTION)
  if (missing) return FAIL(SB_ERROR_DEVICE, "NVIDIA's driver is older than CUDA 12.0: libcuda lacks %s", missing);
  sb_status status = CUDA(cuInit, 0);
  cu.started = status == SB_OK;
  if (!cu.started) prefix_error("no CUDA GPU");
  return status;
}

/* Relaxed capture lets a first call load kernels and allocate while this or another thread captures a graph. The
   token holds the thread's own mode, and in its lowest bit whether the context was pushed. */
static sb_status enter(void *device, void **token) {
  CUcontext wanted = ((cuda_device *)device)->context, current = NULL;
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  TRY(CUDA(cuCtxGetCurrent, &current));
  if (current != wanted) TRY(CUDA(cuCtxPushCurrent_v2, wanted));
  sb_status status = CUDA(cuThreadExchangeStreamCaptureMode, &mode);
  *token = (void *)((uintptr_t)mode << 1 | (current != wanted));
  if (status != SB_OK && current != wanted) cu.cuCtxPopCurrent_v2(&current);
  return status;
}

static void leave(void *device, void *token) {
  (void)device;
  CUcontext popped = NULL;
  CUstreamCaptureMode mode = (CUstreamCaptureMode)((uintptr_t)token >> 1);
  cu.cuThreadExchangeStreamCaptureMode(&mode);
  if ((uintptr_t)token & 1) cu.cuCtxPopCurrent_v2(&popped);
}

static sb_status make_pool(cuda_device *d) {
  CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                               .location = {CU_MEM_LOCATION_TYPE_DEVICE, d->ordinal}};
  CUmemoryPool pool = NULL;
  int hidden_waits = 0; /* by default a pool makes one stream wait for another to reuse its memory */
  TRY(CUDA(cuMemPoolCreate, &pool, &properties));
  cu.cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &d->idle_bytes);
  cu.cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES, &hidden_waits);
  d->pool = pool;
  return SB_OK;
}

/* What kept the device from getting one when it was opened may have passed. */
static sb_status make_pool_late(cuda_device *d) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  sb_status status = d->pool ? SB_OK : make_pool(d);
  pthread_mutex_unlock(&lock);
  if (status != SB_OK) prefix_error("this GPU has no memory pool for scratch; give one by sb_set_allocator");
  return status;
}

static sb_status set_up(cuda_device *d, int ordinal, gpu_properties *p) {
  CUdevice device = 0;
  int major = 0, minor = 0, driver_version = 0;
  TRY(CUDA(cuDeviceGet, &device, ordinal));
  TRY(CUDA(cuDeviceGetName, p->name, sizeof p->name, device));
  TRY(CUDA(cuDeviceGetAttribute, &p->lanes, CU_DEVICE_ATTRIBUTE_WARP_SIZE, device));
  TRY(CUDA(cuDeviceGetAttribute, &p->processors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device));
  TRY(CUDA(cuDeviceGetAttribute, &p->shared_bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device));
  TRY(CUDA(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
  TRY(CUDA(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
  TRY(CUDA(cuDeviceGetAttribute, &d->reaches_host, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, device));
  size_t memory = 0;
  TRY(CUDA(cuDeviceTotalMem_v2, &memory, device));
  TRY(CUDA(cuDriverGetVersion, &driver_version));
  int capability = 10 * major + minor;
  if (capability < OLDEST_CAPABILITY) {
    return FAIL(SB_ERROR_DEVICE, "%s has compute capability %d.%d, but 7.0 is the least", p->name, major, minor);
  }
  snprintf(p->architecture, sizeof p->architecture, "sm_%d", capability);
  memcpy(d->architecture, p->architecture, sizeof d->architecture);
  /* A driver runs what its own major version of the compiler makes, or an older one. */
  d->newest_nvrtc = driver_version >= 13000 && capability >= OLDEST_FOR_NVRTC_13 ? NEWEST_NVRTC : OLDEST_NVRTC;
  d->starts_early = capability >= 90 && driver_version >= 12030; /* an older driver cannot capture that in a graph */

  void *token = NULL;
  TRY(CUDA(cuDevicePrimaryCtxRetain, &d->context, device));
  TRY(enter(d, &token));
  d->ordinal = ordinal;
  d->idle_bytes = memory / POOL_SHARE;
  make_pool(d);
  leave(d, token);
  return SB_OK;
}

static sb_status open_device(int ordinal, void **device, gpu_properties *properties) {
  int count = 0;
  TRY(start());
  TRY(CUDA(cuDeviceGetCount, &count));
  if (ordinal >= count)
    return FAIL(SB_ERROR_DEVICE, "there is no cuda:%d: the driver's count of GPUs is %d", ordinal, count);
  *device = calloc(1, sizeof(cuda_device));
  if (!*device) return FAIL(SB_ERROR_MEMORY, "out of memory for a device");
  sb_status status = set_up(*device, ordinal, properties);
  if (status != SB_OK) free(*device);
  return status;
}

static sb_status identify_compiler(void *device, char *text, size_t size) {
  return nvrtc_identify(((cuda_device *)device)->newest_nvrtc, text, size);
}

static sb_status compile(void *device, const char *source, blob *binary) {
  const cuda_device *d = device;
  return nvrtc_compile(d->newest_nvrtc, d->architecture, source, binary);
}

static void unload(cuda_kernel *k) {
  if (k->module) cu.cuModuleUnload(k->module);
  free(k);
}

static sb_status load(void *device, const blob *binary, const char *name, void **function) {
  (void)device;
  CUmodule module = NULL;
  cuda_kernel *k = calloc(1, sizeof *k);
  if (!k) return FAIL(SB_ERROR_MEMORY, "out of memory for a kernel");
  sb_status status = CUDA(cuModuleLoadData, &module, binary->data);
  if (status == SB_OK) {
    k->module = module;
    status = CUDA(cuModuleGetFunction, &k->function, module, name);
  }
  *function = status == SB_OK ? k : NULL;
  if (status != SB_OK) unload(k);
  return status;
}

static sb_status grant_shared(void *device, void *function, uint32_t bytes) {
  (void)device;
  cuda_kernel *k = function;
  k->shared_bytes = bytes;
  sb_status status = CUDA(cuFuncSetAttribute, k->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)bytes);
  if (status != SB_OK) unload(k);
  return status;
}

static sb_status launch(void *device, void *function, uint32_t blocks, uint32_t threads, const void *arguments,
                        size_t size, void *stream) {
  (void)device, (void)size;
  void *parameters[] = {(void *)arguments};
  const cuda_kernel *k = function;
  return CUDA(cuLaunchKernel, k->function, blocks, 1, 1, threads, 1, 1, k->shared_bytes, stream, parameters, NULL);
}

static sb_status launch_early(void *device, void *function, uint32_t blocks, uint32_t threads, const void *arguments,
                              size_t size, void *stream) {
  if (!((cuda_device *)device)->starts_early) return launch(device, function, blocks, threads, arguments, size, stream);
  void *parameters[] = {(void *)arguments};
  const cuda_kernel *k = function;
  CUlaunchAttribute early = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                             .value.programmaticStreamSerializationAllowed = 1};
  CUlaunchConfig config = {blocks, 1, 1, threads, 1, 1, k->shared_bytes, stream, &early, 1};
  return CUDA(cuLaunchKernelEx, &config, k->function, parameters, NULL);
}

static sb_status query_stream(void *device, void *stream, gpu_stream_info *info) {
  (void)device;
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  unsigned long long id = 0;
  TRY(CUDA(cuStreamIsCapturing, stream, &capture));
  info->capturing = capture != CU_STREAM_CAPTURE_STATUS_NONE;
  info->has_id = !info->capturing && cu.cuStreamGetId(stream, &id) == CUDA_SUCCESS;
  info->id = id;
  return SB_OK;
}

static sb_status clear(void *device, void *data, size_t bytes, void *stream) {
  (void)device;
  return CUDA(cuMemsetD8Async, address_of(data), 0, bytes, stream);
}

static sb_status allocated(CUresult result, const char *function, CUdeviceptr address, size_t bytes, void **data) {
  *data = result == CUDA_SUCCESS ? (void *)(uintptr_t)address : NULL;
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return FAIL(SB_ERROR_MEMORY, "out of memory on the GPU for %zu bytes", bytes);
  return checked(result, function);
}

static sb_status allocate(void *device, void **data, size_t bytes) {
  (void)device;
  CUdeviceptr address = 0;
  CUresult result = cu.cuMemAlloc_v2(&address, bytes);
  return allocated(result, "cuMemAlloc", address, bytes, data);
}

static void release(void *device, void *data) {
  (void)device;
  cu.cuMemFree_v2(address_of(data));
}

static sb_status alloc_on_stream(void *device, void **data, size_t bytes, void *stream) {
  cuda_device *d = device;
  if (!d->pool) TRY(make_pool_late(d));
  CUdeviceptr address = 0;
  CUresult result = cu.cuMemAllocFromPoolAsync(&address, bytes, d->pool, stream);
  return allocated(result, "cuMemAllocFromPoolAsync", address, bytes, data);
}

static void free_on_stream(void *device, void *data, void *stream) {
  (void)device;
  cu.cuMemFreeAsync(address_of(data), stream);
}

static sb_status alloc_mapped(void *device, void **data, size_t bytes) {
  (void)device;
  return CUDA(cuMemHostAlloc, data, bytes, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
}

static sb_status wait_for(void *device, void *stream) {
  (void)device;
  return CUDA(cuStreamSynchronize, stream);
}

static sb_status upload(void *device, void *to, const void *host, size_t bytes, void *stream) {
  TRY(CUDA(cuMemcpyHtoDAsync_v2, address_of(to), host, bytes, stream));
  return wait_for(device, stream);
}

static sb_status download(void *device, void *host, const void *from, size_t bytes, void *stream) {
  TRY(CUDA(cuMemcpyDtoHAsync_v2, host, address_of(from), bytes, stream));
  return wait_for(device, stream);
}

static bool reaches(void *device, const void *address) {
  CUdeviceptr mapped = 0;
  return ((cuda_device *)device)->reaches_host ||
         cu.cuPointerGetAttribute(&mapped, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, address_of(address)) !=
             CUDA_ERROR_INVALID_VALUE;
}

static size_t find_allocation(void *device, const void *address, uintptr_t *begin) {
  (void)device;
  CUdeviceptr start = 0, at = address_of(address);
  size_t size = 0;
  bool is_known = cu.cuPointerGetAttribute(&start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, at) == CUDA_SUCCESS &&
                  cu.cuPointerGetAttribute(&size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, at) == CUDA_SUCCESS;
  *begin = start;
  return is_known ? size : 0;
}

const gpu_driver cuda_driver = {
    .name = "cuda",
    .open = open_device,
    .identify_compiler = identify_compiler,
    .compile = compile,
    .enter = enter,
    .leave = leave,
    .load = load,
    .grant_shared = grant_shared,
    .launch = launch,
    .launch_early = launch_early,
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
    .find_allocation = find_allocation,
};
