/* All that the vector extensions cannot say, for each instruction set.

   load_part, store_part   touch only the first `bytes` of a vector, a positive multiple of 4; the rest loads as zeros
   load_bytes, store_bytes the same for any positive number of bytes; quick only with AVX-512
   unsigned_maximum        of integers of 1 or 2 bytes
   BLEND                   word i of b if bit i of a constant is set, else of a
   mask_bits               one bit for each word of a mask
   permute                 word i is word sources[i] of x; quick only with HAS_PERMUTE
   EXTREME                 the min or max of two vectors of floats, with -0 below +0, and a NaN if either is one
   X86_PICK                without EXTREME: the same, but b where they are equal or unordered
   unordered               all ones where either float is a NaN (with X86_PICK)
   stream_vector           a store to an aligned address; with HAS_STREAMING, past the cache
   load_f16, store_f16     a vector of f32 from and to f16, with any NaN (with HAS_F16)
   CANONICAL               canonical_floats or canonical_doubles, in one instruction

   With HAS_BYTE_MASKS:
   load_halves             a vector of f32 from `bytes` of f16 or bf16
   store_high_halves       the upper 16 bits of each word
   load_masked, store_masked  touch only the bytes whose bits are set
   short_bits, byte_bits   like mask_bits, for narrower lanes
   permute_shorts          like permute, for the 16-bit lanes whose bits are set; the others are those of `rest`
   interleave_packs        interleaved() in each 16 bytes, for elements of 1 or 2 bytes
   load_packs, store_packs the first `bytes` of each 16, at every `step`-th offset or `pitch` apart */
#ifndef SB_CPU_KERNELS_INTRINSICS_H
#define SB_CPU_KERNELS_INTRINSICS_H

#include "cpu/kernels/vector.h"

#if VECTOR_BYTES != 64 || !defined(__AVX512F__)
INLINE vec load_bytes(const char *from, i64 bytes) {
  vec x = {0};
  memcpy(&x, from, (size_t)bytes);
  return x;
}
INLINE void store_bytes(char *to, vec x, i64 bytes) {
  vec copy = x; /* so that x itself can stay in a register */
  bytes == VECTOR_BYTES ? store(to, x) : (void)memcpy(to, &copy, (size_t)bytes);
}
#endif

#if VECTOR_BYTES == 64 && defined(__AVX512F__)
#include <immintrin.h>
#define HAS_STREAMING
#define HAS_F16
#define HAS_BYTE_MASKS
#define HAS_PERMUTE
#define BLEND(a, b, bits) ((vec)_mm512_mask_blend_ps(bits, (__m512)(a), (__m512)(b)))
#define RANGE(kind, type, a, b, control)                                                                           \
  (vec) _mm512_mask_range_##kind((type)((vec){0} + NAN_OF_BOTH_SIZES),                                             \
                                 _mm512_cmp_##kind##_mask((type)(a), (type)(b), _CMP_ORD_Q), (type)(a), (type)(b), \
                                 control)
/* With 4, the result has the sign of the operand that wins. */
#define EXTREME(is_max, a, b) \
  (sizeof((a)[0]) == 4 ? RANGE(ps, __m512, a, b, 4 + (is_max)) : RANGE(pd, __m512d, a, b, 4 + (is_max)))
/* Each 4 bits say what becomes of a class of values: the two of NaNs are replaced. */
#define FIX_UP(kind, type, x, nan) \
  (vec) _mm512_fixupimm_##kind((type)(nan), (type)(x), _mm512_set1_epi32(0x11111100), 0)
#define CANONICAL(size, x)                                     \
  ((size) == 4 ? FIX_UP(ps, __m512, x, (vec){0} + 0x7fc00000u) \
               : FIX_UP(pd, __m512d, x, (VECTOR_OF(u64)){0} + 0x7ff8000000000000ull))

/* Not all ones, which GCC would make anew each time, by an instruction that waits for its register. */
enum { NAN_OF_BOTH_SIZES = 0x7ff80000 };

