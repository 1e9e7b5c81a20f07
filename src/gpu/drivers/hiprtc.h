/* AMD's run-time compiler, found and loaded on first use. It needs neither a GPU nor a driver. */
#ifndef SB_GPU_DRIVERS_HIPRTC_H
#define SB_GPU_DRIVERS_HIPRTC_H

#include "gpu/driver.h"

/* These two are the gpu_driver's functions of the same names. `architecture` is "gfx942", whose code runs in any mode
   of that chip, or has features as in "gfx942:sramecc+:xnack-". */
sb_status hiprtc_identify(char *text, size_t size);
sb_status hiprtc_compile(const char *architecture, const char *source, blob *binary);

/* Its file, whose name holds ROCm's version. */
sb_status hiprtc_describe(char *text, size_t size);

#endif
