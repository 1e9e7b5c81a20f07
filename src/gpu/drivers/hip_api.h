/* The part of the HIP runtime's interface that we use, so that building needs no ROCm. tests/toolchain checks it
   against hip_runtime_api.h, which it includes first; then the vendor's types stand in for ours. */
#ifndef SB_GPU_DRIVERS_HIP_API_H
#define SB_GPU_DRIVERS_HIP_API_H

#include <stddef.h>

/* Each is hip<name> there. */
#define HIP_CONSTANTS(X)                      \
  X(Success, 0)                               \
  X(ErrorInvalidValue, 1)                     \
  X(ErrorOutOfMemory, 2)                      \
  X(StreamCaptureStatusNone, 0)               \
  X(StreamCaptureModeRelaxed, 2)              \
  X(MemAllocationTypePinned, 1)               \
  X(MemLocationTypeDevice, 1)                 \
  X(MemPoolReuseAllowInternalDependencies, 3) \
  X(MemPoolAttrReleaseThreshold, 4)           \
  X(MemoryTypeUnregistered, 0)                \
  X(MemcpyHostToDevice, 1)                    \
  X(MemcpyDeviceToHost, 2)                    \
  X(HostMallocPortable, 1)                    \
  X(HostMallocMapped, 2)                      \
  X(HostMallocCoherent, 0x40000000)

#ifndef WITH_HIP_HEADERS
#define DECLARE_CONSTANT(name, value) hip##name = (value),
enum { HIP_CONSTANTS(DECLARE_CONSTANT) };
#undef DECLARE_CONSTANT

typedef unsigned hipError_t, hipStreamCaptureStatus, hipStreamCaptureMode, hipMemPoolAttr, hipMemcpyKind;
typedef struct ihipModule_t *hipModule_t;
typedef struct ihipModuleSymbol_t *hipFunction_t;
typedef struct ihipStream_t *hipStream_t;
typedef struct ihipMemPoolHandle_t *hipMemPool_t;
typedef struct hip_device_properties hipDeviceProp_tR0600;
typedef struct hip_pool_properties hipMemPoolProps;
typedef struct hip_pointer_attributes hipPointerAttribute_t;
#endif

/* The layout of hipDeviceProp_tR0600, which is fixed from ROCm 6.0 on. */
struct hip_device_properties {
  char name[256], before_shared[40];
  size_t sharedMemPerBlock;
  int regsPerBlock, warpSize, before_processors[19], multiProcessorCount, before_pageable[70], pageableMemoryAccess;
  int before_pools[17], memoryPoolsSupported, before_architecture[103];
  char gcnArchName[256], rest[56];
};

/* Of hipMemPoolProps. */
struct hip_pool_properties {
  unsigned allocType, handleTypes;
  struct {
    unsigned type;
    int id;
  } location;
  void *win32SecurityAttributes;
  unsigned char reserved[64];
};

/* Of hipPointerAttribute_t. */
struct hip_pointer_attributes {
  unsigned type;
  int device;
  void *devicePointer, *hostPointer;
  int isManaged;
  unsigned allocationFlags;
};

/* X(symbol, parameters); all return hipError_t, and ROCm 6.0 has them all. */
#define HIP_FUNCTIONS(X)                                                                                         \
  X(hipGetLastError, (void))                                                                                     \
  X(hipGetDeviceCount, (int *))                                                                                  \
  X(hipGetDevicePropertiesR0600, (hipDeviceProp_tR0600 *, int))                                                  \
  X(hipGetDevice, (int *))                                                                                       \
  X(hipSetDevice, (int))                                                                                         \
  X(hipThreadExchangeStreamCaptureMode, (hipStreamCaptureMode *))                                                \
  X(hipModuleLoadData, (hipModule_t *, const void *))                                                            \
  X(hipModuleUnload, (hipModule_t))                                                                              \
  X(hipModuleGetFunction, (hipFunction_t *, hipModule_t, const char *))                                          \
  X(hipModuleLaunchKernel, (hipFunction_t, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
                            hipStream_t, void **, void **))                                                      \
  X(hipStreamIsCapturing, (hipStream_t, hipStreamCaptureStatus *))                                               \
  X(hipStreamSynchronize, (hipStream_t))                                                                         \
  X(hipPointerGetAttributes, (hipPointerAttribute_t *, const void *))                                            \
  X(hipMalloc, (void **, size_t))                                                                                \
  X(hipFree, (void *))                                                                                           \
  X(hipHostMalloc, (void **, size_t, unsigned))                                                                  \
  X(hipMemPoolCreate, (hipMemPool_t *, const hipMemPoolProps *))                                                 \
  X(hipMemPoolSetAttribute, (hipMemPool_t, hipMemPoolAttr, void *))                                              \
  X(hipMemPoolTrimTo, (hipMemPool_t, size_t))                                                                    \
  X(hipMallocFromPoolAsync, (void **, size_t, hipMemPool_t, hipStream_t))                                        \
  X(hipFreeAsync, (void *, hipStream_t))                                                                         \
  X(hipMemsetAsync, (void *, int, size_t, hipStream_t))                                                          \
  X(hipMemcpyAsync, (void *, const void *, size_t, hipMemcpyKind, hipStream_t))

/* These return a string. */
#define HIP_TEXT_FUNCTIONS(X)      \
  X(hipGetErrorName, (hipError_t)) \
  X(hipGetErrorString, (hipError_t))

#endif
