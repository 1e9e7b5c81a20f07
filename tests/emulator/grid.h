/* Runs the threads of one launch as fibers, in shuffled order. The caller holds the device's lock. */
#ifndef SB_EMULATOR_GRID_H
#define SB_EMULATOR_GRID_H

#define EMULATOR_HOST
#include "emulator/device.h"

enum { MAX_BLOCK_THREADS = 1024 };

void seed_schedule(uint64_t seed);

/* NULL, or the fault that stopped the kernel. */
const char *run_grid(const emulated_kernel *kernel, uint32_t blocks, const void *arguments);

#endif