INLINE vec unsigned_maximum(int size, vec a, vec b) {
  return (vec)(size == 1 ? _mm512_max_epu8((__m512i)a, (__m512i)b) : _mm512_max_epu16((__m512i)a, (__m512i)b));
}
INLINE vec load_bytes(const char *from, i64 bytes) { return (vec)_mm512_maskz_loadu_epi8(~0ull >> (64 - bytes), from); }
INLINE void store_bytes(char *to, vec x, i64 bytes) { _mm512_mask_storeu_epi8(to, ~0ull >> (64 - bytes), (__m512i)x); }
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
INLINE vec load_halves(bool are_f16, const char *from, int bytes) {
  const bool is_whole = __builtin_constant_p(bytes) && bytes == VECTOR_BYTES / 2;
  const __m256i x =
      is_whole ? _mm256_loadu_si256((const void *)from) : _mm256_maskz_loadu_epi16(first_words(2 * bytes), from);
  if (are_f16) return (vec)_mm512_cvtph_ps(x);
  const vec sources = (vec){EACH_WORD(WORD_NUMBER, 0)} << 16;
  return (vec)_mm512_maskz_permutexvar_epi16(0xaaaaaaaa, (__m512i)sources, _mm512_castsi256_si512(x));
}
INLINE u32 short_bits(vec mask) { return _mm512_movepi16_mask((__m512i)mask); }
INLINE u64 byte_bits(vec mask) { return _mm512_movepi8_mask((__m512i)mask); }
INLINE vec load_masked(const char *from, u64 bits) { return (vec)_mm512_maskz_loadu_epi8(bits, from); }
INLINE void store_masked(char *to, vec x, u64 bits) { _mm512_mask_storeu_epi8(to, bits, (__m512i)x); }
INLINE vec permute_shorts(vec rest, u32 bits, vec x, vec sources) {
  return (vec)_mm512_mask_permutexvar_epi16((__m512i)rest, bits, (__m512i)sources, (__m512i)x);
}
INLINE vec interleave_packs(int size, bool high, vec a, vec b) {
  const __m512i x = (__m512i)a, y = (__m512i)b;
  if (size == 1) return (vec)(high ? _mm512_unpackhi_epi8(x, y) : _mm512_unpacklo_epi8(x, y));
  return (vec)(high ? _mm512_unpackhi_epi16(x, y) : _mm512_unpacklo_epi16(x, y));
}
INLINE __m128i load_up_to_16(const char *from, int bytes) {
  if (__builtin_constant_p(bytes) && bytes == 16) return _mm_loadu_si128((const void *)from);
  return _mm_maskz_loadu_epi8((__mmask16)((1u << bytes) - 1), from);
}
INLINE void store_up_to_16(char *to, __m128i x, int bytes) {
  if (__builtin_constant_p(bytes) && bytes == 16) {
    _mm_storeu_si128((void *)to, x);
  } else {
    _mm_mask_storeu_epi8(to, (__mmask16)((1u << bytes) - 1), x);
  }
}
INLINE vec load_packs(const char *from, const i64 *offsets, i64 step, int bytes) {
  __m512i x = _mm512_castsi128_si512(load_up_to_16(from + offsets[0], bytes));
  x = _mm512_inserti32x4(x, load_up_to_16(from + offsets[step], bytes), 1);
  x = _mm512_inserti32x4(x, load_up_to_16(from + offsets[2 * step], bytes), 2);
  return (vec)_mm512_inserti32x4(x, load_up_to_16(from + offsets[3 * step], bytes), 3);
}
INLINE void store_packs(char *to, i64 pitch, vec x, int bytes) {
  store_up_to_16(to, _mm512_castsi512_si128((__m512i)x), bytes);
  store_up_to_16(to + pitch, _mm512_extracti32x4_epi32((__m512i)x, 1), bytes);
  store_up_to_16(to + 2 * pitch, _mm512_extracti32x4_epi32((__m512i)x, 2), bytes);
  store_up_to_16(to + 3 * pitch, _mm512_extracti32x4_epi32((__m512i)x, 3), bytes);
}
INLINE void store_high_halves(char *to, vec x) {
  const vec sources = (vec){EACH_WORD(WORD_NUMBER, 0)} * 0x40004 + 0x30001;
  _mm256_storeu_si256((void *)to, _mm512_castsi512_si256(_mm512_permutexvar_epi16((__m512i)sources, (__m512i)x)));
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
INLINE vec unsigned_maximum(int size, vec a, vec b) {
  return (vec)(size == 1 ? _mm256_max_epu8((__m256i)a, (__m256i)b) : _mm256_max_epu16((__m256i)a, (__m256i)b));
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
INLINE void store_part(char *to, vec x, int bytes) { store_bytes(to, x, bytes); }

#if VECTOR_BYTES == 16 && defined(__x86_64__)
#include <emmintrin.h>
#define HAS_STREAMING

INLINE vec unsigned_maximum(int size, vec a, vec b) {
  const __m128i x = (__m128i)a, y = (__m128i)b;
  return (vec)(size == 1 ? _mm_max_epu8(x, y) : _mm_add_epi16(_mm_subs_epu16(x, y), y));
}
INLINE u32 mask_bits(vec mask) { return (u32)_mm_movemask_ps((__m128)mask); }
INLINE void stream_vector(char *to, vec x) { _mm_stream_si128((void *)to, (__m128i)x); }
#else
INLINE vec unsigned_maximum(int size, vec a, vec b) {
  return choose(size == 1 ? (vec)((VECTOR_OF(u8))a > (VECTOR_OF(u8))b) : (vec)((VECTOR_OF(u16))a > (VECTOR_OF(u16))b),
                a, b);
}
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
