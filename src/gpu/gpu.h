/* The GPU back end. */
#ifndef SB_GPU_GPU_H
#define SB_GPU_GPU_H

#include "core/context.h"

/* Sets up a zeroed context for a device named as in sb_open. */
sb_status gpu_open(sb_context *ctx, const char *name);

#endif
