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

/* Waits. False too if CUDA fails. Both addresses are aligned to 8 bytes. */
bool cuda_equal(const void *a, const void *b, int64_t bytes);

int cub_version(void); /* 100000 * major + 100 * minor + patch */

gpu_peer tensors_peer, segments_peer, selection_peer, runs_peer, histograms_peer, sorts_peer, segment_sorts_peer,
    maps_peer, blocks_peer;

/* Not a peer: the example of samebits/device.h. Returns NULL, or CUDA's message. */
const char *launch_row_scan(const workload *w, const buffers *b);

/* On the CPU, if there is Highway. */
void vqsort_peer(const workload *w, const buffers *b);

#ifdef __cplusplus
}
#endif
#endif
