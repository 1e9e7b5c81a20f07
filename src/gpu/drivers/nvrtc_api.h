/* The part of NVRTC's interface that we use. As with cuda_api.h, tests/toolchain checks it against nvrtc.h. */
#ifndef SB_GPU_DRIVERS_NVRTC_API_H
#define SB_GPU_DRIVERS_NVRTC_API_H

#include <stddef.h>

#ifndef __NVRTC_H__
enum { NVRTC_SUCCESS = 0 };
typedef unsigned nvrtcResult;
typedef struct nvrtc_program *nvrtcProgram;
#endif

/* X(symbol, parameters); all return nvrtcResult. */
#define NVRTC_FUNCTIONS(X)                                                                                           \
  X(nvrtcVersion, (int *, int *))                                                                                    \
  X(nvrtcCreateProgram, (nvrtcProgram *, const char *, const char *, int, const char *const *, const char *const *)) \
  X(nvrtcDestroyProgram, (nvrtcProgram *))                                                                           \
  X(nvrtcCompileProgram, (nvrtcProgram, int, const char *const *))                                                   \
  X(nvrtcGetProgramLogSize, (nvrtcProgram, size_t *))                                                                \
  X(nvrtcGetProgramLog, (nvrtcProgram, char *))                                                                      \
  X(nvrtcGetCUBINSize, (nvrtcProgram, size_t *))                                                                     \
  X(nvrtcGetCUBIN, (nvrtcProgram, char *))

#endif
