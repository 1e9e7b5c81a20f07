/* The CPU back end. */
#ifndef SB_CPU_CPU_H
#define SB_CPU_CPU_H

#include "core/context.h"

/* Sets `backend` and `device` of a zeroed context. */
sb_status cpu_open(sb_context *ctx);

/* For tests: inputs of a few kilobytes then take the paths of large ones, with many tiles, threads and streaming. */
void cpu_use_small_thresholds(sb_context *ctx);

#endif
