#include <cub/device/device_segmented_reduce.cuh>

#include "../peers.h"

int segments_peer(void *scratch, size_t *bytes, const workload *w, const buffers *b) {
  const int *offsets = (const int *)b->side;
  return cub::DeviceSegmentedReduce::Sum(scratch, *bytes, (const float *)b->in, (float *)b->out, (int)w->parts, offsets,
                                         offsets + 1);
}
