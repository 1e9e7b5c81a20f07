/* Marks drive copies without a branch: each step writes all its lanes, and moves on by the number that were marked. */
#ifndef SB_CPU_KERNELS_COMPACT_H
#define SB_CPU_KERNELS_COMPACT_H

#include "cpu/classifiers.h"
#include "cpu/kernels/mask_intrinsics.h"

static i64 count_marks(const u64 *marks, i64 words) {
  i64 count = 0;
  for (i64 w = 0; w < words; w++) count += __builtin_popcountll(marks[w]);
  return count;
}

static i64 list_marks(u16 *places, const u64 *marks, i64 words) {
  u16 *next = places;
  for (i64 w = 0; w < words; w++) {
    u64 word = marks[w];
    if (!word) continue;
    eight_places first = (eight_places){0} + (u16)(w * WORD_MARKS);
    UNROLLED for (int i = 0; i < WORD_MARKS; i += 8, first += 8) {
      u32 byte = word >> i & 255;
      eight_places found = first + places_in(byte);
      memcpy(next, &found, sizeof found);
      next += ones_in(byte);
    }
  }
  return next - places;
}

#ifdef HAS_COMPRESS
INLINE i64 compact(int size, char *out, const char *in, const u64 *marks, i64 words) {
  const int lanes = compress_lanes(size);
  i64 kept = 0;
  for (i64 w = 0; w < words; w++, in += WORD_MARKS * size) {
    u64 word = marks[w];
    for (int line = 0; line < size; line++) prefetch(in + line * CACHE_LINE + PREFETCH_BYTES);
    UNROLLED for (int i = 0; i < WORD_MARKS; i += lanes) {
      u32 bits = (u32)(word >> i) & ((1u << lanes) - 1);
      compress(size, out + kept * size, in + i * size, bits);
      kept += ones_in(bits);
    }
  }
  return kept;
}

#define DEFINE_COMPACTOR(size)                                                        \
  static i64 compact_##size(char *out, const char *in, const u64 *marks, i64 words) { \
    return compact(size, out, in, marks, words);                                      \
  }
DEFINE_COMPACTOR(1)
DEFINE_COMPACTOR(2)
DEFINE_COMPACTOR(4)
DEFINE_COMPACTOR(8)
#endif

static i64 keep_bins(u32 *bins, i64 count, u32 limit, u32 mask, u32 wanted) {
  i64 kept = 0, i = 0;
#ifdef HAS_COMPRESS
  for (; i + VECTOR_WORDS <= count; i += VECTOR_WORDS) {
    vec x = load((const char *)(bins + i));
    u32 bits = mask_bits((vec)(x < limit) & (vec)((x & mask) == wanted));
    compress(sizeof *bins, (char *)(bins + kept), (const char *)(bins + i), bits);
    kept += ones_in(bits);
  }
#endif
  for (; i < count; i++) {
    u32 bin = bins[i];
    bins[kept] = bin;
    kept += (bin < limit) & ((bin & mask) == wanted);
  }
  return kept;
}

#endif
