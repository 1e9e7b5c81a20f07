#include "gpu/drivers/described.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_PROCESSORS = 1 << 16, LEAST_SHARED = 48 << 10, MOST_SHARED = 1 << 20 };

/* AMD's are prefixes, and have the shared memory that hip.c keeps to. */
static const struct {
  const char *prefix;
  int lanes, shared_kib;
} families[] = {
    {"sm_70", 32, 96},   {"sm_72", 32, 96},  {"sm_75", 32, 64},  {"sm_80", 32, 163},  {"sm_86", 32, 99},
    {"sm_87", 32, 163},  {"sm_89", 32, 99},  {"sm_90", 32, 227}, {"sm_100", 32, 227}, {"sm_103", 32, 227},
    {"sm_110", 32, 227}, {"sm_120", 32, 99}, {"sm_121", 32, 99}, {"gfx9", 64, 64},    {"gfx1", 32, 64},
};

static void imply_by_architecture(gpu_properties *gpu) {
  gpu->lanes = gpu->shared_bytes = 0;
  for (size_t i = 0; !gpu->lanes && i < sizeof families / sizeof *families; i++) {
    size_t length = strlen(families[i].prefix);
    if (strncmp(gpu->architecture, families[i].prefix, length) != 0) continue;
    if (gpu->architecture[0] == 's' && gpu->architecture[length]) continue; /* no driver reports "sm_90a" */
    gpu->lanes = families[i].lanes;
    gpu->shared_bytes = families[i].shared_kib << 10;
  }
}

gpu_name name_gpu(const gpu_properties *gpu) {
  gpu_name name;
  gpu_properties implied = *gpu;
  imply_by_architecture(&implied);
  int used = snprintf(name.text, sizeof name.text, "%.*s:%d", (int)strcspn(gpu->architecture, ":"), gpu->architecture,
                      gpu->processors);
  if (implied.lanes != gpu->lanes || implied.shared_bytes != gpu->shared_bytes) {
    snprintf(name.text + used, sizeof name.text - (size_t)used, ":%d:%d", gpu->lanes, gpu->shared_bytes);
  }
  return name;
}

/* A colon and digits, or else 0. */
static int take_number(const char **next) {
  size_t digits = **next == ':' ? strspn(*next + 1, "0123456789") : 0;
  if (digits < 1 || digits > 8) return 0;
  int number = (int)strtol(*next + 1, NULL, 10);
  *next += 1 + digits;
  return number;
}

sb_status parse_gpu(const char *name, gpu_properties *gpu) {
  size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz_0123456789");
  const char *next = name + length;
  *gpu = (gpu_properties){.name = "a described GPU", .processors = take_number(&next)};
  if (length < sizeof gpu->architecture) memcpy(gpu->architecture, name, length);
  imply_by_architecture(gpu);
  if (*next == ':') {
    gpu->lanes = take_number(&next);
    gpu->shared_bytes = take_number(&next);
  }
  bool is_whole = gpu->architecture[0] && (!*next || *next == ',');
  if (is_whole && gpu->processors >= 1 && gpu->processors <= MOST_PROCESSORS &&
      (gpu->lanes == 32 || gpu->lanes == 64) && gpu->shared_bytes >= LEAST_SHARED && gpu->shared_bytes <= MOST_SHARED) {
    return SB_OK;
  }
  size_t shown = strcspn(name, ",");
  return FAIL(SB_ERROR_ARGUMENT,
              "\"%.*s\" describes no GPU; give its architecture and its number of processors, as in sm_90:132, and for "
              "an architecture that is new to this version also its lanes and shared bytes, as in sm_90:132:32:232448",
              shown < 64 ? (int)shown : 64, name);
}

static const char *listed_gpu(int ordinal) {
  const char *name = secure_getenv("SAMEBITS_RECORD_FOR");
  if (!name || !*name) return NULL;
  while (name && ordinal--) name = next_in_list(name);
  return name;
}

int count_described_gpus(void) {
  int count = 0;
  while (listed_gpu(count)) count++;
  return count;
}

static sb_status open_device(int ordinal, void **device, gpu_properties *properties) {
  const char *name = listed_gpu(ordinal);
  *device = NULL;
  sb_status status = parse_gpu(name ? name : "", properties);
  if (status != SB_OK) prefix_error("SAMEBITS_RECORD_FOR");
  return status;
}

static sb_status enter(void *device, void **token) {
  *token = device;
  return SB_OK;
}

static void leave(void *device, void *token) { (void)device, (void)token; }

static sb_status query_stream(void *device, void *stream, gpu_stream_info *info) {
  (void)device, (void)stream;
  *info = (gpu_stream_info){.has_id = true};
  return SB_OK;
}

const gpu_driver described_driver = {
    .name = "described",
    .open = open_device,
    .enter = enter,
    .leave = leave,
    .query_stream = query_stream,
};
