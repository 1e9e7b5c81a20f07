#include "toolchain/dry_driver.h"

#include <stdio.h>
#include <stdlib.h>

#include "gpu/drivers/described.h"
#include "support/check.h"

static gpu_properties described;

static sb_status open_device(int ordinal, void **device, gpu_properties *properties) {
  (void)ordinal;
  *device = NULL;
  *properties = described;
  return SB_OK;
}

static sb_status identify_compiler(void *device, char *text, size_t size) {
  (void)device;
  snprintf(text, size, "dry");
  return SB_OK;
}

static sb_status load(void *device, const blob *binary, const char *name, void **function) {
  (void)binary, (void)name;
  *function = device;
  return SB_OK;
}

sb_context *open_dry_device(const char *architecture, int lanes, compile_function *compile) {
  gpu_name name;
  snprintf(name.text, sizeof name.text, "%s:132", architecture);
  CHECK_OK(parse_gpu(name.text, &described));
  CHECK_EQUAL(described.lanes, lanes);

  static gpu_driver driver;
  driver = described_driver;
  driver.open = open_device;
  driver.identify_compiler = identify_compiler;
  driver.compile = compile;
  driver.load = compile ? load : NULL;
  setenv("SAMEBITS_CACHE", "/dev/null", 1); /* no folder, so no cached kernel can stand in for a compile */
  gpu_add_driver(&driver);
  sb_context *ctx = NULL;
  CHECK_OK(sb_open(&ctx, driver.name));
  CHECK_OK(sb_set_dry_run(ctx, 1));
  return ctx;
}
