/* The accumulator of a user's operator. gpu/kernel.c supplies the macros that begin with DEFINED. */
#ifndef SB_KERNELS_DEFINED_OPERATOR_H
#define SB_KERNELS_DEFINED_OPERATOR_H

#include "element/struct.h"
#include "gpu/kernels/datum.h"

#if OP == FIRST_DEFINED
#define VALUE_WORDS WORDS_OF(BYTES_OF(ACCUMULATOR_OF(OUT)))

typedef struct accumulator {
  u32 words[VALUE_WORDS];
} accumulator;

/* Not exact, so it may only fill places that no result depends on. */
INLINE accumulator identity(void) {
  const u32 words[STRUCT_WORDS] = {DEFINED_IDENTITY};
  accumulator a;
  EACH (i, VALUE_WORDS) a.words[i] = words[i];
  return a;
}

INLINE accumulator combine(accumulator left, accumulator right) {
  accumulator both = {{0}};
  DEFINED_OPERATOR(both.words, left.words, right.words);
  return both;
}

INLINE accumulator accumulate(int from, datum x, i64 position) {
#if !IS_STRUCT(OUT)
  if (from != ACCUMULATOR_OF(OUT) || from == TYPE_BOOL) x = convert(ACCUMULATOR_OF(OUT), from, x);
#endif
  accumulator a = {{0}};
  pack_datum(a.words, 0, BYTES_OF(ACCUMULATOR_OF(OUT)), x);
  return a;
}

INLINE datum result_of(accumulator a) {
#if IS_HALF(OUT)
  return element_of_f32(OUT, f32_of_bits(a.words[0]));
#else
  const field_masks fields = {DEFINED_FIELDS};
  tidy_words(a.words, VALUE_WORDS, fields);
  return unpack_datum(a.words, 0, OUT_SIZE);
#endif
}

INLINE datum result_of_none(void) { return result_of(identity()); }
#endif

#endif
