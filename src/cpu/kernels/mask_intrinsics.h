/* Between vectors and bit masks, for lanes of 1, 2, 4 or 8 bytes: what the vector extensions cannot say.

   lane_bits        one bit for each lane of a mask
   compress         (with HAS_COMPRESS) moves those of compress_lanes() elements whose bits are set to the front of
                    `out`, and junk to the places of the others
   widen_floats     half a vector of f32 as f64 */
#ifndef SB_CPU_KERNELS_MASK_INTRINSICS_H
#define SB_CPU_KERNELS_MASK_INTRINSICS_H

#include "cpu/kernels/intrinsics.h"

/* f(f(...f(e, i)..., j), k) over the set bits i > j > k of each number below 256. */
#define BY_BITS_0(f, e) e, f(e, 0)
#define BY_BITS_1(f, e) BY_BITS_0(f, e), BY_BITS_0(f, f(e, 1))
#define BY_BITS_2(f, e) BY_BITS_1(f, e), BY_BITS_1(f, f(e, 2))
#define BY_BITS_3(f, e) BY_BITS_2(f, e), BY_BITS_2(f, f(e, 3))
#define BY_BITS_4(f, e) BY_BITS_3(f, e), BY_BITS_3(f, f(e, 4))
#define BY_BITS_5(f, e) BY_BITS_4(f, e), BY_BITS_4(f, f(e, 5))
#define BY_BITS_6(f, e) BY_BITS_5(f, e), BY_BITS_5(f, f(e, 6))
#define BY_BITS_7(f, e) BY_BITS_6(f, e), BY_BITS_6(f, f(e, 7))
#define PREPEND_PLACE(e, i) ((e) << 8 | (i))
#define COUNT_PLACE(e, i) ((e) + 1)

/* The positions of a byte's set bits, one in each byte from the lowest up, and their number. */
static const u64 PLACES_IN_BYTE[256] = {BY_BITS_7(PREPEND_PLACE, 0ull)};
static const u8 ONES_IN_BYTE[256] = {BY_BITS_7(COUNT_PLACE, 0)};

typedef u16 eight_places __attribute__((vector_size(16)));

#if defined(__x86_64__)
#include <emmintrin.h>

INLINE eight_places places_in(u32 byte) {
  return (eight_places)_mm_unpacklo_epi8(_mm_loadl_epi64((const void *)&PLACES_IN_BYTE[byte]), _mm_setzero_si128());
}
#else
INLINE eight_places places_in(u32 byte) {
  typedef u8 eight_bytes __attribute__((vector_size(8)));
  return __builtin_convertvector((eight_bytes)PLACES_IN_BYTE[byte], eight_places);
}
#endif

#if defined(__AVX2__)
#include <immintrin.h>

INLINE void compress_small(int size, char *out, const char *in, u32 bits) {
  if (size == 1) {
    __m128i sources = _mm_loadl_epi64((const void *)&PLACES_IN_BYTE[bits]);
    _mm_storel_epi64((void *)out, _mm_shuffle_epi8(_mm_loadl_epi64((const void *)in), sources));
  } else {
    __m128i sources = (__m128i)(places_in(bits) * 0x0202 + 0x0100);
    _mm_storeu_si128((void *)out, _mm_shuffle_epi8(_mm_loadu_si128((const void *)in), sources));
  }
}
#endif

#if VECTOR_BYTES == 64 && defined(__AVX512F__)
#define HAS_COMPRESS

INLINE u64 lane_bits(int size, vec mask) {
  if (size == 1) return _mm512_movepi8_mask((__m512i)mask);
  if (size == 2) return _mm512_movepi16_mask((__m512i)mask);
  return size == 4 ? mask_bits(mask) : _mm512_movepi64_mask((__m512i)mask);
}

/* In a register and onto itself: AMD is slow at compressing to memory, and waits for the target of a zeroing one. */
INLINE void compress(int size, char *out, const char *in, u32 bits) {
  if (size <= 2) {
    compress_small(size, out, in, bits);
    return;
  }
  __m512i x = (__m512i)load(in);
  store(out, (vec)(size == 4 ? _mm512_mask_compress_epi32(x, (__mmask16)bits, x)
                             : _mm512_mask_compress_epi64(x, (__mmask8)bits, x)));
}

