/* Comes before kernel.cu, to compile it as C++ for the emulator: in CUDA's words at 32 lanes, and in HIP's at 64. */
#include <math.h>
#include <string.h>

#define EMULATOR_HOST
#include "../emulator/device.h"

static const emulator_services *emulator;

#define KERNEL(type, blocks)                                                                            \
  static void kernel(const type args);                                                                  \
  static void run_thread(const void *given) { kernel(*(const type *)given); }                           \
  extern "C" const emulated_kernel emulated = {run_thread, sizeof(type), 0, THREADS, LANES, &emulator}; \
  static void kernel(const type args)

#define __host__
#define __device__
#define __global__
#define __noinline__
#define __launch_bounds__(threads)
#define __shared__ static /* there is one block */

struct alignas(8) uint2 {
  unsigned x, y;
};
struct alignas(16) uint4 {
  unsigned x, y, z, w;
};
static uint2 make_uint2(unsigned x, unsigned y) { return {x, y}; }
static uint4 make_uint4(unsigned x, unsigned y, unsigned z, unsigned w) { return {x, y, z, w}; }

#define threadIdx (uint4{emulator->thread})
#define blockIdx (uint4{})
#define blockDim (uint4{1024, 1, 1})
#define __syncthreads() emulator->sync_block(0)
#define __ffs __builtin_ffs

#if LANES == 64
#define __HIP__
#define __HIPCC_RTC__
#define __builtin_amdgcn_wavefrontsize() 64
#define __shfl(x, lane) emulator->shuffle(x, lane)
#define __shfl_xor(x, mask) emulator->shuffle(x, emulator->thread ^ (mask))
#else
#define __CUDACC__
#define __shfl_sync(lanes, x, lane) emulator->shuffle(x, lane)
#define __shfl_xor_sync(lanes, x, mask) emulator->shuffle(x, emulator->thread ^ (mask))
#define __fmaf_rn fmaf
#define __float_as_uint(x) __builtin_bit_cast(unsigned, x)
#define __uint_as_float(x) __builtin_bit_cast(float, x)
#define __double_as_longlong(x) __builtin_bit_cast(long long, x)
#define __longlong_as_double(x) __builtin_bit_cast(double, x)
#endif
