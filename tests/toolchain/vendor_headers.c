/* Holds our declarations of CUDA and NVRTC to NVIDIA's headers. With those included first, ours use NVIDIA's types. */
#include <cuda.h>
#include <nvrtc.h>

#include "gpu/drivers/cuda_api.h"
#include "gpu/drivers/nvrtc_api.h"
#include "support/declarations.h"
#include "toolchain/stand_ins.h"

#define CHECK_CONSTANT(name, value) CHECK_EQUAL(CU_##name, value);
#define CHECK_RESULT(name, value) CHECK_EQUAL(CUDA_##name, value);
#define CHECK_CUDA_FUNCTION(name, parameters) CHECK_DECLARATION(#name, name, CUresult parameters)
#define CHECK_NVRTC_FUNCTION(name, parameters) CHECK_DECLARATION(#name, name, nvrtcResult parameters)
#define CHECK_FIELD(ours, theirs, field)                              \
  CHECK_EQUAL(offsetof(struct ours, field), offsetof(theirs, field)); \
  CHECK_EQUAL(sizeof((struct ours){0}.field), sizeof((theirs){0}.field))
#define CHECK_POOL_FIELD(field) CHECK_FIELD(cuda_pool_properties, CUmemPoolProps, field)
#define CHECK_LAUNCH_FIELD(field) CHECK_FIELD(cuda_launch_config, CUlaunchConfig, field)

int main(void) {
  CUDA_CONSTANTS(CHECK_CONSTANT)
  CUDA_RESULTS(CHECK_RESULT)
  CUDA_FUNCTIONS(CHECK_CUDA_FUNCTION)
  NVRTC_FUNCTIONS(CHECK_NVRTC_FUNCTION)

  CHECK_POOL_FIELD(allocType);
  CHECK_POOL_FIELD(handleTypes);
  CHECK_POOL_FIELD(location.type);
  CHECK_POOL_FIELD(location.id);
  CHECK_POOL_FIELD(win32SecurityAttributes);
  CHECK_LAUNCH_FIELD(gridDimX);
  CHECK_LAUNCH_FIELD(blockDimX);
  CHECK_LAUNCH_FIELD(sharedMemBytes);
  CHECK_LAUNCH_FIELD(numAttrs);
  CHECK_EQUAL(offsetof(struct cuda_launch_config, hStream), offsetof(CUlaunchConfig, hStream));
  CHECK_EQUAL(offsetof(struct cuda_launch_config, attrs), offsetof(CUlaunchConfig, attrs));
  CHECK_FIELD(cuda_launch_attribute, CUlaunchAttribute, id);
  CHECK_FIELD(cuda_launch_attribute, CUlaunchAttribute, value);

  const int64_t *ours = stand_in_facts();
#define CHECK_FACT(fact) CHECK_EQUAL(fact, *ours++);
  STAND_IN_FACTS(CHECK_FACT)
  return 0;
}
