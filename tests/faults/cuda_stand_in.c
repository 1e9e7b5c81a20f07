/* A call that breaks one of CUDA's rules ends the test. */
#include "faults/cuda_stand_in.h"

#include <stdio.h>
#include <stdlib.h>

#include "emulator/compiler.h"
#include "emulator/emulator.h"
#include "emulator/grid.h"
#include "gpu/cache.h"
#include "gpu/queue.h"
#include "support/check.h"
#include "support/random.h"

/* NOLINTBEGIN(readability-non-const-parameter, readability-named-parameter): the signatures are NVIDIA's */
#define DECLARE_STAND_IN(name, parameters) static unsigned name parameters;
CUDA_FUNCTIONS(DECLARE_STAND_IN)
NVRTC_FUNCTIONS(DECLARE_STAND_IN)

static const gpu_driver *emulator;
static void *device;
static const char *shared_cache;
static gpu_properties chip;
static _Thread_local CUcontext current;
static _Thread_local CUstreamCaptureMode capture_mode;

#define GIVE(place, value) (*(place) = (value), CUDA_SUCCESS)
#define EMULATE(function, ...) (CHECK_OK(emulator->function(device, __VA_ARGS__)), CUDA_SUCCESS)

/* ---- the device ---- */

static CUresult cuInit(unsigned flags) {
  CHECK(!flags);
  emulator = emulator_driver("emu32");
  CHECK_OK(emulator->open(0, &device, &chip));
  return CUDA_SUCCESS;
}

void tune_for_stand_in(sb_context *ctx) { queue_of(ctx)->tuning = tuning_for(&chip); }

static CUresult cuDriverGetVersion(int *version) { return GIVE(version, 13000); }
static CUresult cuGetErrorName(CUresult error, const char **name) { return GIVE(name, error ? "ERROR" : "SUCCESS"); }
static CUresult cuGetErrorString(CUresult error, const char **text) {
  return GIVE(text, error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "unknown error");
}
static CUresult cuDeviceGetCount(int *count) { return GIVE(count, 1); }
static CUresult cuDeviceGet(CUdevice *found, int ordinal) {
  return ordinal ? CUDA_ERROR_INVALID_VALUE : GIVE(found, 0);
}
static CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice d) {
  return d ? CUDA_ERROR_INVALID_VALUE : GIVE(bytes, 1 << 30);
}
static CUresult cuDevicePrimaryCtxRetain(CUcontext *c, CUdevice d) {
  return d ? CUDA_ERROR_INVALID_VALUE : GIVE(c, device);
}

static CUresult cuDeviceGetName(char *name, int size, CUdevice d) {
  snprintf(name, (size_t)size, "Stand-in %d", d);
  return CUDA_SUCCESS;
}

static CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice d) {
  CHECK(!d);
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return GIVE(value, chip.lanes);
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return GIVE(value, chip.processors);
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return GIVE(value, chip.shared_bytes);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return GIVE(value, 9);
    default: return GIVE(value, 0);
  }
}

static CUresult cuCtxGetCurrent(CUcontext *context) { return GIVE(context, current); }

static CUresult cuCtxPushCurrent_v2(CUcontext context) {
  CHECK(!current && context == device);
  current = context;
  return EMULATE(enter, &(void *){NULL});
}

static CUresult cuCtxPopCurrent_v2(CUcontext *context) {
  CHECK(current);
  emulator->leave(device, NULL);
  *context = current;
  return GIVE(&current, NULL);
}

static CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  CUstreamCaptureMode old = capture_mode;
  capture_mode = *mode;
  return GIVE(mode, old);
}

/* ---- the compiler ---- */

struct nvrtc_program {
  char *source;
  blob code;
};

static nvrtcResult nvrtcVersion(int *major, int *minor) { return GIVE(major, 13) | GIVE(minor, 0); }

static nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name, int count,
                                      const char *const *headers, const char *const *names) {
  CHECK(name && !count && !headers && !names);
  *program = zeroed(1, sizeof **program);
  return GIVE(&(*program)->source, strdup(source));
}

static nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) {
  free((*program)->source);
  free((*program)->code.data);
  free(*program);
  return GIVE(program, NULL);
}

/* Before any test moves the cache. */
__attribute__((constructor)) static void note_shared_cache(void) { shared_cache = getenv("SAMEBITS_CACHE"); }

static void set_cache(const char *folder) { folder ? setenv("SAMEBITS_CACHE", folder, 1) : unsetenv("SAMEBITS_CACHE"); }

