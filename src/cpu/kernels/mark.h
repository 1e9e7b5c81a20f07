/* Elements become marks: element/compare.h on whole vectors. */
#ifndef SB_CPU_KERNELS_MARK_H
#define SB_CPU_KERNELS_MARK_H

#include "cpu/classifiers.h"
#include "cpu/kernels/convert.h"
#include "cpu/kernels/mask_intrinsics.h"
#include "element/compare.h"

/* Lanes of `size` bytes, compared as signed integers. */
#define COMPARE_AS(type, a, relation, b) ((vec)((VECTOR_OF(type))(a)relation(VECTOR_OF(type))(b)))
#define COMPARE_LANES(size, a, relation, b)        \
  ((size) == 1   ? COMPARE_AS(i8, a, relation, b)  \
   : (size) == 2 ? COMPARE_AS(i16, a, relation, b) \
   : (size) == 4 ? COMPARE_AS(i32, a, relation, b) \
                 : COMPARE_AS(i64, a, relation, b))

INLINE vec in_each_lane(int type, u64 bits) { return (vec)((VECTOR_OF(u64)){0} + UINT64_MAX / mask_of(type) * bits); }

INLINE vec without_signs(int type, vec x) {
  if (type == TYPE_C64) return x & 0x7fffffffu;
  return IS_FLOAT(type) ? x & in_each_lane(type, mask_of(type) >> 1) : x;
}

INLINE vec zero_lanes(int type, vec x) {
  const vec zeros = {0};
  return COMPARE_LANES(SIZE_OF(type), without_signs(type, x), ==, zeros);
}

INLINE vec nan_lanes(int type, vec x) {
  if (type == TYPE_F32) return COMPARE_AS(f32, x, !=, x);
  if (type == TYPE_F64) return COMPARE_AS(f64, x, !=, x);
  return COMPARE_AS(i16, without_signs(type, x), >, in_each_lane(type, type == TYPE_F16 ? 0x7c00 : 0x7f80));
}

/* For a real type. */
INLINE vec same_lanes(int type, vec a, vec b) {
  if (type == TYPE_BOOL) return ~(zero_lanes(type, a) ^ zero_lanes(type, b));
  if (IS_INTEGER(type)) return COMPARE_LANES(SIZE_OF(type), a, ==, b);
  vec equal = type == TYPE_F32   ? COMPARE_AS(f32, a, ==, b)
              : type == TYPE_F64 ? COMPARE_AS(f64, a, ==, b)
                                 : COMPARE_AS(i16, a, ==, b) | zero_lanes(type, a | b);
  return equal | (nan_lanes(type, a) & nan_lanes(type, b));
}

INLINE u64 mark_by_vectors(int type, bool changes, const char *in) {
  const int size = SIZE_OF(type), lanes = VECTOR_BYTES / size;
  u64 unmarked = 0;
  for (int line = 0; line < size; line++) prefetch(in + line * CACHE_LINE + PREFETCH_BYTES);
  _Pragma("GCC unroll 8") for (int i = 0; i < WORD_MARKS; i += lanes) {
    vec x = load(in + i * size);
    unmarked |= lane_bits(size, changes ? same_lanes(type, x, load(in + (i + 1) * size)) : zero_lanes(type, x)) << i;
  }
  return ~unmarked;
}

INLINE u64 mark_one_by_one(int type, bool changes, const char *in, i64 count) {
  u64 word = 0;
  for (i64 i = count - 1; i >= 0; i--) {
    const char *at = in + i * SIZE_OF(type);
    element x = read_element(type, at);
    word = 2 * word + (changes ? !is_same_value(type, x, read_element(type, at + SIZE_OF(type))) : is_nonzero(type, x));
  }
  return word;
}

INLINE i64 mark(int type, bool changes, u64 *marks, const char *in, i64 count) {
  const bool has_lanes = changes ? !IS_COMPLEX(type) : type != TYPE_C128;
  i64 marked = 0;
  for (; count > 0; count -= WORD_MARKS, marks++) {
    *marks = has_lanes && count >= WORD_MARKS ? mark_by_vectors(type, changes, in)
                                              : mark_one_by_one(type, changes, in, lesser(count, WORD_MARKS));
    marked += __builtin_popcountll(*marks);
    in += WORD_MARKS * SIZE_OF(type);
  }
  return marked;
}

/* X(type, the type whose kernel serves it). */
// clang-format off
#define EACH_DISTINCT_MARKER(X) \
  X(BOOL, BOOL) X(U8, U8) X(U16, U16) X(U32, U32) X(U64, U64) \
  X(F16, F16) X(BF16, BF16) X(F32, F32) X(F64, F64) X(C64, C64) X(C128, C128)
#define EACH_MARKER(X) EACH_DISTINCT_MARKER(X) X(I8, U8) X(I16, U16) X(I32, U32) X(I64, U64)
// clang-format on

#define DEFINE_MARKERS(type, same)                                        \
  static i64 mark_nonzero_##type(u64 *marks, const char *in, i64 count) { \
    return mark(TYPE_##type, false, marks, in, count);                    \
  }                                                                       \
  static i64 mark_changes_##type(u64 *marks, const char *in, i64 count) { \
    return mark(TYPE_##type, true, marks, in, count);                     \
  }
EACH_DISTINCT_MARKER(DEFINE_MARKERS)

#endif
