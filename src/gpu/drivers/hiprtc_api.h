/* The part of hiprtc's interface that we use. tests/toolchain checks it against hiprtc.h, which it includes first. */
#ifndef SB_GPU_DRIVERS_HIPRTC_API_H
#define SB_GPU_DRIVERS_HIPRTC_API_H

#include <stddef.h>

#ifndef WITH_HIP_HEADERS
enum { HIPRTC_SUCCESS = 0 };
typedef unsigned hiprtcResult;
typedef struct hiprtc_program *hiprtcProgram;
#endif

/* ROCm 7 put a second const into these lists of strings, which changes nothing for a caller. */
#if defined(HIP_VERSION_MAJOR) && HIP_VERSION_MAJOR < 7
typedef const char **hiprtc_strings;
#else
typedef const char *const *hiprtc_strings;
#endif

/* X(symbol, parameters); all return hiprtcResult. */
#define HIPRTC_FUNCTIONS(X)                                                                                  \
  X(hiprtcCreateProgram, (hiprtcProgram *, const char *, const char *, int, hiprtc_strings, hiprtc_strings)) \
  X(hiprtcDestroyProgram, (hiprtcProgram *))                                                                 \
  X(hiprtcCompileProgram, (hiprtcProgram, int, hiprtc_strings))                                              \
  X(hiprtcGetProgramLogSize, (hiprtcProgram, size_t *))                                                      \
  X(hiprtcGetProgramLog, (hiprtcProgram, char *))                                                            \
  X(hiprtcGetCodeSize, (hiprtcProgram, size_t *))                                                            \
  X(hiprtcGetCode, (hiprtcProgram, char *))

#endif
