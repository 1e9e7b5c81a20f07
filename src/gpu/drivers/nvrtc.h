/* NVIDIA's run-time compiler, found and loaded on first use. It needs neither a GPU nor a driver. */
#ifndef SB_GPU_DRIVERS_NVRTC_H
#define SB_GPU_DRIVERS_NVRTC_H

#include "gpu/driver.h"

enum { OLDEST_NVRTC = 12, NEWEST_NVRTC = 13 };
enum { OLDEST_FOR_NVRTC_13 = 75 }; /* a compute capability */

/* `newest` is the highest major version that will do. These two are the gpu_driver's functions of the same names. */
sb_status nvrtc_identify(int newest, char *text, size_t size);
sb_status nvrtc_compile(int newest, const char *architecture, const char *source, blob *binary);

/* Its version and its file. */
sb_status nvrtc_describe(char *text, size_t size);

/* The real path of the library's file, in PATH_MAX bytes. Loads it only if the system alone knows where it is. */
sb_status nvrtc_locate(int newest, char *path);

#endif
