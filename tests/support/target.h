/* Where a test runs: cpu (the best instruction set), sse2, avx2, avx512, neon, wide (wide_kernels.c), emu32, emu64,
 * emu90, emu942, emu1100, cuda, hip, or hip64 and hip32, which are the HIP driver on the stand-in of tests/hip. */
#ifndef SB_TESTS_TARGET_H
#define SB_TESTS_TARGET_H

#include "samebits.h"

typedef enum target_kind { ON_CPU = 1, ON_EMULATOR = 2, ON_CUDA = 4, ON_HIP = 8, ON_STAND_IN = 16 } target_kind;
enum { ON_HARDWARE = ON_CUDA | ON_HIP, ON_EMULATED = ON_EMULATOR | ON_STAND_IN };
enum { ON_GPU = ON_EMULATED | ON_HARDWARE, ON_ALL = ON_CPU | ON_GPU };

#define STAND_IN_ROCM TESTS_BUILD_FOLDER "/hip"

typedef struct target {
  const char *name;
  target_kind kind;
  int size_bits; /* 2^size_bits elements are enough to reach all its paths, and still quick */
} target;

/* Ends the test if there is none of that name. Opens nothing, so it is safe to fork afterwards. */
const target *find_target(const char *name);

/* Skips the test if this machine lacks the target. */
sb_context *open_target(const target *t);

/* The same, but on a CPU small inputs take the threaded and streaming paths, with three threads. */
sb_context *open_eager_target(const target *t);

#endif
