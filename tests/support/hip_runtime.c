#include "support/hip_runtime.h"

#include <limits.h>

#include "gpu/drivers/rocm_locate.h"
#include "gpu/drivers/symbols.h"
#include "support/cuda_driver.h"

static void *library;
static int chosen_device;

const users_hip *loaded_hip(void) {
  static users_hip hip;
  if (library) return &hip;
  char path[PATH_MAX];
  const char *missing = NULL;
  CHECK(rocm_locate(HIP_RUNTIME, path));
  library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  CHECK(library);
#define FIND_HIP_FUNCTION(name, parameters) find_symbol(library, #name, &hip.name, &missing);
  HIP_FUNCTIONS(FIND_HIP_FUNCTION)
  USERS_HIP_FUNCTIONS(FIND_HIP_FUNCTION)
  if (missing) STOP("%s lacks %s", path, missing);
  return &hip;
}

/* The thread stays on its own device, so that the library has to change over. */
static int create_stream(void **handle, unsigned flags) {
  int own = 0;
  hipStream_t stream = NULL;
  CHECK_HIP(hipGetDevice, &own);
  CHECK_HIP(hipSetDevice, chosen_device);
  CHECK_HIP(hipStreamCreateWithFlags, &stream, flags);
  CHECK_HIP(hipSetDevice, own);
  *handle = stream;
  return 0;
}

#define TWINS(X)                                               \
  X(cuStreamDestroy_v2, hipStreamDestroy)                      \
  X(cuStreamSynchronize, hipStreamSynchronize)                 \
  X(cuLaunchHostFunc, hipLaunchHostFunc)                       \
  X(cuMemAllocAsync, hipMallocAsync)                           \
  X(cuMemFreeAsync, hipFreeAsync)                              \
  X(cuStreamBeginCapture_v2, hipStreamBeginCapture)            \
  X(cuStreamEndCapture, hipStreamEndCapture)                   \
  X(cuGraphClone, hipGraphClone)                               \
  X(cuGraphDestroy, hipGraphDestroy)                           \
  X(cuGraphInstantiateWithFlags, hipGraphInstantiateWithFlags) \
  X(cuGraphExecDestroy, hipGraphExecDestroy)                   \
  X(cuGraphLaunch, hipGraphLaunch)

void use_hip_for_cuda(int ordinal) {
  static users_cuda twins = {.cuStreamCreate = create_stream};
  const users_hip *hip = loaded_hip();
#define TAKE_TWIN(cuda_name, hip_name) memcpy(&twins.cuda_name, &hip->hip_name, sizeof twins.cuda_name);
  TWINS(TAKE_TWIN)
  chosen_device = ordinal;
  replace_cuda(&twins);
}
