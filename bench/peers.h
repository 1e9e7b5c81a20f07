/* What we are measured against on NVIDIA GPUs. Each queues its work on the default stream, and ends the program if
   CUDA fails. */
#ifndef SB_BENCH_PEERS_H
#define SB_BENCH_PEERS_H

#ifdef __cplusplus
extern "C" {
#endif

#include "cases.h"

void cuda_copy(void *to, const void *from, int64_t bytes);

/* CUB's scan or reduce with scratch allocated beforehand, or a memset. */
void cuda_peer(const bench_case *c, const buffers *b);

int cub_version(void); /* 100000 * major + 100 * minor + patch */

#ifdef __cplusplus
}
#endif
#endif
