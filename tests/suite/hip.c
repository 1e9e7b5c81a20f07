/* What is the HIP driver's own: finding ROCm, the caller's state, and HIP's limits. */
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>

#include "gpu/drivers/rocm_locate.h"
#include "gpu/queue.h"
#include "suite/groups.h"
#include "support/hip_runtime.h"

static void check_state(int device) {
  int current = -1;
  hipStreamCaptureMode mode = hipStreamCaptureModeGlobal;
  CHECK_EQUAL(loaded_hip()->hipGetLastError(), hipSuccess);
  CHECK_HIP(hipGetDevice, &current);
  CHECK_EQUAL(current, device);
  CHECK_HIP(hipThreadExchangeStreamCaptureMode, &mode);
  CHECK_EQUAL(mode, hipStreamCaptureModeGlobal);
}

static void the_threads_device_mode_and_last_error_are_kept(const target *t) {
  sb_context *ctx = open_target(t);
  int count = 0;
  void *data = NULL;
  CHECK_HIP(hipGetDeviceCount, &count);
  for (int device = 0; device < count; device++) {
    call c = harmonic_call(SCAN, 100);
    CHECK_HIP(hipSetDevice, device);
    CHECK_CALL(ctx, &c);
    check_state(device);
    CHECK_FAILS(sb_alloc(ctx, &data, (size_t)1 << 50), SB_ERROR_MEMORY, "sb_alloc", "out of memory");
    check_state(device);
  }
  sb_close(ctx);
}

static void both_chips_serve_one_process(const target *t) {
  sb_context *first = NULL, *second = NULL, *third = NULL;
  (void)t;
  CHECK_OK(sb_open(&first, "hip"));
  CHECK_OK(sb_open(&second, "hip:1"));
  CHECK(strstr(sb_describe(first), "hip:0: Stand-in of 64 lanes, gfx942, 4 processors"));
  CHECK(strstr(sb_describe(second), "hip:1: Stand-in of 32 lanes, gfx1100, 4 processors"));
  CHECK_FAILS(sb_open(&third, "hip:2"), SB_ERROR_DEVICE, "sb_open", "no hip:2|is 2");
  for (int k = 0; k < 4; k++) {
    call c = harmonic_call(SCAN, 100);
    CHECK_CALL(k % 2 ? first : second, &c);
  }
  sb_close(first);
  sb_close(second);
}

static void the_cache_tells_features_apart(const target *t) {
  char words[1024];
  sb_context *ctx = NULL;
  (void)t;
  CHECK_OK(sb_open(&ctx, "hip:0"));
  CHECK_OK(DRIVER(ctx, identify_compiler, words, sizeof words));
  CHECK(strstr(words, "gfx942:sramecc+:xnack-") && strstr(words, "-ffp-contract=off"));
  sb_close(ctx);
}

static void hidden_gpus_are_named(const target *t) {
  sb_context *ctx = NULL;
  (void)t;
  setenv("HIP_VISIBLE_DEVICES", "-1", 1);
  CHECK_FAILS(sb_open(&ctx, "hip"), SB_ERROR_DEVICE, "sb_open", "no AMD GPU");
}

/* As after `import torch`, whose copy is on no path. */
static void a_loaded_runtime_and_the_compiler_beside_it_come_first(const target *t) {
  CHECK(dlopen(STAND_IN_ROCM "/lib/libamdhip64.so", RTLD_LAZY | RTLD_LOCAL));
  setenv("ROCM_PATH", "/no such folder", 1);
  scan_once(t);
}

static void the_hosts_memory_is_refused(const target *t) {
  sb_context *ctx = open_target(t);
  hipDeviceProp_tR0600 chip;
  CHECK_HIP(hipGetDevicePropertiesR0600, &chip, 0);
  if (chip.pageableMemoryAccess) skip_test("this GPU can reach all of the host's memory");
  float host = 1;
  CHECK_FAILS(sb_fill(ctx, &(sb_tensor){&host, SB_F32}, NULL), SB_ERROR_ARGUMENT, "sb_fill",
              "out|not memory of this GPU");
  check_state(0);
  sb_close(ctx);
}

static void requests_past_hips_limits_are_refused(const target *t) {
  sb_context *ctx = open_target(t);
  void *token = NULL, *data = NULL;
  CHECK_OK(DRIVER(ctx, enter, &token));
  CHECK_EQUAL(DRIVER(ctx, launch, NULL, 1 << 24, 256, NULL, 0, NULL), SB_ERROR_ARGUMENT);
  CHECK(strstr(sb_last_error(), "2^32 threads"));
  CHECK_EQUAL(DRIVER(ctx, alloc_on_stream, &data, (size_t)1 << 50, NULL), SB_ERROR_MEMORY);
  DRIVER(ctx, leave, token);
  sb_close(ctx);
}

/* It needs no GPU to load, and to say that it has none. */
static void the_installed_runtime_has_every_function(const target *t) {
  char path[PATH_MAX];
  sb_context *ctx = NULL;
  (void)t;
  if (!rocm_locate(HIP_RUNTIME, path)) skip_test("there is no libamdhip64.so under ROCM_PATH");
  setenv("HIP_VISIBLE_DEVICES", "-1", 1);
  CHECK_FAILS(sb_open(&ctx, "hip"), SB_ERROR_DEVICE, "sb_open", "no AMD GPU|hipGetDeviceCount");
  CHECK(loaded_hip());
}

const test hip_tests[] = {
    TEST(the_installed_runtime_has_every_function, ON_CPU),
    TEST(the_threads_device_mode_and_last_error_are_kept, ON_HIP | ON_STAND_IN),
    TEST(both_chips_serve_one_process, ON_STAND_IN),
    TEST(the_cache_tells_features_apart, ON_STAND_IN),
    TEST(hidden_gpus_are_named, ON_STAND_IN),
    TEST(a_loaded_runtime_and_the_compiler_beside_it_come_first, ON_STAND_IN),
    TEST(the_hosts_memory_is_refused, ON_HIP | ON_STAND_IN),
    TEST(requests_past_hips_limits_are_refused, ON_STAND_IN),
    {0},
};
