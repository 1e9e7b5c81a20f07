/* Loops, shuffles and vector accesses, for the library's kernels and for samebits/device.h. */
#ifndef SAMEBITS_DETAIL_LANES_H
#define SAMEBITS_DETAIL_LANES_H

#include "samebits/detail/numbers.h"

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define SB_UNROLL_ _Pragma("unroll")
#else
#define SB_UNROLL_
#endif

/* Loops that unroll completely, so that arrays stay in registers. For that, no count may depend on an outer loop.
   SB_EACH_LEVEL_ takes the powers of two from `from` up to, but not including, `to`. */
#define SB_EACH_(i, count) SB_UNROLL_ for (int i = 0; i < (int)(count); i++)
#define SB_EACH_LEVEL_(size, from, to) \
  SB_UNROLL_ for (int size##_log = 0, size = (from); size##_log < SB_LOG_OF_((to) / (from)); size##_log++, size *= 2)
#define SB_LOG_OF_(n) (((n) > 1) + ((n) > 2) + ((n) > 4) + ((n) > 8) + ((n) > 16) + ((n) > 32) + ((n) > 64))

#if defined(__HIP__)
SB_FUNCTION_ unsigned sb_shuffle_(unsigned x, int lane) { return __shfl(x, lane); }
SB_FUNCTION_ unsigned sb_shuffle_xor_(unsigned x, int mask) { return __shfl_xor(x, mask); }
#elif defined(__CUDACC__)
SB_FUNCTION_ unsigned sb_shuffle_(unsigned x, int lane) { return __shfl_sync(~0u, x, lane); }
SB_FUNCTION_ unsigned sb_shuffle_xor_(unsigned x, int mask) { return __shfl_xor_sync(~0u, x, mask); }
#endif

#if defined(__CUDACC__) || defined(__HIP__)
/* One access of 1, 2, 4, 8 or 16 bytes, at an address aligned to that. */
SB_FUNCTION_ void sb_load_plain_(unsigned *words, const char *at, int bytes) {
  if (bytes == 16) {
    uint4 x = *(const uint4 *)at;
    words[0] = x.x, words[1] = x.y, words[2] = x.z, words[3] = x.w;
  } else if (bytes == 8) {
    uint2 x = *(const uint2 *)at;
    words[0] = x.x, words[1] = x.y;
  } else {
    words[0] = bytes == 4   ? *(const unsigned *)at
               : bytes == 2 ? *(const unsigned short *)at
                            : *(const unsigned char *)at;
  }
}

SB_FUNCTION_ void sb_store_plain_(char *at, const unsigned *words, int bytes) {
  if (bytes == 16) *(uint4 *)at = make_uint4(words[0], words[1], words[2], words[3]);
  if (bytes == 8) *(uint2 *)at = make_uint2(words[0], words[1]);
  if (bytes == 4) *(unsigned *)at = words[0];
  if (bytes == 2) *(unsigned short *)at = (unsigned short)words[0];
  if (bytes == 1) *(unsigned char *)at = (unsigned char)words[0];
}
#endif

#endif
