/* A datum is one element of IN or OUT on its way between memory and an accumulator: a number, or a user's struct.
   Only structs of 1, 2, 4, 8 or 16 bytes share a pack. */
#ifndef SB_KERNELS_DATUM_H
#define SB_KERNELS_DATUM_H

#include "gpu/kernels/pack.h"

#define IN_SIZE BYTES_OF(IN)
#define OUT_SIZE BYTES_OF(OUT)

#if IS_STRUCT(OUT)
#define DATUM_WORDS WORDS_OF(OUT_SIZE)

typedef struct datum {
  u32 words[DATUM_WORDS];
} datum;

INLINE datum unpack_datum(const u32 *words, int i, int size) {
  datum x;
  EACH (k, DATUM_WORDS) x.words[k] = size < 4 ? (u32)unpack(words, i, size).low : words[i * size / 4 + k];
  return x;
}

/* The words start as zeros. */
INLINE void pack_datum(u32 *words, int i, int size, datum x) {
  EACH (k, DATUM_WORDS) words[i * size / 4 + k] |= x.words[k] << i * size % 4 * 8;
}

#else
#define DATUM_WORDS 4
typedef element datum;
#define unpack_datum unpack
#define pack_datum pack
#endif

INLINE void store_datum_if(bool wanted, char *at, datum x) {
  u32 words[DATUM_WORDS] = {0};
  pack_datum(words, 0, OUT_SIZE, x);
  store_pack_if(wanted, at, words, OUT_SIZE, ALIGNMENT_OF(OUT), HINT_NONE);
}
#define store_datum(...) store_datum_if(true, __VA_ARGS__)

#endif
