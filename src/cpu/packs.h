/* Vectors of 16 bytes. Every target has them, so code that uses no others is compiled once. */
#ifndef SB_CPU_PACKS_H
#define SB_CPU_PACKS_H

#include <string.h>

#include "core/integers.h"
#include "cpu/tuning.h"

enum { PACK_BYTES = 16 };
#define PACK_OF(type) type __attribute__((vector_size(PACK_BYTES)))
typedef PACK_OF(u32) pack;

#ifdef __clang__
#define PICK(type, a, b, ...) ((pack)__builtin_shufflevector((PACK_OF(type))(a), (PACK_OF(type))(b), __VA_ARGS__))
#else
#define PICK(type, a, b, ...) \
  ((pack)__builtin_shuffle((PACK_OF(type))(a), (PACK_OF(type))(b), (PACK_OF(type)){__VA_ARGS__}))
#endif

INLINE pack load_pack(const char *from) {
  pack x;
  memcpy(&x, from, sizeof x);
  return x;
}

INLINE void store_pack(char *to, pack x) { memcpy(to, &x, sizeof x); }

/* The elements of the low or the high halves of a and b, by turns. */
INLINE pack interleaved(int size, bool high, pack a, pack b) {
  switch (size) {
    case 1:
      return high ? PICK(u8, a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31)
                  : PICK(u8, a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    case 2: return high ? PICK(u16, a, b, 4, 12, 5, 13, 6, 14, 7, 15) : PICK(u16, a, b, 0, 8, 1, 9, 2, 10, 3, 11);
    case 4: return high ? PICK(u32, a, b, 2, 6, 3, 7) : PICK(u32, a, b, 0, 4, 1, 5);
    default: return high ? PICK(u64, a, b, 1, 3) : PICK(u64, a, b, 0, 2);
  }
}

/* Transposes a square of packs: interleaving its two halves, as often as its side has bits, does that. */
INLINE void transpose_packs(int size, pack *x) {
  const int edge = PACK_BYTES / size, rounds = lowest_bit(edge);
  pack mixed[PACK_BYTES];
  UNROLLED for (int round = 0; round < rounds; round++) {
    UNROLLED for (int i = 0; i < edge; i++) mixed[i] = interleaved(size, i % 2, x[i / 2], x[i / 2 + edge / 2]);
    UNROLLED for (int i = 0; i < edge; i++) x[i] = mixed[i];
  }
}

#endif
