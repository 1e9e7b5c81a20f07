/* A stand-in for libcuda and NVRTC, backed by emu32, which poses as a small GPU of compute capability 9.0. */
#ifndef SB_FAULTS_CUDA_STAND_IN_H
#define SB_FAULTS_CUDA_STAND_IN_H

#include "gpu/drivers/cuda_api.h"
#include "gpu/drivers/nvrtc_api.h"
#include "samebits.h"

void *find_in_stand_in(const char *symbol);

/* Gives a context on it the emulator's small tiles, whose kernels other tests have compiled. */
void tune_for_stand_in(sb_context *ctx);

#endif
