/* The CPU back end. */
#ifndef SB_CPU_CPU_H
#define SB_CPU_CPU_H

#include "core/context.h"

/* Sets `backend` and `device` of a zeroed context. */
sb_status cpu_open(sb_context *ctx);

/* out[i] = op(left[i], right[i]), tidied, for accumulators in the host's memory at any address; `out` may be either.
   `ctx` may be a GPU's, and a user's operator must have a loop. */
sb_status cpu_join(const sb_context *ctx, int op, sb_dtype type, char *out, const char *left, const char *right,
                   int64_t count);

/* For tests: inputs of a few kilobytes then take the paths of large ones, with many tiles, threads and streaming. */
void cpu_use_small_thresholds(sb_context *ctx);

#endif
