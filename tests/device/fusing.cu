/* Products beside sums, of which the compiler may fuse only those under CONTROL. So its code is the same whether or not
   it is allowed to fuse. */

/* Names that the library's kernels use, and that users' programs often do. */
#define THREADS 256
#define ITEMS 2
#define T "a macro"
#define N "a macro"
enum { u32, f32, element, accumulator, combine, identity, shuffle, fused, INLINE, EACH, UNROLL };

#include <samebits/device.h>

template <class Real>
__device__ void mix(Real *x) {
  using block = samebits::block<Real, THREADS, ITEMS>;
  __shared__ typename block::storage shared;
  Real items[ITEMS] = {x[0] * x[1], x[2] * x[3]};
  x[32 + threadIdx.x] = block::scan(items, samebits::sum(), shared);
  x[20] = samebits::warp_reduce<32>(x[4] * x[5], samebits::sum());
  x[21] = samebits::product()(x[6], x[7]) + x[8];
  x[22] = samebits::logsumexp()(x[9] * x[10], x[11] * x[12]);
  x[23] = sb_expf((float)x[13]) + sb_logf((float)x[14]);
#ifdef CONTROL
  x[24] = x[15] * x[16] + x[17];
#endif
}

extern "C" __global__ void kernel(float *narrow, double *wide) {
  mix(narrow);
  mix(wide);
}
