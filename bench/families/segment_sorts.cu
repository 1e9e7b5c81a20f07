/* The faster of CUB's two segmented sorts. A case's first call finds out which that is. */
#include <chrono>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "../peers.h"

namespace {

int by_size(void *scratch, size_t *bytes, const workload *w, const buffers *b) {
  const int *offsets = (const int *)b->side;
  return cub::DeviceSegmentedSort::StableSortKeys(scratch, *bytes, (const float *)b->in, (float *)b->out,
                                                  (int)w->c->length, (int)w->parts, offsets, offsets + 1);
}

int by_radix(void *scratch, size_t *bytes, const workload *w, const buffers *b) {
  const int *offsets = (const int *)b->side;
  return cub::DeviceSegmentedRadixSort::SortKeys(scratch, *bytes, (const float *)b->in, (float *)b->out,
                                                 (int)w->c->length, (int)w->parts, offsets, offsets + 1);
}

/* A short call is made twice, since the first may have loaded kernels. */
int try_kind(gpu_peer *kind, void *scratch, size_t bytes, const workload *w, const buffers *b, double *seconds) {
  constexpr double short_seconds = 0.1;
  if (int error = cudaDeviceSynchronize()) return error;
  *seconds = 0;
  for (int call = 0; call < 2 && *seconds < short_seconds; call++) {
    auto start = std::chrono::steady_clock::now();
    if (int error = kind(scratch, &bytes, w, b)) return error;
    if (int error = cudaDeviceSynchronize()) return error;
    *seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  return cudaSuccess;
}

} // namespace

int segment_sorts_peer(void *scratch, size_t *bytes, const workload *w, const buffers *b) {
  static gpu_peer *faster;
  if (!scratch) {
    size_t radix_bytes = 0;
    faster = nullptr;
    if (int error = by_size(nullptr, bytes, w, b)) return error;
    if (int error = by_radix(nullptr, &radix_bytes, w, b)) return error;
    if (radix_bytes > *bytes) *bytes = radix_bytes;
    return cudaSuccess;
  }
  if (faster) return faster(scratch, bytes, w, b);
  double size_seconds = 0, radix_seconds = 0;
  if (int error = try_kind(by_size, scratch, *bytes, w, b, &size_seconds)) return error;
  if (int error = try_kind(by_radix, scratch, *bytes, w, b, &radix_seconds)) return error;
  faster = size_seconds <= radix_seconds ? by_size : by_radix;
  return cudaSuccess;
}
