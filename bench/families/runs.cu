#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cuda/std/functional>

#include "../peers.h"
#include "runs.h"

int runs_peer(void *scratch, size_t *bytes, const workload *w, const buffers *b) {
  const int *keys = (const int *)b->in;
  int length = (int)w->c->length;
  if (w->c->operation == ENCODE) {
    return cub::DeviceRunLengthEncode::Encode(scratch, *bytes, keys, (int *)b->out, (int *)second_output(w, b),
                                              b->count, length);
  }
  return cub::DeviceReduce::ReduceByKey(scratch, *bytes, keys, (int *)b->out, (const float *)b->side,
                                        (float *)second_output(w, b), b->count, cuda::std::plus<>{}, length);
}
