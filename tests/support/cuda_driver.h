/* The calls into NVIDIA's driver that a user's program would make around ours. All handles are pointers, and all
   functions return 0 on success. */
#ifndef SB_TESTS_CUDA_DRIVER_H
#define SB_TESTS_CUDA_DRIVER_H

#include "support/check.h"

#define USERS_CUDA_FUNCTIONS(X)                                         \
  X(cuDevicePrimaryCtxRetain, (void **, int))                           \
  X(cuCtxCreate_v2, (void **, unsigned, int))                           \
  X(cuCtxGetCurrent, (void **))                                         \
  X(cuCtxSetCurrent, (void *))                                          \
  X(cuDeviceGetAttribute, (int *, int, int))                            \
  X(cuStreamCreate, (void **, unsigned))                                \
  X(cuStreamDestroy_v2, (void *))                                       \
  X(cuStreamSynchronize, (void *))                                      \
  X(cuLaunchHostFunc, (void *, void (*)(void *), void *))               \
  X(cuMemAllocAsync, (void **, size_t, void *))                         \
  X(cuMemFreeAsync, (void *, void *))                                   \
  X(cuStreamBeginCapture_v2, (void *, int))                             \
  X(cuStreamEndCapture, (void *, void **))                              \
  X(cuGraphClone, (void **, void *))                                    \
  X(cuGraphDestroy, (void *))                                           \
  X(cuGraphInstantiateWithFlags, (void **, void *, unsigned long long)) \
  X(cuGraphExecDestroy, (void *))                                       \
  X(cuGraphLaunch, (void *, void *))

typedef struct users_cuda {
#define DECLARE_USERS_FUNCTION(name, parameters) int(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
  USERS_CUDA_FUNCTIONS(DECLARE_USERS_FUNCTION)
} users_cuda;

/* Call it after open_target. The first call also makes the primary context current, as the CUDA runtime would. */
const users_cuda *real_cuda(void);
void replace_cuda(const users_cuda *other);

#define CHECK_CUDA(function, ...) CHECK_EQUAL(real_cuda()->function(__VA_ARGS__), 0)

#endif
