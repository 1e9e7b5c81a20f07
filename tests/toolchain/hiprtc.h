/* AMD's run-time compiler, from $ROCM_PATH/lib, /opt/rocm/lib or the loader's own path. */
#ifndef SB_TOOLCHAIN_HIPRTC_H
#define SB_TOOLCHAIN_HIPRTC_H

#include "gpu/driver.h"

sb_status hiprtc_load(void);
sb_status hiprtc_compile(const char *architecture, const char *source, blob *binary);

#endif
