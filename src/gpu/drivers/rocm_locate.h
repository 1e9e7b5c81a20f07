/* Where ROCm's libraries are. */
#ifndef SB_GPU_DRIVERS_ROCM_LOCATE_H
#define SB_GPU_DRIVERS_ROCM_LOCATE_H

#include <stdbool.h>

#define HIP_RUNTIME "libamdhip64"
#define HIP_COMPILER "libhiprtc"

/* The real path of one of those two, in PATH_MAX bytes. Loads it only if the system alone knows where it is. */
bool rocm_locate(const char *library, char *path);

#endif
