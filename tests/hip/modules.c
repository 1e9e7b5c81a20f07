/* The stand-in's modules and launches. A module has one kernel, which is the module itself. */
#include <stdlib.h>
#include <string.h>

#include "emulator/compiler.h"
#include "hip/stand_in.h"
#include "support/bytes.h"

enum { MOST_ARGUMENT_BYTES = 4096 };

struct ihipModule_t {
  hipModule_t next;
  int device;
  const code_object *image; /* the caller's, until the first launch */
  const emulated_kernel *kernel;
};

/* Code that names no features runs with any. */
static bool runs_on(const char *target, const char *chip) {
  size_t length = strlen(target);
  return strncmp(target, chip, length) == 0 && (!chip[length] || chip[length] == ':');
}

static bool is_whole(const code_object *image) {
  return hash_bytes(EMPTY_HASH, image + 1, image->bytes) == image->hash;
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *data) {
  static hipModule_t modules;
  const code_object *image = data;
  void *kernel = NULL;
  REQUIRE(is_outside_capture(), "loading spoils the capture");
  if (!runs_on(image->target, chips[current_device()].gcnArchName)) return answer(hipErrorNoBinaryForGpu);
  REQUIRE(is_whole(image), "the image is damaged");
  REQUIRE(load_shared_object(&(blob){(void *)(image + 1), image->bytes}, &kernel) == SB_OK, sb_last_error());
  lock_runtime();
  *module = present(malloc(sizeof **module));
  **module = (struct ihipModule_t){modules, current_device(), image, kernel};
  modules = *module;
  return unlock_runtime(hipSuccess);
}

hipError_t hipModuleUnload(hipModule_t module) {
  module->kernel = NULL;
  return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  *function = (hipFunction_t)module;
  return answer(strcmp(name, module->image->kernel) == 0 ? hipSuccess : hipErrorNotFound);
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                                 unsigned threads, unsigned threads_y, unsigned threads_z, unsigned dynamic_bytes,
                                 hipStream_t stream, void **parameters, void **extra) {
  hipModule_t module = (hipModule_t)function;
  const emulated_kernel *kernel = module->kernel;
  REQUIRE(kernel, "the module is unloaded");
  REQUIRE(blocks_y == 1 && blocks_z == 1 && threads_y == 1 && threads_z == 1, "the emulator has one dimension");
  REQUIRE(blocks && blocks <= INT32_MAX && (uint64_t)blocks * threads <= UINT32_MAX, "the grid is empty or too large");
  REQUIRE(threads <= MAX_BLOCK_THREADS && threads == kernel->threads, "the block is not the kernel's");
  REQUIRE((int)kernel->lanes == chips[module->device].warpSize, "the kernel is for another number of lanes");
  REQUIRE(kernel->shared_bytes + dynamic_bytes <= CHIP_SHARED_BYTES, "the block takes too much shared memory");
  REQUIRE(parameters && !extra && kernel->argument_bytes <= MOST_ARGUMENT_BYTES, "the arguments do not fit");
  lock_runtime();
  REQUIRE(module->device == device_of(stream), "the module was loaded for another device than the stream's");
  REQUIRE(!module->image || is_whole(module->image), "the image has changed since it was loaded");
  module->image = NULL;
  void *arguments = memcpy(present(malloc(kernel->argument_bytes)), parameters[0], kernel->argument_bytes);
  add_step(stream, (step){LAUNCH, arguments, kernel->argument_bytes, kernel, blocks});
  return unlock_runtime(hipSuccess);
}