INLINE double_vec widen_floats(const char *from) {
  return (double_vec)_mm512_maskz_cvtps_pd(0xff, _mm256_loadu_ps((const void *)from));
}

#elif VECTOR_BYTES == 32 && defined(__AVX2__)
#define HAS_COMPRESS

INLINE u64 lane_bits(int size, vec mask) {
  __m256i x = (__m256i)mask;
  if (size == 1) return (u32)_mm256_movemask_epi8(x);
  if (size == 2)
    return (u32)_mm_movemask_epi8(_mm_packs_epi16(_mm256_castsi256_si128(x), _mm256_extracti128_si256(x, 1)));
  return size == 4 ? mask_bits(mask) : (u32)_mm256_movemask_pd((__m256d)mask);
}

INLINE void compress(int size, char *out, const char *in, u32 bits) {
  if (size <= 2) {
    compress_small(size, out, in, bits);
    return;
  }
  __m128i places = _mm_loadl_epi64((const void *)&PLACES_IN_BYTE[bits]);
  vec sources = (vec)_mm256_cvtepu8_epi32(size == 4 ? places : _mm_unpacklo_epi8(places, places));
  if (size == 8) sources += sources + (vec){0, 1, 0, 1, 0, 1, 0, 1};
  store(out, permute(load(in), sources));
}

INLINE double_vec widen_floats(const char *from) {
  return (double_vec)_mm256_cvtps_pd(_mm_loadu_ps((const void *)from));
}

#elif VECTOR_BYTES == 16 && defined(__x86_64__)
INLINE u64 lane_bits(int size, vec mask) {
  if (size == 1) return (u32)_mm_movemask_epi8((__m128i)mask);
  if (size == 2) return (u32)_mm_movemask_epi8(_mm_packs_epi16((__m128i)mask, _mm_setzero_si128()));
  return size == 4 ? mask_bits(mask) : (u32)_mm_movemask_pd((__m128d)mask);
}

INLINE double_vec widen_floats(const char *from) {
  return (double_vec)_mm_cvtps_pd((__m128)_mm_loadl_epi64((const void *)from));
}

#else
/* Each lane of 8 bytes keeps its own bit, and a multiplication adds them up in the top lane. */
INLINE u64 lane_bits(int size, vec mask) {
  if (size == 4) return mask_bits(mask);
  const u64 own_bits = size == 1 ? 0x8040201008040201ull : size == 2 ? 0x0008000400020001ull : 1;
  const u64 ones = size == 1 ? 0x0101010101010101ull : size == 2 ? 0x0001000100010001ull : 1;
  VECTOR_OF(u64) parts = (VECTOR_OF(u64))mask & own_bits;
  u64 bits = 0;
  UNROLLED for (int i = 0; i < VECTOR_BYTES / 8; i++) bits |= parts[i] * ones >> (64 - 8 * size) << i * (8 / size);
  return bits;
}

INLINE double_vec widen_floats(const char *from) {
  f32 __attribute__((vector_size(VECTOR_BYTES / 2))) x;
  memcpy(&x, from, sizeof x);
  return __builtin_convertvector(x, double_vec);
}

#if VECTOR_BYTES == 16 && defined(__aarch64__)
#define HAS_COMPRESS

INLINE void compress(int size, char *out, const char *in, u32 bits) {
  if (size == 1) {
    vst1_u8((void *)out, vtbl1_u8(vld1_u8((const void *)in), vcreate_u8(PLACES_IN_BYTE[bits])));
    return;
  }
  uint8x16_t bytes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  uint8x16_t places = vqtbl1q_u8(vcombine_u8(vcreate_u8(PLACES_IN_BYTE[bits]), vdup_n_u8(0)), bytes / (u8)size);
  store(out, (vec)vqtbl1q_u8((uint8x16_t)load(in), places * (u8)size + bytes % (u8)size));
}
#endif
#endif

INLINE int compress_lanes(int size) { return size <= 2 ? 8 : VECTOR_BYTES / size; }

/* For up to 16 bits. */
INLINE i64 ones_in(u32 bits) {
#ifdef __POPCNT__
  return (void)ONES_IN_BYTE, __builtin_popcount(bits);
#else
  return ONES_IN_BYTE[bits & 255] + ONES_IN_BYTE[bits >> 8];
#endif
}

#endif
