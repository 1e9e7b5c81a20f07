/* A merge of two sorted runs of words, by vectors. */
#ifndef SB_CPU_KERNELS_MERGE_H
#define SB_CPU_KERNELS_MERGE_H

#include "cpu/kernels/network.h"

/* Each step waits for the one before, so narrow vectors go four at a time. */
enum { STEP_VECTORS = VECTOR_BYTES == 64 ? 2 : 4, MERGE_STEP = STEP_VECTORS * VECTOR_BYTES };
_Static_assert((int)MERGED_BYTES % MERGE_STEP == 0, "runs must be whole steps");

/* Sorts words that fall and then rise. Each zip brings those that the next round compares into the same lanes, and the
   last leaves all in their places. */
INLINE void sort_bitonic(int size, vec *x) {
  UNROLLED for (i64 words = lanes_of(size) * 2 * STEP_VECTORS; words > 1; words /= 2) {
    order_vectors(size, 2 * STEP_VECTORS, x, STEP_VECTORS);
    zip_vectors(size, 2 * STEP_VECTORS, x);
  }
}

INLINE void store_step(int size, char *out, const vec *x, vec flip, vec magnitude) {
  UNROLLED for (i64 i = 0; i < STEP_VECTORS; i++) {
    store(out + i * VECTOR_BYTES, turn_negatives(size, x[i] ^ flip, magnitude));
  }
}

/* The greater half of the words in hand stays there, and meets the next step of the run whose next word is less. */
INLINE void merge_words(int size, char *out, const char *words, i64 first_bytes, i64 bytes, const key_code *code) {
  const char *a = words + MERGE_STEP, *const a_end = words + first_bytes, *b = a_end, *const b_end = words + bytes;
  const vec flip = all_lanes(size, code->flip), magnitude = all_lanes(size, code->magnitude);
  vec x[2 * STEP_VECTORS];
  UNROLLED for (i64 i = 0; i < STEP_VECTORS; i++) x[STEP_VECTORS + i] = load(words + i * VECTOR_BYTES);
  for (const char *last = out + bytes - MERGE_STEP; out < last; out += MERGE_STEP) {
    intptr_t from_a = -(intptr_t)(a < a_end);
    if (a < a_end && b < b_end) from_a = -(intptr_t)(word_at(size, a, 0) <= word_at(size, b, 0));
    const char *from = choose_address(from_a, a, b);
    a += MERGE_STEP & from_a;
    b += MERGE_STEP & ~from_a;
    UNROLLED for (i64 i = 0; i < STEP_VECTORS; i++) {
      x[STEP_VECTORS - 1 - i] = mirror_at(size, VECTOR_WORDS / 2, load(from + i * VECTOR_BYTES));
    }
    sort_bitonic(size, x);
    store_step(size, out, x, flip, magnitude);
  }
  store_step(size, out, x + STEP_VECTORS, flip, magnitude);
}

#endif
