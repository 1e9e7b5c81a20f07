/* What must be the same whether NVIDIA's headers define these names or ours do. */
#ifndef SB_TOOLCHAIN_STAND_INS_H
#define SB_TOOLCHAIN_STAND_INS_H

#include <stdint.h>

#define STAND_IN_FACTS(X)          \
  X(sizeof(CUresult))              \
  X(sizeof(CUdevice))              \
  X(sizeof(CUdeviceptr))           \
  X(sizeof(CUdevice_attribute))    \
  X(sizeof(CUpointer_attribute))   \
  X(sizeof(CUmemPool_attribute))   \
  X(sizeof(CUstreamCaptureStatus)) \
  X(sizeof(CUstreamCaptureMode))   \
  X(sizeof(CUmemPoolProps))        \
  X(_Alignof(CUmemPoolProps))      \
  X(sizeof(nvrtcResult))           \
  X(NVRTC_SUCCESS)

/* Their values by our headers alone. */
const int64_t *stand_in_facts(void);

#endif