/* Tests have one kernel compiled hundreds of times, so this goes through the emulator's entries of the usual cache. */
static nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) {
  char compiler[64];
  CHECK(count > 1 && strcmp(options[0], "-arch=sm_90") == 0);
  CHECK_OK(identify_c_compiler(compiler, sizeof compiler));
  cache_key key = cache_key_of((const char *[]){sb_version(), compiler, "emulator", program->source, NULL});
  const char *tests_own = getenv("SAMEBITS_CACHE"); /* glibc never frees a value */
  set_cache(shared_cache ? shared_cache : TESTS_BUILD_FOLDER "/kernel-cache");
  if (!cache_read(key, &program->code)) {
    CHECK_OK(compile_as_c(program->source, &program->code));
    cache_write(key, &program->code);
  }
  set_cache(tests_own);
  return NVRTC_SUCCESS;
}

static nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size) { return CHECK(program), GIVE(size, 1); }
static nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log) { return CHECK(program), GIVE(log, 0); }

/* An image is its size, and a shared object. */
static nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size) {
  return CHECK(program->code.data), GIVE(size, sizeof(size_t) + program->code.size);
}

static nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *image) {
  memcpy(mempcpy(image, &program->code.size, sizeof(size_t)), program->code.data, program->code.size);
  return NVRTC_SUCCESS;
}

/* ---- kernels; a module and its function are the emulator's kernel ---- */

static CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  blob code = {(size_t *)image + 1, *(const size_t *)image};
  return EMULATE(load, &code, "any", (void **)module);
}

static CUresult cuModuleUnload(CUmodule module) { return CHECK(current && module), CUDA_SUCCESS; }

static CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  return CHECK(*name), GIVE(function, (CUfunction)module);
}

static CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int bytes) {
  CHECK(function && attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && bytes <= chip.shared_bytes);
  return CUDA_SUCCESS;
}

static CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                               unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                               CUstream stream, void **parameters, void **extra) {
  const emulated_kernel *k = (const emulated_kernel *)function;
  CHECK(blocks_y * blocks_z * threads_y * threads_z == 1 && !extra &&
        (!shared_bytes || shared_bytes == k->shared_bytes));
  return EMULATE(launch, function, blocks, threads, parameters[0], k->argument_bytes, stream);
}

static CUresult cuLaunchKernelEx(const CUlaunchConfig *c, CUfunction function, void **parameters, void **extra) {
  return cuLaunchKernel(function, c->gridDimX, c->gridDimY, c->gridDimZ, c->blockDimX, c->blockDimY, c->blockDimZ,
                        c->sharedMemBytes, c->hStream, parameters, extra);
}

/* ---- memory, and the default stream, which is the only one ---- */

static CUresult cuStreamIsCapturing(CUstream s, CUstreamCaptureStatus *status) { return CHECK(!s), GIVE(status, 0); }
static CUresult cuStreamGetId(CUstream stream, unsigned long long *id) { return CHECK(!stream), GIVE(id, 1); }
static CUresult cuStreamSynchronize(CUstream stream) { return EMULATE(wait, stream); }

static CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
  if (attribute != CU_POINTER_ATTRIBUTE_DEVICE_POINTER) return CUDA_ERROR_INVALID_VALUE; /* it knows no ranges */
  return emulator->reaches(device, (void *)address) ? GIVE((CUdeviceptr *)value, address) : CUDA_ERROR_INVALID_VALUE;
}

static CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes) { return EMULATE(alloc, (void **)address, bytes); }
static CUresult cuMemFree_v2(CUdeviceptr address) { return emulator->free(device, (void *)address), CUDA_SUCCESS; }

static CUresult cuMemHostAlloc(void **data, size_t bytes, unsigned flags) {
  return CHECK(flags & CU_MEMHOSTALLOC_DEVICEMAP), EMULATE(alloc_mapped, data, bytes);
}

static CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
  return CHECK(current && !properties->location.id), GIVE(pool, device);
}

static CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
  return CHECK(pool == device && attribute && value), CUDA_SUCCESS;
}

static CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes, CUmemoryPool pool, CUstream stream) {
  return CHECK(pool == device), EMULATE(alloc_on_stream, (void **)address, bytes, stream);
}

static CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) { return CHECK(!stream), cuMemFree_v2(address); }

static CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t bytes, CUstream stream) {
  return CHECK(!value), EMULATE(clear, (void *)address, bytes, stream);
}

static CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *host, size_t bytes, CUstream stream) {
  return EMULATE(upload, (void *)to, host, bytes, stream);
}

static CUresult cuMemcpyDtoHAsync_v2(void *host, CUdeviceptr from, size_t bytes, CUstream stream) {
  return EMULATE(download, host, (void *)from, bytes, stream);
}
/* NOLINTEND(readability-non-const-parameter, readability-named-parameter) */

void *find_in_stand_in(const char *symbol) {
#define LIST_STAND_IN(name, parameters) {#name, (void *)(name)},
  static const struct {
    const char *name;
    void *address;
  } functions[] = {CUDA_FUNCTIONS(LIST_STAND_IN) NVRTC_FUNCTIONS(LIST_STAND_IN)};
  for (int i = 0; i < COUNT_OF(functions); i++) {
    if (strcmp(symbol, functions[i].name) == 0) return functions[i].address;
  }
  return NULL;
}
