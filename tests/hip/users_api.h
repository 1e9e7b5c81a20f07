/* What the tests and the stand-in need of HIP beyond the driver's own part. tests/toolchain checks this too. */
#ifndef SB_TESTS_HIP_USERS_API_H
#define SB_TESTS_HIP_USERS_API_H

#include "gpu/drivers/hip_api.h"

#define USERS_HIP_CONSTANTS(X)    \
  X(ErrorNoDevice, 100)           \
  X(ErrorInvalidDevice, 101)      \
  X(ErrorNoBinaryForGpu, 209)     \
  X(ErrorNotFound, 500)           \
  X(ErrorLaunchFailure, 719)      \
  X(StreamNonBlocking, 1)         \
  X(StreamCaptureStatusActive, 1) \
  X(StreamCaptureModeGlobal, 0)   \
  X(MemoryTypeDevice, 2)

#ifndef WITH_HIP_HEADERS
#define DECLARE_CONSTANT(name, value) hip##name = (value),
enum { USERS_HIP_CONSTANTS(DECLARE_CONSTANT) };
#undef DECLARE_CONSTANT
typedef struct ihipGraph *hipGraph_t;
typedef struct hipGraphExec *hipGraphExec_t;
#endif

#define USERS_HIP_FUNCTIONS(X)                                                        \
  X(hipStreamCreateWithFlags, (hipStream_t *, unsigned))                              \
  X(hipStreamDestroy, (hipStream_t))                                                  \
  X(hipLaunchHostFunc, (hipStream_t, void (*)(void *), void *))                       \
  X(hipMallocAsync, (void **, size_t, hipStream_t))                                   \
  X(hipStreamBeginCapture, (hipStream_t, hipStreamCaptureMode))                       \
  X(hipStreamEndCapture, (hipStream_t, hipGraph_t *))                                 \
  X(hipGraphClone, (hipGraph_t *, hipGraph_t))                                        \
  X(hipGraphDestroy, (hipGraph_t))                                                    \
  X(hipGraphInstantiateWithFlags, (hipGraphExec_t *, hipGraph_t, unsigned long long)) \
  X(hipGraphExecDestroy, (hipGraphExec_t))                                            \
  X(hipGraphLaunch, (hipGraphExec_t, hipStream_t))

#endif
