/* All that the vector extensions cannot say, for each instruction set.

   load_part, store_part   touch only the first `bytes` of a vector, a positive multiple of 4; the rest loads as zeros
   BLEND                   word i of b if bit i of a constant is set, else of a
   mask_bits               one bit for each word of a mask
   permute                 word i is word sources[i] of x; quick only with HAS_PERMUTE
   X86_PICK                the min or max of two vectors of floats, but b where they are equal or unordered
   unordered               all ones where either float is a NaN (with X86_PICK)
   stream_vector           a store to an aligned address; with HAS_STREAMING, past the cache
   load_f16, store_f16     a vector of f32 from and to f16, with any NaN (with HAS_F16) */
#ifndef SB_CPU_KERNELS_INTRINSICS_H
#define SB_CPU_KERNELS_INTRINSICS_H

#include "cpu/kernels/vector.h"

#if VECTOR_BYTES == 64 && defined(__AVX512F__)
#include <immintrin.h>
#define HAS_STREAMING
#define HAS_F16
#define HAS_PERMUTE
#define BLEND(a, b, bits) ((vec)_mm512_mask_blend_ps(bits, (__m512)(a), (__m512)(b)))
#define X86_PICK(op, a, b)                                                             \
  (sizeof((a)[0]) == 4 ? (vec)_mm512_maskz_##op##_ps(0xffff, (__m512)(a), (__m512)(b)) \
                       : (vec)_mm512_maskz_##op##_pd(0xff, (__m512d)(a), (__m512d)(b)))

INLINE vec unordered(int size, vec a, vec b) {
  return (vec)(size == 4 ? _mm512_movm_epi32(_mm512_cmp_ps_mask((__m512)a, (__m512)b, _CMP_UNORD_Q))
                         : _mm512_movm_epi64(_mm512_cmp_pd_mask((__m512d)a, (__m512d)b, _CMP_UNORD_Q)));
}
INLINE __mmask16 first_words(int bytes) { return (__mmask16)((1u << (bytes >> 2)) - 1); }
INLINE vec load_part(const char *from, int bytes) { return (vec)_mm512_maskz_loadu_epi32(first_words(bytes), from); }
INLINE void store_part(char *to, vec x, int bytes) { _mm512_mask_storeu_epi32(to, first_words(bytes), (__m512i)x); }
INLINE vec permute(vec x, vec sources) { return (vec)_mm512_maskz_permutexvar_ps(0xffff, (__m512i)sources, (__m512)x); }
INLINE u32 mask_bits(vec mask) { return _mm512_movepi32_mask((__m512i)mask); }
INLINE void stream_vector(char *to, vec x) { _mm512_stream_si512((void *)to, (__m512i)x); }
INLINE vec load_f16(const char *from) { return (vec)_mm512_cvtph_ps(_mm256_loadu_si256((const void *)from)); }
INLINE void store_f16(char *to, vec x) {
  _mm256_storeu_si256((void *)to, _mm512_maskz_cvtps_ph(first_words(VECTOR_BYTES), (__m512)x, 0));
}

#elif VECTOR_BYTES == 32 && defined(__AVX2__)
#include <immintrin.h>
#define HAS_STREAMING
#define HAS_F16
#define HAS_PERMUTE
#define BLEND(a, b, bits) ((vec)_mm256_blend_ps((__m256)(a), (__m256)(b), (bits)&0xff))
#define X86_PICK(op, a, b)                                               \
  (sizeof((a)[0]) == 4 ? (vec)_mm256_##op##_ps((__m256)(a), (__m256)(b)) \
                       : (vec)_mm256_##op##_pd((__m256d)(a), (__m256d)(b)))

INLINE vec unordered(int size, vec a, vec b) {
  return size == 4 ? (vec)_mm256_cmp_ps((__m256)a, (__m256)b, _CMP_UNORD_Q)
                   : (vec)_mm256_cmp_pd((__m256d)a, (__m256d)b, _CMP_UNORD_Q);
}
INLINE __m256i first_words(int bytes) {
  return _mm256_cmpgt_epi32(_mm256_set1_epi32(bytes), _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
}
INLINE vec load_part(const char *from, int bytes) {
  return (vec)_mm256_maskload_ps((const void *)from, first_words(bytes));
}
INLINE void store_part(char *to, vec x, int bytes) {
  if (bytes == VECTOR_BYTES) { /* masked stores are slow on AMD */
    store(to, x);
  } else {
    _mm256_maskstore_ps((void *)to, first_words(bytes), (__m256)x);
  }
}
INLINE vec permute(vec x, vec sources) { return (vec)_mm256_permutevar8x32_ps((__m256)x, (__m256i)sources); }
INLINE u32 mask_bits(vec mask) { return (u32)_mm256_movemask_ps((__m256)mask); }
INLINE void stream_vector(char *to, vec x) { _mm256_stream_si256((void *)to, (__m256i)x); }
INLINE vec load_f16(const char *from) { return (vec)_mm256_cvtph_ps(_mm_loadu_si128((const void *)from)); }
INLINE void store_f16(char *to, vec x) { _mm_storeu_si128((void *)to, _mm256_cvtps_ph((__m256)x, 0)); }

#else
#define BLENDED_WORD(i, bits) ((i) + ((bits) >> (i)&1) * VECTOR_WORDS)
#define BLEND(a, b, bits) SHUFFLE(a, b, BLENDED_WORD, bits)

INLINE vec permute(vec x, vec sources) {
  for (int i = 0; i < VECTOR_WORDS; i++) sources[i] = x[sources[i] % VECTOR_WORDS];
  return sources;
}

static vec load_words(const char *from, int bytes) {
  vec x = {0};
  UNROLLED for (i64 i = 0; i < VECTOR_WORDS - 1; i++) {
    u32 word = 0;
    if (4 * i < bytes) memcpy(&word, from + 4 * i, 4);
    x[i] = word;
  }
  return x;
}
INLINE vec load_part(const char *from, int bytes) {
  return bytes == VECTOR_BYTES ? load(from) : load_words(from, bytes);
}
INLINE void store_part(char *to, vec x, int bytes) {
  if (bytes == VECTOR_BYTES) {
    store(to, x);
  } else {
    vec copy = x; /* so that x itself can stay in a register */
    memcpy(to, &copy, (size_t)bytes);
  }
}

#if VECTOR_BYTES == 16 && defined(__x86_64__)
#include <emmintrin.h>
#define HAS_STREAMING

INLINE u32 mask_bits(vec mask) { return (u32)_mm_movemask_ps((__m128)mask); }
INLINE void stream_vector(char *to, vec x) { _mm_stream_si128((void *)to, (__m128i)x); }
#else
INLINE u32 mask_bits(vec mask) {
  u32 bits = 0;
  UNROLLED for (int i = 0; i < VECTOR_WORDS; i++) bits |= mask[i] & 1u << i;
  return bits;
}
#endif

#if VECTOR_BYTES == 16 && defined(__aarch64__)
#include <arm_neon.h>
#define HAS_F16

INLINE vec load_f16(const char *from) { return (vec)vcvt_f32_f16((float16x4_t)vld1_u16((const void *)from)); }
INLINE void store_f16(char *to, vec x) { vst1_u16((void *)to, (uint16x4_t)vcvt_f16_f32((float32x4_t)x)); }
#endif
#endif

#ifdef HAS_STREAMING
INLINE void stream_16_bytes(char *to, const char *from) {
  _mm_stream_si128((void *)to, _mm_loadu_si128((const void *)from));
}
INLINE void stream_4_bytes(char *to, const char *from) {
  int word;
  memcpy(&word, from, sizeof word);
  _mm_stream_si32((void *)to, word);
}
static void fence(void) { _mm_sfence(); }
#else
INLINE void stream_vector(char *to, vec x) { store(to, x); }
#endif

#endif
