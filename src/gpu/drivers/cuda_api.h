/* The part of the CUDA driver's interface that we use, so that building needs no toolkit. tests/toolchain checks it
   against cuda.h, which it includes first; then the vendor's types stand in for ours. */
#ifndef SB_GPU_DRIVERS_CUDA_API_H
#define SB_GPU_DRIVERS_CUDA_API_H

#include <stddef.h>
#include <stdint.h>

/* Each is CU_<name> in cuda.h. */
#define CUDA_CONSTANTS(X)                                   \
  X(DEVICE_ATTRIBUTE_WARP_SIZE, 10)                         \
  X(DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)              \
  X(DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)          \
  X(DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)          \
  X(DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, 88)            \
  X(DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97) \
  X(FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)        \
  X(LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, 6)  \
  X(POINTER_ATTRIBUTE_RANGE_START_ADDR, 11)                 \
  X(POINTER_ATTRIBUTE_RANGE_SIZE, 12)                       \
  X(POINTER_ATTRIBUTE_DEVICE_POINTER, 3)                    \
  X(STREAM_CAPTURE_STATUS_NONE, 0)                          \
  X(STREAM_CAPTURE_MODE_RELAXED, 2)                         \
  X(MEM_ALLOCATION_TYPE_PINNED, 1)                          \
  X(MEM_LOCATION_TYPE_DEVICE, 1)                            \
  X(MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES, 3)      \
  X(MEMPOOL_ATTR_RELEASE_THRESHOLD, 4)                      \
  X(MEMHOSTALLOC_PORTABLE, 1)                               \
  X(MEMHOSTALLOC_DEVICEMAP, 2)

/* Each is CUDA_<name> there. */
#define CUDA_RESULTS(X)     \
  X(SUCCESS, 0)             \
  X(ERROR_INVALID_VALUE, 1) \
  X(ERROR_OUT_OF_MEMORY, 2)

#ifndef CUDA_VERSION
#define DECLARE_CONSTANT(name, value) CU_##name = (value),
#define DECLARE_RESULT(name, value) CUDA_##name = (value),
enum { CUDA_CONSTANTS(DECLARE_CONSTANT) CUDA_RESULTS(DECLARE_RESULT) };
#undef DECLARE_CONSTANT
#undef DECLARE_RESULT

typedef unsigned CUresult, CUdevice_attribute, CUpointer_attribute, CUstreamCaptureStatus, CUstreamCaptureMode,
    CUmemPool_attribute, CUfunction_attribute;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUmemPoolHandle_st *CUmemoryPool;
typedef struct cuda_pool_properties CUmemPoolProps;
typedef struct cuda_launch_attribute CUlaunchAttribute;
typedef struct cuda_launch_config CUlaunchConfig;
#endif

/* The layout of CUmemPoolProps. */
struct cuda_pool_properties {
  unsigned allocType, handleTypes;
  struct {
    unsigned type;
    int id;
  } location;
  void *win32SecurityAttributes;
  unsigned char reserved[64];
};

/* Of CUlaunchAttribute and CUlaunchConfig. */
struct cuda_launch_attribute {
  unsigned id;
  union {
    int programmaticStreamSerializationAllowed;
    uint64_t pad[8];
  } value;
};

struct cuda_launch_config {
  unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
  CUstream hStream;
  CUlaunchAttribute *attrs;
  unsigned numAttrs;
};

/* X(symbol, parameters); all return CUresult, and CUDA 12.0 has them all. */
#define CUDA_FUNCTIONS(X)                                                                                           \
  X(cuInit, (unsigned))                                                                                             \
  X(cuDriverGetVersion, (int *))                                                                                    \
  X(cuGetErrorName, (CUresult, const char **))                                                                      \
  X(cuGetErrorString, (CUresult, const char **))                                                                    \
  X(cuDeviceGetCount, (int *))                                                                                      \
  X(cuDeviceGet, (CUdevice *, int))                                                                                 \
  X(cuDeviceGetName, (char *, int, CUdevice))                                                                       \
  X(cuDeviceGetAttribute, (int *, CUdevice_attribute, CUdevice))                                                    \
  X(cuDeviceTotalMem_v2, (size_t *, CUdevice))                                                                      \
  X(cuDevicePrimaryCtxRetain, (CUcontext *, CUdevice))                                                              \
  X(cuCtxGetCurrent, (CUcontext *))                                                                                 \
  X(cuCtxPushCurrent_v2, (CUcontext))                                                                               \
  X(cuCtxPopCurrent_v2, (CUcontext *))                                                                              \
  X(cuThreadExchangeStreamCaptureMode, (CUstreamCaptureMode *))                                                     \
  X(cuModuleLoadData, (CUmodule *, const void *))                                                                   \
  X(cuModuleUnload, (CUmodule))                                                                                     \
  X(cuModuleGetFunction, (CUfunction *, CUmodule, const char *))                                                    \
  X(cuFuncSetAttribute, (CUfunction, CUfunction_attribute, int))                                                    \
  X(cuLaunchKernel,                                                                                                 \
    (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream, void **, void **)) \
  X(cuLaunchKernelEx, (const CUlaunchConfig *, CUfunction, void **, void **))                                       \
  X(cuStreamIsCapturing, (CUstream, CUstreamCaptureStatus *))                                                       \
  X(cuStreamGetId, (CUstream, unsigned long long *))                                                                \
  X(cuStreamSynchronize, (CUstream))                                                                                \
  X(cuPointerGetAttribute, (void *, CUpointer_attribute, CUdeviceptr))                                              \
  X(cuMemAlloc_v2, (CUdeviceptr *, size_t))                                                                         \
  X(cuMemFree_v2, (CUdeviceptr))                                                                                    \
  X(cuMemHostAlloc, (void **, size_t, unsigned))                                                                    \
  X(cuMemPoolCreate, (CUmemoryPool *, const CUmemPoolProps *))                                                      \
  X(cuMemPoolSetAttribute, (CUmemoryPool, CUmemPool_attribute, void *))                                             \
  X(cuMemAllocFromPoolAsync, (CUdeviceptr *, size_t, CUmemoryPool, CUstream))                                       \
  X(cuMemFreeAsync, (CUdeviceptr, CUstream))                                                                        \
  X(cuMemsetD8Async, (CUdeviceptr, unsigned char, size_t, CUstream))                                                \
  X(cuMemcpyHtoDAsync_v2, (CUdeviceptr, const void *, size_t, CUstream))                                            \
  X(cuMemcpyDtoHAsync_v2, (void *, CUdeviceptr, size_t, CUstream))

#endif
