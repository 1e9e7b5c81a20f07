/* A run of elements, turned end for end. */
#ifndef SB_CPU_KERNELS_REVERSE_H
#define SB_CPU_KERNELS_REVERSE_H

#include "cpu/kernels/vector.h"

#define MIRRORED_WORD(i, words) ((i) ^ (VECTOR_WORDS - (words)))

INLINE vec mirrored(int size, vec x) {
  if (size == 8) return SHUFFLE(x, x, MIRRORED_WORD, 2);
  x = SHUFFLE(x, x, MIRRORED_WORD, 1);
  if (size <= 2) x = x << 16 | x >> 16;
  return size == 1 ? (vec)((VECTOR_OF(u16))x << 8 | (VECTOR_OF(u16))x >> 8) : x;
}

INLINE void reverse_sized(int size, char *out, const char *in, i64 bytes) {
  const char *first = in + size - VECTOR_BYTES;
  const i64 last = bytes - VECTOR_BYTES;
  for (i64 at = 0; at < last; at += VECTOR_BYTES) store(out + at, mirrored(size, load(first - at)));
  store(out + last, mirrored(size, load(first - last)));
}

static void reverse(char *out, const char *in, i64 bytes, i64 size) {
  switch (size) {
    case 1: reverse_sized(1, out, in, bytes); break;
    case 2: reverse_sized(2, out, in, bytes); break;
    case 4: reverse_sized(4, out, in, bytes); break;
    default: reverse_sized(8, out, in, bytes); break;
  }
}

#endif
