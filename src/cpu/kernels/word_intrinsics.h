/* Vectors of signed words of 4 or 8 bytes, which is what the CPU sorts.

   least, most    lane by lane
   above_bits     one bit for each lane where a > b
   split          writes the lanes whose bits are clear from `left` up, in order, and the others below `right`. It may
                  write junk to a vector at both places, so they are exactly one vector apart, or at least two */
#ifndef SB_CPU_KERNELS_WORD_INTRINSICS_H
#define SB_CPU_KERNELS_WORD_INTRINSICS_H

#include "cpu/kernels/mask_intrinsics.h"
#include "cpu/sorters.h"

typedef VECTOR_OF(i32) narrow_words;
typedef VECTOR_OF(i64) wide_words;

INLINE i64 lanes_of(int size) { return VECTOR_BYTES / size; }
INLINE i64 word_in(int size, vec x, int lane) { return size == 4 ? ((narrow_words)x)[lane] : ((wide_words)x)[lane]; }
INLINE vec all_lanes(int size, u64 word) {
  return size == 4 ? (vec){0} + (u32)word : (vec)((VECTOR_OF(u64)){0} + word);
}

INLINE vec is_above(int size, vec a, vec b) {
  return size == 4 ? (vec)((narrow_words)a > (narrow_words)b) : (vec)((wide_words)a > (wide_words)b);
}

INLINE vec is_same(int size, vec a, vec b) { return size == 4 ? (vec)(a == b) : (vec)((wide_words)a == (wide_words)b); }

