/* Runs the kernel of row_scan.cuh, and compares it with sb_scan. Build it with: nvcc row_scan.cu -lsamebits */
#include <cstring>
#include <vector>

#include "example.h"
#include "row_scan.cuh"

int main() {
  const int64_t shape[] = {64, 50257};
  std::vector<float> values(shape[0] * shape[1]), ours(values.size()), library(values.size());
  for (float &value : values) value = rand() / (float)RAND_MAX - 0.5f;
  size_t bytes = values.size() * sizeof(float);

  sb_context *ctx = nullptr;
  check(sb_open(&ctx, "cuda"));
  sb_tensor in = {on_device(ctx, values.data(), bytes), SB_F32, 2, shape};
  sb_tensor out = {on_device(ctx, nullptr, bytes), SB_F32, 2, shape};

  scan_rows<<<shape[0], row_threads>>>((float *)out.data, (const float *)in.data, shape[1]);
  cudaError_t error = cudaGetLastError();
  if (error == cudaSuccess) error = cudaMemcpy(ours.data(), out.data, bytes, cudaMemcpyDeviceToHost);
  if (error != cudaSuccess) {
    fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return EXIT_FAILURE;
  }

  check(sb_scan(ctx, &in, &in, 1, SB_SUM, 0));
  check(sb_download(ctx, library.data(), in.data, bytes));
  bool is_same = memcmp(ours.data(), library.data(), bytes) == 0;
  puts(is_same ? "the same bits as sb_scan" : "other bits than sb_scan");
  sb_free(ctx, in.data);
  sb_free(ctx, out.data);
  sb_close(ctx);
  return is_same ? EXIT_SUCCESS : EXIT_FAILURE;
}
