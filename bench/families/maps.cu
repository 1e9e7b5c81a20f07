#include <cub/device/device_select.cuh>

#include "../peers.h"

namespace {

struct is_positive {
  __device__ bool operator()(float x) const { return x > 0; }
};

} // namespace

int maps_peer(void *scratch, size_t *bytes, const workload *w, const buffers *b) {
  return cub::DeviceSelect::If(scratch, *bytes, (const float *)b->in, (float *)b->out, b->count, w->c->length,
                               is_positive());
}
