#include "support/target.h"

#include <pthread.h>
#include <stdlib.h>

#include "cpu/cpu.h"
#include "cpu/device.h"
#include "emulator/emulator.h"
#include "support/check.h"
#include "support/hip_runtime.h"
#include "support/random.h"

extern const kernels wide_kernels;

static const target targets[] = {
    {"cpu", ON_CPU, 19},         {"sse2", ON_CPU, 19},         {"avx2", ON_CPU, 19},       {"avx512", ON_CPU, 19},
    {"neon", ON_CPU, 19},        {"emu32", ON_EMULATOR, 17},   {"emu64", ON_EMULATOR, 17}, {"emu90", ON_EMULATOR, 19},
    {"emu942", ON_EMULATOR, 19}, {"emu1100", ON_EMULATOR, 19}, {"cuda", ON_CUDA, 24},      {"wide", ON_CPU, 15},
    {"hip", ON_HIP, 24},         {"hip64", ON_STAND_IN, 17},   {"hip32", ON_STAND_IN, 17},
};

static bool is_named(const target *t, const char *name) { return strcmp(t->name, name) == 0; }

static bool processor_has(const target *t) {
#ifdef __x86_64__
  if (is_named(t, "avx2")) return __builtin_cpu_supports("avx2");
  if (is_named(t, "avx512")) return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
  return is_named(t, "sse2");
#else
  return is_named(t, "neon");
#endif
}

static bool names_instruction_set(const target *t) {
  return t->kind == ON_CPU && !is_named(t, "cpu") && !is_named(t, "wide");
}

static void use_stand_in(void) {
  setenv("ROCM_PATH", STAND_IN_ROCM, 1);
  unsetenv("SAMEBITS_HIPRTC");
  unsetenv("HIP_VISIBLE_DEVICES");
}

static void follow_hip_target(const target *t) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static bool follows;
  pthread_mutex_lock(&lock);
  if (!follows) use_hip_for_cuda(is_named(t, "hip32"));
  follows = true;
  pthread_mutex_unlock(&lock);
}

static const char *device_of(const target *t) {
  if (t->kind == ON_STAND_IN) return is_named(t, "hip32") ? "hip:1" : "hip:0";
  return t->kind == ON_CPU ? "cpu" : t->name;
}

const target *find_target(const char *name) {
  emulator_install();
  for (const target *t = targets; t < targets + COUNT_OF(targets); t++) {
    if (!is_named(t, name)) continue;
    if (names_instruction_set(t) && !is_named(t, "neon")) setenv("SAMEBITS_ISA", name, 1);
    if (t->kind == ON_STAND_IN) use_stand_in();
    return t;
  }
  STOP(
      "there is no target \"%s\", only cpu, sse2, avx2, avx512, neon, wide, emu32, emu64, emu90, emu942, emu1100, "
      "cuda, hip, hip64 and hip32",
      name);
}

sb_context *open_target(const target *t) {
  if (names_instruction_set(t) && !processor_has(t)) skip_test("this processor lacks %s", t->name);
  sb_context *ctx = NULL;
  sb_status status = sb_open(&ctx, device_of(t));
  if (status == SB_ERROR_DEVICE && t->kind & ON_HARDWARE) skip_test("%s", sb_last_error());
  CHECK_OK(status);
  if (t->kind & (ON_HIP | ON_STAND_IN)) follow_hip_target(t);
  if (is_named(t, "wide")) cpu_of(ctx)->kernels = &wide_kernels;
  if (names_instruction_set(t)) CHECK(strstr(sb_describe(ctx), t->name));
  return ctx;
}

sb_context *open_eager_target(const target *t) {
  sb_context *ctx = open_target(t);
  if (t->kind == ON_CPU) {
    cpu_use_small_thresholds(ctx);
    CHECK_OK(sb_set_threads(ctx, 3));
  }
  return ctx;
}
