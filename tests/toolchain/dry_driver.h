/* A described GPU whose dry runs hand each kernel's text to a function. */
#ifndef SB_TOOLCHAIN_DRY_DRIVER_H
#define SB_TOOLCHAIN_DRY_DRIVER_H

#include "gpu/driver.h"

typedef sb_status compile_function(void *device, const char *source, blob *binary);

/* Once in a process. `compile` may be NULL. */
sb_context *open_dry_device(const char *architecture, int lanes, compile_function *compile);

#endif
