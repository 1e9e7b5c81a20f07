#include <cuda_bf16.h>

#include <cstdio>
#include <cstdlib>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "peers.h"

namespace {

constexpr size_t scratch_bytes = 64 << 20;

void must(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "bench: a peer failed: %s\n", cudaGetErrorString(error));
  exit(EXIT_FAILURE);
}

void *scratch() {
  static void *memory;
  if (!memory) must(cudaMalloc(&memory, scratch_bytes));
  return memory;
}

template <typename T>
cudaError_t scan(const bench_case *c, const buffers *b) {
  size_t bytes = scratch_bytes;
  return cub::DeviceScan::InclusiveSum(scratch(), bytes, (const T *)b->in, (T *)b->out, (int)c->length);
}

cudaError_t run(const bench_case *c, const buffers *b) {
  size_t bytes = scratch_bytes;
  if (c->operation == FILL) return cudaMemsetAsync(b->out, 0x5a, c->length * sizeof(float));
  if (c->operation == SUM) {
    return cub::DeviceReduce::Sum(scratch(), bytes, (const float *)b->in, (float *)b->out, (int)c->length);
  }
  switch (c->type) {
    case SB_I32: return scan<int>(c, b);
    case SB_F64: return scan<double>(c, b);
    case SB_BF16: return scan<__nv_bfloat16>(c, b); /* it adds in bf16, where we add in f32 */
    default: return scan<float>(c, b);
  }
}

} // namespace

void cuda_copy(void *to, const void *from, int64_t bytes) {
  must(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice));
}

void cuda_peer(const bench_case *c, const buffers *b) { must(run(c, b)); }

int cub_version(void) { return CUB_VERSION; }
