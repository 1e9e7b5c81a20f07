#include <cuda_bf16.h>

#include <cub/device/device_radix_sort.cuh>

#include "../peers.h"
#include "sorts.h"

template <typename Key>
static int sort_keys(void *scratch, size_t *bytes, const workload *w, const buffers *b) {
  return cub::DeviceRadixSort::SortKeys(scratch, *bytes, (const Key *)b->in, (Key *)b->out, (int)w->c->length);
}

int sorts_peer(void *scratch, size_t *bytes, const workload *w, const buffers *b) {
  if (w->c->operation == PAIRS) {
    return cub::DeviceRadixSort::SortPairs(scratch, *bytes, (const uint32_t *)b->in, (uint32_t *)b->out,
                                           (const uint32_t *)b->side, (uint32_t *)values_out(w, b), (int)w->c->length);
  }
  switch (w->c->type) {
    case SB_U32: return sort_keys<uint32_t>(scratch, bytes, w, b);
    case SB_U64: return sort_keys<uint64_t>(scratch, bytes, w, b);
    case SB_F32: return sort_keys<float>(scratch, bytes, w, b);
    case SB_BF16: return sort_keys<__nv_bfloat16>(scratch, bytes, w, b);
    default: return cudaErrorNotSupported;
  }
}
