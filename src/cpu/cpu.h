/* The CPU back end. */
#ifndef SB_CPU_CPU_H
#define SB_CPU_CPU_H

#include "core/context.h"

/* Sets `backend` and `device` of a zeroed context. */
sb_status cpu_open(sb_context *ctx);

#endif
