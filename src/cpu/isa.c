/* The choice of instruction set. */
#include <stdlib.h>
#include <string.h>

#include "cpu/kernels.h"

enum { SSE2, AVX2, AVX512, LEVELS };

#ifdef __x86_64__
#include <cpuid.h>

/* Clang's __builtin_cpu_supports has no name for this before version 19. */
static bool has_f16c(void) {
  unsigned a = 0, b = 0, c = 0, d = 0;
  return __get_cpuid(1, &a, &b, &c, &d) && (c & bit_F16C);
}

static const kernels *best_kernels(int cap) {
  __builtin_cpu_init();
  if (cap < AVX2 || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !has_f16c())
    return &baseline_kernels;
  bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                    __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return cap >= AVX512 && has_avx512 ? &avx512_kernels : &avx2_kernels;
}
#else
static const kernels *best_kernels(int cap) {
  (void)cap;
  return &baseline_kernels;
}
#endif

sb_status choose_kernels(const kernels **chosen) {
  static const char *const names[LEVELS] = {"sse2", "avx2", "avx512"};
  const char *wanted = getenv("SAMEBITS_ISA");
  if (!wanted || !*wanted) wanted = names[LEVELS - 1];
  for (int cap = 0; cap < LEVELS; cap++) {
    if (strcmp(wanted, names[cap]) != 0) continue;
    *chosen = best_kernels(cap);
    return SB_OK;
  }
  return FAIL(SB_ERROR_ARGUMENT, "SAMEBITS_ISA is \"%.40s\", but must be sse2, avx2 or avx512", wanted);
}
