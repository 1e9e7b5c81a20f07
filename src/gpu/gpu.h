/* The GPU back end. */
#ifndef SB_GPU_GPU_H
#define SB_GPU_GPU_H

#include "core/context.h"

/* Sets up a zeroed context for a device named as in sb_open. */
sb_status gpu_open(sb_context *ctx, const char *name);

/* Gives any open context a rehearsal on each GPU of SAMEBITS_RECORD_FOR. sb_close ends them, after a failure too. */
sb_status gpu_add_rehearsals(sb_context *ctx);

#endif
