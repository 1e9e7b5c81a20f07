/* The stand-in's devices, and each thread's state. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hip/stand_in.h"

#define CHIP(title, target, lanes)                                                       \
  {                                                                                      \
    .name = title, .gcnArchName = target, .warpSize = (lanes), .multiProcessorCount = 4, \
    .sharedMemPerBlock = CHIP_SHARED_BYTES, .memoryPoolsSupported = 1                    \
  }

const hipDeviceProp_tR0600 chips[CHIPS] = {CHIP("Stand-in of 64 lanes", "gfx942:sramecc+:xnack-", 64),
                                           CHIP("Stand-in of 32 lanes", "gfx1100", 32)};

static _Thread_local int own_device;
static _Thread_local hipError_t last_error;

void break_rule(const char *function, const char *rule) {
  fprintf(stderr, "HIP's stand-in: %s: %s\n", function, rule);
  abort();
}

void *present(void *memory) {
  REQUIRE(memory, "the host is out of memory");
  return memory;
}

hipError_t answer(hipError_t result) {
  if (result != hipSuccess) last_error = result;
  return result;
}

hipError_t hipGetLastError(void) {
  hipError_t result = last_error;
  last_error = hipSuccess;
  return result;
}

const char *hipGetErrorName(hipError_t error) {
  switch (error) {
    case hipErrorOutOfMemory: return "hipErrorOutOfMemory";
    case hipErrorNoDevice: return "hipErrorNoDevice";
    case hipErrorNoBinaryForGpu: return "hipErrorNoBinaryForGpu";
    case hipErrorLaunchFailure: return "hipErrorLaunchFailure";
    default: return "hipErrorUnknown";
  }
}

const char *hipGetErrorString(hipError_t error) {
  return error == hipErrorOutOfMemory ? "out of memory" : hipGetErrorName(error) + strlen("hipError");
}

/* HIP_VISIBLE_DEVICES may be -1 for none, or 0 for the first alone. */
static int count_devices(void) {
  const char *visible = getenv("HIP_VISIBLE_DEVICES");
  return !visible ? CHIPS : strcmp(visible, "-1") == 0 ? 0 : strcmp(visible, "0") == 0 ? 1 : CHIPS;
}

hipError_t hipGetDeviceCount(int *count) {
  *count = count_devices();
  return answer(*count ? hipSuccess : hipErrorNoDevice);
}

hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600 *properties, int device) {
  if (device < 0 || device >= count_devices()) return answer(hipErrorInvalidDevice);
  *properties = chips[device];
  return hipSuccess;
}

int current_device(void) { return own_device; }

hipError_t hipGetDevice(int *device) {
  *device = own_device;
  return hipSuccess;
}

hipError_t hipSetDevice(int device) {
  if (device < 0 || device >= count_devices()) return answer(hipErrorInvalidDevice);
  own_device = device;
  return hipSuccess;
}
