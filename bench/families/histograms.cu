#include <cub/device/device_histogram.cuh>

#include "../peers.h"
#include "histograms.h"

int histograms_peer(void *scratch, size_t *bytes, const workload *w, const buffers *b) {
  int bins = (int)w->c->parameter, length = (int)w->c->length;
  if (w->c->type == SB_U8) {
    return cub::DeviceHistogram::HistogramEven(scratch, *bytes, (const unsigned char *)b->in, (int *)b->out, bins + 1,
                                               0, bins, length);
  }
  return cub::DeviceHistogram::HistogramEven(scratch, *bytes, (const float *)b->in, (int *)b->out, bins + 1,
                                             (float)-FLOAT_REACH, (float)FLOAT_REACH, length);
}
