/* Kernels with one fault each, which show that the checks can fail. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/drivers/hiprtc.h"
#include "support/check.h"
#include "toolchain/amd_checks.h"

#define POLL(scope) "!__hip_atomic_load(n, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_" scope ")"
#define EACH_X "\n#pragma unroll\nfor (int i = 0; i < 150; i++) "
#define SLEEP "__builtin_amdgcn_s_sleep(1);"

static amd_code code_of(const char *architecture, const char *body) {
  char source[1024];
  snprintf(source, sizeof source, "extern \"C\" __global__ void kernel(float *f, double *d, int *n) {\n%s\n}", body);
  blob binary = {0};
  CHECK_OK(hiprtc_compile(architecture, source, &binary));
  amd_code code = read_amd_code(architecture, &binary);
  free(binary.data);
  return code;
}

static void expect(const amd_code *code, kernel_intent intent, const char *words) {
  const char *breach = find_breach(code, intent);
  if (!breach || !strstr(breach, words)) STOP("expected \"%s\", but found: %s", words, breach ? breach : "no breach");
}

/* These need only one kernel, which is right until it is taken for another. */
static void spoil_right_kernel(const char *architecture, int lanes) {
  amd_code code = code_of(architecture, "atomicAdd(n, 1); f[0] = sqrtf(f[1] / f[2]); d[0] = sqrt(d[1] / d[2]);");
  CHECK(!find_breach(&code, (kernel_intent){lanes}));
  expect(&code, (kernel_intent){96 - lanes}, "lanes");
  expect(&code, (kernel_intent){lanes, .waits = true}, "never sleeps");
  expect(&code, (kernel_intent){lanes, .hands_in = true}, "fences");
  code.descriptor.modes &= ~(3u << 16);
  expect(&code, (kernel_intent){lanes}, "subnormals");
  free(code.instructions);
}

void check_that_breaches_show(const char *architecture, int lanes) {
  static const struct {
    const char *body, *words;
  } faults[] = {
      {"volatile int a[99]; a[n[0]] = 1; n[1] = a[n[2]];", "private memory"},
      {"volatile double *v = d + threadIdx.x; double x[150];" EACH_X "x[i] = v[i];" EACH_X "v[i] = x[i];",
       "spills vector"},
      {"int x[150];" EACH_X "asm volatile(\"\" : \"=s\"(x[i]));" EACH_X "asm volatile(\"\" :: \"s\"(x[i]));",
       "spills scalar"},
      {"#pragma clang fp contract(fast)\nf[0] = f[1] * f[2] + f[3] / f[4];", "fuses"},
      {"#pragma clang fp contract(fast)\nd[0] = d[1] * d[2] + d[3];", "fuses"},
      {"f[0] = __builtin_amdgcn_sqrtf(f[1]);", "not correctly rounded"},
      {"f[0] = f[1] * __builtin_amdgcn_rcpf(f[2]);", "not correctly rounded"},
      {"while (" POLL("AGENT") ") {}", "without a sleep"},
      {"while (" POLL("WAVEFRONT") ") " SLEEP, "a cache may answer"},
  };
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
    amd_code code = code_of(architecture, faults[i].body);
    expect(&code, (kernel_intent){lanes}, faults[i].words);
    free(code.instructions);
  }
  spoil_right_kernel(architecture, lanes);
}
