#include "toolchain/dry_driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/check.h"

/* NOLINTBEGIN(misc-unused-parameters): doing nothing takes few of them. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static gpu_properties pretended = {.name = "no GPU", .processors = 132};

/* Stands for devices, functions and the device's memory, none of which the host looks into. */
static _Alignas(SCRATCH_ALIGNMENT) char placeholder;

static sb_status open_device(int ordinal, void **device, gpu_properties *properties) {
  *device = &placeholder;
  *properties = pretended;
  return SB_OK;
}

static sb_status identify_compiler(void *device, char *text, size_t size) {
  snprintf(text, size, "dry");
  return SB_OK;
}

static sb_status load(void *device, const blob *binary, void **function) {
  *function = &placeholder;
  return SB_OK;
}

static sb_status launch(void *device, void *function, uint32_t blocks, uint32_t threads, const void *arguments,
                        size_t size, void *stream) {
  return SB_OK;
}

static sb_status query_stream(void *device, void *stream, gpu_stream_info *info) {
  *info = (gpu_stream_info){.has_id = true};
  return SB_OK;
}

static sb_status alloc(void *device, void **data, size_t bytes) {
  *data = &placeholder;
  return SB_OK;
}

static sb_status alloc_mapped(void *device, void **data, size_t bytes) {
  *data = zeroed(bytes, 1);
  return SB_OK;
}

static sb_status alloc_on_stream(void *device, void **data, size_t bytes, void *stream) {
  return alloc(device, data, bytes);
}

static sb_status enter(void *device, void **token) { return SB_OK; }
static sb_status clear(void *device, void *data, size_t bytes, void *stream) { return SB_OK; }
static sb_status wait_for(void *device, void *stream) { return SB_OK; }
static void forget(void *device, void *data) {}
static void free_on_stream(void *device, void *data, void *stream) {}

/* NOLINTEND(misc-unused-parameters) */

sb_context *open_dry_device(const char *architecture, int lanes, compile_function *compile) {
  static gpu_driver driver = {
      .name = "dry",
      .open = open_device,
      .identify_compiler = identify_compiler,
      .enter = enter,
      .leave = forget,
      .load = load,
      .launch = launch,
      .query_stream = query_stream,
      .clear = clear,
      .alloc = alloc,
      .free = forget,
      .alloc_on_stream = alloc_on_stream,
      .free_on_stream = free_on_stream,
      .alloc_mapped = alloc_mapped,
      .wait = wait_for,
  };
  driver.compile = compile;
  snprintf(pretended.architecture, sizeof pretended.architecture, "%s", architecture);
  pretended.lanes = lanes;
  pretended.shared_bytes = strcmp(architecture, "sm_90") == 0 ? 227 << 10 : 64 << 10;
  setenv("SAMEBITS_CACHE", "/dev/null", 1); /* no folder, so no cached kernel can stand in for a compile */
  gpu_add_driver(&driver);
  sb_context *ctx = NULL;
  CHECK_OK(sb_open(&ctx, driver.name));
  return ctx;
}
