/* A copy that writes past the cache, which saves reading each line of the output before it is overwritten. */
#ifndef SB_CPU_KERNELS_STREAM_H
#define SB_CPU_KERNELS_STREAM_H

#include "cpu/kernels/intrinsics.h"

/* The ends are streamed too, as far as they can be: the processor then merges them with the neighbouring run's, where
   an ordinary store would fetch the line. */
INLINE void stream_edge(char *out, const char *in, i64 done, i64 end) {
  while (done < end) {
    uintptr_t address = (uintptr_t)(out + done);
    if (address % 16 == 0 && end - done >= 16) {
      stream_16_bytes(out + done, in + done);
      done += 16;
    } else if (address % 4 == 0 && end - done >= 4) {
      stream_4_bytes(out + done, in + done);
      done += 4;
    } else {
      out[done] = in[done];
      done++;
    }
  }
}

static void stream(char *out, const char *in, i64 bytes) {
  i64 done = lesser(bytes, (i64)(-(uintptr_t)out % VECTOR_BYTES));
  stream_edge(out, in, 0, done);
  for (; done + VECTOR_BYTES <= bytes; done += VECTOR_BYTES) stream_vector(out + done, load(in + done));
  stream_edge(out, in, done, bytes);
}

#endif
