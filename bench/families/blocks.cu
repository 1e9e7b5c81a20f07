#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

#include "../../examples/row_scan.cuh"
#include "../peers.h"

namespace {

struct running_total {
  float total = 0;
  __device__ float operator()(float tile) {
    float before = total;
    total += tile;
    return before;
  }
};

/* scan_rows, with the same tile and vector accesses, and the quicker of CUB's scans. */
__global__ void __launch_bounds__(row_threads) scan_rows_with_cub(float *out, float *in, long long length) {
  using load = cub::BlockLoad<float, row_threads, row_items, cub::BLOCK_LOAD_VECTORIZE>;
  using scan = cub::BlockScan<float, row_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  using store = cub::BlockStore<float, row_threads, row_items, cub::BLOCK_STORE_VECTORIZE>;
  constexpr int size = row_threads * row_items;
  __shared__ scan::TempStorage shared;
  running_total before;
  in += blockIdx.x * length;
  out += blockIdx.x * length;
  for (long long start = 0; start < length; start += size) {
    float items[row_items];
    bool is_full = length - start >= size;
    if (is_full) load().Load(in + start, items);
    if (!is_full) load().Load(in + start, items, (int)(length - start), 0.0f);
    scan(shared).InclusiveSum(items, items, before);
    if (is_full) store().Store(out + start, items);
    if (!is_full) store().Store(out + start, items, (int)(length - start));
    __syncthreads();
  }
}

} // namespace

const char *launch_row_scan(const workload *w, const buffers *b) {
  scan_rows<<<w->c->outer, row_threads>>>((float *)b->out, (const float *)b->in, w->c->length);
  cudaError_t error = cudaGetLastError();
  return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

int blocks_peer(void *scratch, size_t *, const workload *w, const buffers *b) {
  if (scratch) scan_rows_with_cub<<<w->c->outer, row_threads>>>((float *)b->out, (float *)b->in, w->c->length);
  return cudaGetLastError();
}
