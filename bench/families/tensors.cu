#include <cuda_bf16.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "../peers.h"
#include "tensors.h"

template <typename T>
static cudaError_t scan(void *scratch, size_t *bytes, const bench_case *c, const buffers *b) {
  return cub::DeviceScan::InclusiveSum(scratch, *bytes, (const T *)b->in, (T *)b->out, (int)c->length);
}

int tensors_peer(void *scratch, size_t *bytes, const workload *w, const buffers *b) {
  const bench_case *c = w->c;
  if (c->operation == FILL) return scratch ? cudaMemsetAsync(b->out, 0x5a, c->length * sizeof(float)) : cudaSuccess;
  if (c->operation == SUM) {
    return cub::DeviceReduce::Sum(scratch, *bytes, (const float *)b->in, (float *)b->out, (int)c->length);
  }
  switch (c->type) {
    case SB_I32: return scan<int>(scratch, bytes, c, b);
    case SB_F64: return scan<double>(scratch, bytes, c, b);
    case SB_BF16: return scan<__nv_bfloat16>(scratch, bytes, c, b); /* it adds in bf16, where we add in f32 */
    default: return scan<float>(scratch, bytes, c, b);
  }
}
