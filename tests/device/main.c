/* samebits/device.h. usage: device_header TARGET TEST... */
#include <stdlib.h>

#include "device/compilers.h"
#include "device/routines.h"
#include "support/check.h"
#include "support/random.h"
#include "support/runner.h"

#define OPTIONS(...) ((const char *[]){__VA_ARGS__, NULL})

static void emulated(const target *t) {
  sb_context *ctx = open_target(t);
  int lanes = properties_of(ctx)->lanes, every = lanes == 32 ? 1 : 3;
  check_routines(ctx, compile_for_emulator("kernel.cu", lanes, every), every);
  sb_close(ctx);
}

static void from_nvcc(const target *t) {
  sb_context *ctx = open_target(t);
  check_routines(ctx, compile_with_nvcc("kernel.cu", properties_of(ctx)->architecture), 1);
  sb_close(ctx);
}

static void from_nvrtc(const target *t) {
  sb_context *ctx = open_target(t);
  check_routines(ctx, compile_at_run_time("kernel.cu", properties_of(ctx)->architecture, OPTIONS("-DLANES=32")), 1);
  sb_close(ctx);
}

static void example_runs(const target *t) {
  sb_context *ctx = open_target(t);
  build_example(properties_of(ctx)->architecture, true);
  sb_close(ctx);
}

static void example_builds(const target *t) {
  (void)t;
  build_example("sm_90", false);
}

static bool changes_code(const char *flag, const char *file, const char *architecture, const char *setting) {
  blob usual = compile_at_run_time(file, architecture, OPTIONS(setting));
  blob strict = compile_at_run_time(file, architecture, OPTIONS(setting, flag));
  bool differ = !has_same_code(usual, strict);
  free(usual.data);
  free(strict.data);
  return differ;
}

static bool fuses(const char *architecture, const char *setting) {
  return changes_code(architecture[0] == 's' ? "--fmad=false" : "-ffp-contract=off", "fusing.cu", architecture,
                      setting);
}

static void check_compiler(const char *architecture, const char *lanes) {
  CHECK(!fuses(architecture, lanes));
  CHECK(fuses(architecture, "-DCONTROL"));
  free(compile_at_run_time("kernel.cu", architecture, OPTIONS(lanes, "-DEVERY=3")).data);
}

static void nvrtc_compiles(const target *t) {
  (void)t;
  check_compiler("sm_90", "-DLANES=32");
  CHECK(!fuses("sm_75", "-DLANES=32"));
}

static void hiprtc_compiles(const target *t) {
  (void)t;
  CHECK(!changes_code("-fno-strict-aliasing", "aliasing.cu", "gfx942", "-DLANES=64"));
  check_compiler("gfx942", "-DLANES=64");
  CHECK(!fuses("gfx1100", "-DLANES=32"));
}

int main(int argc, char **argv) {
  static const test tests[] = {
      TEST(emulated, ON_EMULATOR),   TEST(from_nvcc, ON_CUDA),
      TEST(from_nvrtc, ON_CUDA),     TEST(example_runs, ON_CUDA),
      TEST(example_builds, ON_CPU),  TEST(nvrtc_compiles, ON_CPU),
      TEST(hiprtc_compiles, ON_CPU), {0},
  };
  static const test_group groups[] = {{"device", tests}};
  return run_tests(argc, argv, groups, COUNT_OF(groups));
}
