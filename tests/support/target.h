/* Where a test runs: cpu (the best instruction set), sse2, avx2, avx512, neon, wide (wide_kernels.c), emu32, emu64,
 * emu90 or cuda. */
#ifndef SB_TESTS_TARGET_H
#define SB_TESTS_TARGET_H

#include "samebits.h"

typedef enum target_kind { ON_CPU = 1, ON_EMULATOR = 2, ON_CUDA = 4 } target_kind;
enum { ON_GPU = ON_EMULATOR | ON_CUDA, ON_ALL = ON_CPU | ON_GPU };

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
