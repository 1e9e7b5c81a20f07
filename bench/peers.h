/* What we are measured against on NVIDIA GPUs. Each queues its work on the default stream. */
#ifndef SB_BENCH_PEERS_H
#define SB_BENCH_PEERS_H

#ifdef __cplusplus
extern "C" {
#endif

#include "cases.h"

/* These three return NULL, or CUDA's message. */
const char *cuda_copy(void *to, const void *from, int64_t bytes);
const char *cuda_prepare_peer(const workload *w, const buffers *b); /* allocates its scratch */
const char *cuda_peer(const workload *w, const buffers *b);

int cub_version(void); /* 100000 * major + 100 * minor + patch */

gpu_peer tensors_peer, segments_peer, selection_peer, runs_peer, histograms_peer;

#ifdef __cplusplus
}
#endif
#endif