/* Lists of lanes, `width` bits each: those whose bits are clear, in order, and then the others. */
#define MOVE_TO_END(e, i, width)                                                            \
  (((e) & ((1u << (width) * (i)) - 1)) | (e) >> (width) * (i) >> (width) << (width) * (i) | \
   LANE_##width(i) << (32 - (width)))
#define LANE_4(i) (0u + (i))
#define LANE_8(i) (0x10u + 0x22u * (i))
#define MOVE_LANE(e, i) MOVE_TO_END(e, i, 4)
#define MOVE_PAIR(e, i) MOVE_TO_END(e, i, 8)

#if VECTOR_BYTES == 64 && defined(__AVX512F__)
static const u32 SPLIT_LANES[256] = {BY_BITS_7(MOVE_LANE, 0x76543210u)};

INLINE vec least(int size, vec a, vec b) {
  return (vec)(size == 4 ? _mm512_min_epi32((__m512i)a, (__m512i)b) : _mm512_min_epi64((__m512i)a, (__m512i)b));
}

INLINE vec most(int size, vec a, vec b) {
  return (vec)(size == 4 ? _mm512_max_epi32((__m512i)a, (__m512i)b) : _mm512_max_epi64((__m512i)a, (__m512i)b));
}

INLINE u32 above_bits(int size, vec a, vec b) {
  return size == 4 ? _mm512_cmpgt_epi32_mask((__m512i)a, (__m512i)b) : _mm512_cmpgt_epi64_mask((__m512i)a, (__m512i)b);
}

INLINE void split(int size, char *left, char *right, vec x, u32 bits) {
  __m512i y = (__m512i)x;
  if (size == 4) {
    int bytes = 4 * (int)ones_in(bits);
    store(left, (vec)_mm512_mask_compress_epi32(y, (__mmask16)~bits, y));
    store_part(right - bytes, (vec)_mm512_mask_compress_epi32(y, (__mmask16)bits, y), bytes);
    return;
  }
  wide_words sources = (wide_words)all_lanes(4, SPLIT_LANES[bits]) >> (wide_words){0, 4, 8, 12, 16, 20, 24, 28};
  x = (vec)_mm512_permutexvar_epi64((__m512i)sources, y);
  store(left, x);
  store(right - VECTOR_BYTES, x);
}

#elif VECTOR_BYTES == 32 && defined(__AVX2__)
static const u32 SPLIT_LANES[256] = {BY_BITS_7(MOVE_LANE, 0x76543210u)};
static const u32 SPLIT_PAIRS[16] = {BY_BITS_3(MOVE_PAIR, 0x76543210u)};

INLINE vec least(int size, vec a, vec b) {
  return size == 4 ? (vec)_mm256_min_epi32((__m256i)a, (__m256i)b) : a ^ ((a ^ b) & is_above(8, a, b));
}

INLINE vec most(int size, vec a, vec b) {
  return size == 4 ? (vec)_mm256_max_epi32((__m256i)a, (__m256i)b) : b ^ ((a ^ b) & is_above(8, a, b));
}

INLINE u32 above_bits(int size, vec a, vec b) { return (u32)lane_bits(size, is_above(size, a, b)); }

INLINE void split(int size, char *left, char *right, vec x, u32 bits) {
  x = permute(x, all_lanes(4, size == 4 ? SPLIT_LANES[bits] : SPLIT_PAIRS[bits]) >> (vec){0, 4, 8, 12, 16, 20, 24, 28});
  store(left, x);
  store(right - VECTOR_BYTES, x);
}

#else
INLINE vec least(int size, vec a, vec b) { return choose(is_above(size, a, b), b, a); }
INLINE vec most(int size, vec a, vec b) { return choose(is_above(size, a, b), a, b); }
INLINE u32 above_bits(int size, vec a, vec b) { return (u32)lane_bits(size, is_above(size, a, b)); }

INLINE void split(int size, char *left, char *right, vec x, u32 bits) {
  i64 moved = 0;
  UNROLLED for (int i = 0, lanes = (int)lanes_of(size); i < lanes; i++) {
    set_word(size, left, i - moved, word_in(size, x, i));
    set_word(size, right, -1 - moved, word_in(size, x, i));
    moved += bits >> i & 1;
  }
}
#endif

/* The first `bytes` at `from`, which may be none, and then `padding`. */
INLINE vec load_padded(const char *from, int bytes, vec padding) {
  return choose(words_before(bytes / 4, 0), load_part(from, bytes), padding);
}

#define SWAPPED_WORD(i, pattern) (((i) ^ (pattern)) % VECTOR_WORDS)

/* Here and below, distances count 32 bits, whatever the size of a lane. */
INLINE vec swap_at(int distance, vec x) {
  if (distance == 1) return SHUFFLE(x, x, SWAPPED_WORD, 1);
  if (distance == 2) return SHUFFLE(x, x, SWAPPED_WORD, 2);
  return distance == 4 ? SHUFFLE(x, x, SWAPPED_WORD, 4) : SHUFFLE(x, x, SWAPPED_WORD, 8);
}

/* Reverses the lanes of each block of twice `distance`. */
INLINE vec mirror_at(int size, int distance, vec x) {
  if (4 * distance == size) return swap_at(distance, x);
  if (distance == 2) return SHUFFLE(x, x, SWAPPED_WORD, 3);
  if (distance == 4) return size == 4 ? SHUFFLE(x, x, SWAPPED_WORD, 7) : SHUFFLE(x, x, SWAPPED_WORD, 6);
  return size == 4 ? SHUFFLE(x, x, SWAPPED_WORD, 15) : SHUFFLE(x, x, SWAPPED_WORD, 14);
}

/* The lower half of each such block from one vector, and the upper half from the other. */
INLINE vec halves_at(int distance, vec lower, vec upper) {
  if (distance == 1) return BLEND(lower, upper, 0xaaaa);
  if (distance == 2) return BLEND(lower, upper, 0xcccc);
  return distance == 4 ? BLEND(lower, upper, 0xf0f0) : BLEND(lower, upper, 0xff00);
}

INLINE bool has_distance(int size, int distance) { return 4 * distance >= size && distance < VECTOR_WORDS; }

#endif
