/* Every routine of samebits/device.h in one kernel, which has one block. LANES is the size of a warp. */
#include <samebits/device.h>

#include "../../examples/row_scan.cuh"
#include "cases.h"

/* The run-time compilers may have no path to the vendors' headers, so there the types are stand-ins. */
#if defined(__NVCC__) && !defined(__CUDACC_RTC__)
#include <cuda_bf16.h>
#include <cuda_fp16.h>
using bfloat = __nv_bfloat16;
#else
#ifndef __HIP_DEVICE_COMPILE__ /* hiprtc has it built in */
struct __half {
  unsigned short bits;
};
#endif
struct __hip_bfloat16 {
  unsigned short bits;
};
using bfloat = __hip_bfloat16;
#endif

/* Those of support/operators.c. */
struct plus {
  __device__ float identity() const { return 0; }
  __device__ float operator()(float left, float right) const { return left + right; }
};

struct blend {
  __device__ double identity() const { return 0.25; }
  __device__ double operator()(double left, double right) const {
    return samebits::product()(left, 0.9) - samebits::product()(right, 1.1);
  }
};

struct color {
  unsigned char r, g, b;
};

struct mix_colors {
  __device__ color identity() const { return {1, 2, 3}; }
  __device__ color operator()(color left, color right) const {
    return {(unsigned char)(left.g * 3 + right.r), (unsigned char)(left.b ^ right.g),
            (unsigned char)(left.r - right.b * 5 + 1)};
  }
};

template <class Op>
struct recipe {
  using op = Op;
  template <class T>
  static __device__ T prepare(T x) {
    return x;
  }
};

struct sum_of_squares;
template <>
struct recipe<sum_of_squares> {
  using op = samebits::sum;
  static __device__ float prepare(float x) { return x * x; }
};

template <class T, class Recipe, int Items>
struct routines {
  using block = samebits::block<T, THREADS, Items>;
  T *out, *totals;
  const T *in;
  long long count;
  int goal;
  typename Recipe::op op;

  __device__ void in_thread() {
    T items[THREAD_ITEMS];
    for (int i = 0; i < THREAD_ITEMS; i++) items[i] = Recipe::prepare(in[threadIdx.x * THREAD_ITEMS + i]);
    totals[threadIdx.x] = goal == REDUCES ? samebits::thread_reduce(items, op)
                          : goal == SCANS ? samebits::thread_scan(items, op)
                                          : samebits::thread_exclusive_scan(items, op);
    for (int i = 0; i < THREAD_ITEMS && goal != REDUCES; i++) out[threadIdx.x * THREAD_ITEMS + i] = items[i];
  }

  template <int Lanes>
  __device__ void in_lanes() {
    T item = Recipe::prepare(in[threadIdx.x]);
    if (goal == REDUCES) totals[threadIdx.x] = samebits::warp_reduce<Lanes>(item, op, (int)count);
    if (goal == SCANS) out[threadIdx.x] = samebits::warp_scan<Lanes>(item, op);
    if (goal == SCANS_EXCLUSIVELY) out[threadIdx.x] = samebits::warp_exclusive_scan<Lanes>(item, op);
  }

  __device__ void in_block() {
    __shared__ typename block::storage shared;
    for (long long start = 0; start < count; start += block::size) {
      T items[Items];
      block::load(items, in + start, count - start);
      for (T &item : items) item = Recipe::prepare(item);
      totals[threadIdx.x] = goal == REDUCES ? block::reduce(items, op, shared, count - start, start)
                            : goal == SCANS ? block::scan(items, op, shared, count - start, start)
                                            : block::exclusive_scan(items, op, shared, count - start, start);
      if (goal != REDUCES) block::store(out + start, items, count - start);
    }
  }

  __device__ void from_stripes() {
    T items[Items];
    block::load_striped(items, in, count);
    block::store(out, items);
  }

  __device__ void to_stripes() {
    T items[Items];
    block::load(items, in);
    block::store_striped(out, items, count);
  }
};

template <class T, class Op, int Items>
__device__ __noinline__ void run(arguments a) {
  routines<T, recipe<Op>, Items> r = {(T *)a.out, (T *)a.totals, (const T *)a.in, a.count, a.goal, {}};
  if (a.where == IN_THREAD) r.in_thread();
  if (a.where == IN_FEW_LANES) r.template in_lanes<FEW_LANES>();
  if (a.where == IN_WARP) r.template in_lanes<LANES>();
  if (a.where == IN_BLOCK) r.in_block();
  if (a.where == FROM_STRIPES) r.from_stripes();
  if (a.where == TO_STRIPES) r.to_stripes();
}

#ifndef EVERY /* quick tests make code for only some of the cases */
#define EVERY 1
#endif

#ifndef KERNEL
#define KERNEL(type, blocks) extern "C" __global__ void __launch_bounds__(THREADS) kernel(const type args)
#endif

KERNEL(arguments, 1) {
  if (args.where == IN_EXAMPLE) return scan_row((float *)args.out, (const float *)args.in, args.count);
#define RUN_CASE(name, type, op, items, ...) \
  if (name##_case % EVERY == 0 && args.which == name##_case) run<type, op, items>(args);
  DEVICE_CASES(RUN_CASE)
}
