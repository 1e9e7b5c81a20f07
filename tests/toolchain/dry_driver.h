/* A GPU driver that hands each kernel's text to a function, and runs nothing. */
#ifndef SB_TOOLCHAIN_DRY_DRIVER_H
#define SB_TOOLCHAIN_DRY_DRIVER_H

#include "gpu/driver.h"

typedef sb_status compile_function(void *device, const char *source, blob *binary);

/* Once in a process. */
sb_context *open_dry_device(const char *architecture, int lanes, compile_function *compile);

#endif
