/* A bitonic sorting network for up to NETWORK_VECTORS vectors of words. Neighbours in the order lie in the same lane of
   neighbouring vectors, so that most steps need no shuffle, and a transposition ends it. */
#ifndef SB_CPU_KERNELS_NETWORK_H
#define SB_CPU_KERNELS_NETWORK_H

#include "cpu/kernels/word_intrinsics.h"

enum { NETWORK_VECTORS = VECTOR_BYTES == 16 ? 8 : 16 };

INLINE void order_pair(int size, vec *a, vec *b) {
  vec lower = least(size, *a, *b);
  *b = most(size, *a, *b);
  *a = lower;
}

/* Orders each vector with the one whose number differs in the bits of `pattern`. */
INLINE void order_vectors(int size, int count, vec *x, int pattern) {
  if (pattern >= count) return;
  UNROLLED for (int i = 0; i < count; i++) {
    if (i < (i ^ pattern)) order_pair(size, &x[i], &x[i ^ pattern]);
  }
}

/* Sorts bitonic runs of `run` vectors in every lane. */
INLINE void finish_runs(int size, int count, vec *x, int run) {
  if (run > 8) order_vectors(size, count, x, 8);
  if (run > 4) order_vectors(size, count, x, 4);
  if (run > 2) order_vectors(size, count, x, 2);
  if (run > 1) order_vectors(size, count, x, 1);
}

INLINE void merge_vectors(int size, int count, vec *x, int run) {
  if (2 * run > count) return;
  order_vectors(size, count, x, 2 * run - 1);
  finish_runs(size, count, x, run);
}

INLINE vec order_halves(int size, int distance, vec x, vec partner) {
  return halves_at(distance, least(size, x, partner), most(size, x, partner));
}

INLINE void order_lanes(int size, int count, vec *x, int distance) {
  if (!has_distance(size, distance)) return;
  UNROLLED for (int i = 0; i < count; i++) x[i] = order_halves(size, distance, x[i], swap_at(distance, x[i]));
}

INLINE void merge_lanes(int size, int count, vec *x, int distance) {
  if (!has_distance(size, distance)) return;
  if (count == 1) x[0] = order_halves(size, distance, x[0], mirror_at(size, distance, x[0]));
  UNROLLED for (int i = 0, half = count / 2; i < half; i++) {
    vec lower = x[i], upper = mirror_at(size, distance, x[count - 1 - i]);
    order_pair(size, &lower, &upper);
    x[i] = halves_at(distance, lower, upper);
    x[count - 1 - i] = mirror_at(size, distance, halves_at(distance, upper, lower));
  }
  if (distance > 4) order_lanes(size, count, x, 4);
  if (distance > 2) order_lanes(size, count, x, 2);
  if (distance > 1) order_lanes(size, count, x, 1);
  finish_runs(size, count, x, count);
}

#define ZIPPED_LOW(i, words) ((i) / (words) % 2 * VECTOR_WORDS + (i) / (2 * (words)) * (words) + (i) % (words))
#define ZIPPED_HIGH(i, words) (ZIPPED_LOW(i, words) + VECTOR_WORDS / 2)

INLINE void zip_vectors(int size, int count, vec *x) {
  vec zipped[NETWORK_VECTORS];
  UNROLLED for (i64 i = 0, half = count / 2; i < half; i++) {
    vec a = x[i], b = x[i + half];
    zipped[2 * i] = size == 4 ? SHUFFLE(a, b, ZIPPED_LOW, 1) : SHUFFLE(a, b, ZIPPED_LOW, 2);
    zipped[2 * i + 1] = size == 4 ? SHUFFLE(a, b, ZIPPED_HIGH, 1) : SHUFFLE(a, b, ZIPPED_HIGH, 2);
  }
  UNROLLED for (int i = 0; i < count; i++) x[i] = zipped[i];
}

INLINE void sort_vectors(int size, int count, vec *x) {
  merge_vectors(size, count, x, 1);
  merge_vectors(size, count, x, 2);
  merge_vectors(size, count, x, 4);
  merge_vectors(size, count, x, 8);
  merge_lanes(size, count, x, 1);
  merge_lanes(size, count, x, 2);
  merge_lanes(size, count, x, 4);
  merge_lanes(size, count, x, 8);
  if (count > 1) zip_vectors(size, count, x);
  if (count > 2) zip_vectors(size, count, x);
  if (count > 4) zip_vectors(size, count, x);
  if (count > 8) zip_vectors(size, count, x);
}

/* Between a float's sign and magnitude and an order like two's complement, either way. */
INLINE vec turn_negatives(int size, vec x, vec magnitude) { return x ^ (is_above(size, (vec){0}, x) & magnitude); }

/* The words fill more than half of `count` vectors. */
INLINE void sort_in_vectors(int size, int count, char *words, i64 bytes, const key_code *code) {
  vec x[NETWORK_VECTORS], padding = all_lanes(size, (u64)greatest_word(size));
  UNROLLED for (i64 i = 0; i < count; i++) {
    i64 at = lesser(i * VECTOR_BYTES, bytes);
    x[i] = i < count / 2 ? load(words + i * VECTOR_BYTES) : load_padded(words + at, part_at(at, bytes), padding);
  }
  sort_vectors(size, count, x);
  vec flip = all_lanes(size, code->flip), magnitude = all_lanes(size, code->magnitude);
  UNROLLED for (i64 i = 0; i < count; i++) {
    vec keys = turn_negatives(size, x[i] ^ flip, magnitude);
    if (i < count / 2) {
      store(words + i * VECTOR_BYTES, keys);
    } else if (i * VECTOR_BYTES < bytes) {
      store_part(words + i * VECTOR_BYTES, keys, part_at(i * VECTOR_BYTES, bytes));
    }
  }
}

INLINE void sort_by_network(int size, char *words, i64 count, const key_code *code) {
  i64 bytes = count * size;
  if (bytes <= VECTOR_BYTES) {
    sort_in_vectors(size, 1, words, bytes, code);
  } else if (bytes <= 2 * VECTOR_BYTES) {
    sort_in_vectors(size, 2, words, bytes, code);
  } else if (bytes <= 4 * VECTOR_BYTES) {
    sort_in_vectors(size, 4, words, bytes, code);
  } else if (NETWORK_VECTORS == 8 || bytes <= 8 * VECTOR_BYTES) {
    sort_in_vectors(size, 8, words, bytes, code);
  } else {
    sort_in_vectors(size, NETWORK_VECTORS, words, bytes, code);
  }
}

#endif
