#include <cub/device/device_select.cuh>

#include "../peers.h"

int selection_peer(void *scratch, size_t *bytes, const workload *w, const buffers *b) {
  return cub::DeviceSelect::Flagged(scratch, *bytes, (const float *)b->in, (const bool *)b->side, (float *)b->out,
                                    b->count, w->c->length);
}
