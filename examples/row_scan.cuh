/* A running sum along each row of a dense matrix, with the bits of sb_scan. A block takes a row, tile by tile. */
#ifndef ROW_SCAN_CUH
#define ROW_SCAN_CUH

#include <samebits/device.h>

constexpr int row_threads = 256, row_items = 4;

template <class T>
__device__ void scan_row(T *out, const T *in, long long length) {
  using block = samebits::block<T, row_threads, row_items>;
  __shared__ typename block::storage shared;
  for (long long start = 0; start < length; start += block::size) {
    T items[row_items];
    block::load(items, in + start, length - start);
    block::scan(items, samebits::sum(), shared, length - start, start);
    block::store(out + start, items, length - start);
  }
}

template <class T>
__global__ void __launch_bounds__(row_threads) scan_rows(T *out, const T *in, long long length) {
  scan_row(out + blockIdx.x * length, in + blockIdx.x * length, length);
}

#endif
