/* A vector of VECTOR_BYTES, in the compilers' own extensions. It is made of 32-bit words, and an element of an
   accumulator type takes one, two or four of them. */
#ifndef SB_CPU_KERNELS_VECTOR_H
#define SB_CPU_KERNELS_VECTOR_H

#include <string.h>

#include "core/integers.h"
#include "cpu/block.h"
#include "cpu/tuning.h"

#define VECTOR_OF(type) type __attribute__((vector_size(VECTOR_BYTES)))
#define VECTOR_WORDS (VECTOR_BYTES / 4)

typedef VECTOR_OF(u32) vec;
typedef VECTOR_OF(u16) short_vec;
typedef VECTOR_OF(f32) float_vec;
typedef VECTOR_OF(f64) double_vec;

#define FOUR_WORDS(f, i, arg) f((i), arg), f((i) + 1, arg), f((i) + 2, arg), f((i) + 3, arg)
#if VECTOR_BYTES == 16
#define EACH_WORD(f, arg) FOUR_WORDS(f, 0, arg)
#elif VECTOR_BYTES == 32
#define EACH_WORD(f, arg) FOUR_WORDS(f, 0, arg), FOUR_WORDS(f, 4, arg)
#else
#define EACH_WORD(f, arg) FOUR_WORDS(f, 0, arg), FOUR_WORDS(f, 4, arg), FOUR_WORDS(f, 8, arg), FOUR_WORDS(f, 12, arg)
#endif

/* Word i of the result is word source(i, arg) of a and b laid end to end. As floats, for which x86 has more shuffles.
 */
#ifdef __clang__
#define SHUFFLE(a, b, source, arg) \
  ((vec)__builtin_shufflevector((float_vec)(a), (float_vec)(b), EACH_WORD(source, arg)))
#else
#define SHUFFLE(a, b, source, arg) \
  ((vec)__builtin_shuffle((float_vec)(a), (float_vec)(b), (vec){EACH_WORD(source, arg)}))
#endif

/* Sources for it, with lanes of so many words. */
#define EVEN_LANES(i, words) (2 * (i) - (i) % (words))
#define ODD_LANES(i, words) (EVEN_LANES(i, words) + (words))

INLINE vec load(const char *from) {
  vec x;
  memcpy(&x, from, sizeof x);
  return x;
}

INLINE void store(char *to, vec x) { memcpy(to, &x, sizeof x); }

/* Each word of `mask` is all ones or all zeros. */
INLINE vec choose(vec mask, vec ones, vec zeros) { return (mask & ones) | (~mask & zeros); }

#define WORD_NUMBER(i, first) ((first) + (i))

/* A mask of the words below number `end`, in a vector that starts with number `first`. */
INLINE vec words_before(int end, int first) { return (vec)((VECTOR_OF(i32)){EACH_WORD(WORD_NUMBER, first)} < end); }

/* A mask for each row of a group, set for the first `rows`. From memory, or compilers would turn them into branches. */
INLINE const i32 *first_rows(i64 rows) {
  static const i32 masks[2 * GROUP] = {-1, -1, -1, -1, -1, -1, -1, -1};
  _Static_assert(GROUP == 8, "half of the masks must be set");
  return masks + GROUP - lesser(rows, GROUP);
}

INLINE char *choose_address(intptr_t mask, const void *ones, const void *zeros) {
  return (char *)((intptr_t)zeros + (((intptr_t)ones - (intptr_t)zeros) & mask));
}

/* Every NaN becomes the positive quiet one. */
INLINE vec canonical_floats(vec x) {
  float_vec same = (float_vec)x;
  return choose((vec)((float_vec)x == same), x, (vec){0} + 0x7fc00000u);
}

INLINE vec canonical_doubles(vec x) {
  double_vec same = (double_vec)x;
  return choose((vec)((double_vec)x == same), x, (vec)((VECTOR_OF(u64)){0} + 0x7ff8000000000000ull));
}

/* The bytes of the vector that starts `done` bytes into `total`. */
INLINE int part_at(i64 done, i64 total) { return (int)lesser(total - done, VECTOR_BYTES); }

#endif
