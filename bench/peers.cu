#include <cub/version.cuh>

#include "peers.h"

namespace {

void *scratch;
size_t scratch_bytes;

const char *message_of(int error) {
  if (error == cudaSuccess) return nullptr;
  cudaGetLastError(); /* or CUB would report it again in the next case */
  return cudaGetErrorString((cudaError_t)error);
}

__device__ int found_difference;

__global__ void compare(const char *a, const char *b, int64_t bytes) {
  int64_t first = blockIdx.x * blockDim.x + threadIdx.x, words = bytes / 8;
  bool differs = first < bytes % 8 && a[8 * words + first] != b[8 * words + first];
  for (int64_t i = first; i < words; i += gridDim.x * blockDim.x) {
    differs |= ((const uint64_t *)a)[i] != ((const uint64_t *)b)[i];
  }
  if (differs) found_difference = 1;
}

} // namespace

bool cuda_equal(const void *a, const void *b, int64_t bytes) {
  int differs = 0;
  if (message_of(cudaMemcpyToSymbol(found_difference, &differs, sizeof differs))) return false;
  compare<<<1024, 256>>>((const char *)a, (const char *)b, bytes);
  if (message_of(cudaGetLastError())) return false;
  return !message_of(cudaMemcpyFromSymbol(&differs, found_difference, sizeof differs)) && !differs;
}

const char *cuda_copy(void *to, const void *from, int64_t bytes) {
  return message_of(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice));
}

const char *cuda_prepare_peer(const workload *w, const buffers *b) {
  size_t bytes = 0;
  if (int error = w->family->on_gpu(nullptr, &bytes, w, b)) return message_of(error);
  if (scratch && bytes <= scratch_bytes) return nullptr;
  cudaFree(scratch);
  scratch = nullptr;
  scratch_bytes = bytes + 1; /* with no scratch, a call would only ask for its size */
  return message_of(cudaMalloc(&scratch, scratch_bytes));
}

const char *cuda_peer(const workload *w, const buffers *b) {
  size_t bytes = scratch_bytes;
  return message_of(w->family->on_gpu(scratch, &bytes, w, b));
}

int cub_version(void) { return CUB_VERSION; }
