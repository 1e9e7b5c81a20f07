/* A quicksort of words, in place and by vectors. It is not stable, and need not be: equal words cannot be told apart.
 */
#ifndef SB_CPU_KERNELS_QUICKSORT_H
#define SB_CPU_KERNELS_QUICKSORT_H

#include "cpu/kernels/network.h"

/* A partition reads a batch at a time. It sets one aside from each end, which makes room to write. */
enum { BATCH_VECTORS = NETWORK_VECTORS / 2, BATCH_BYTES = BATCH_VECTORS * VECTOR_BYTES };

typedef void network(char *words, i64 count, const key_code *code);

INLINE void copy_batch(char *to, const char *from) {
  UNROLLED for (i64 at = 0; at < BATCH_BYTES; at += VECTOR_BYTES) store(to + at, load(from + at));
}

INLINE void split_lanes(int size, char **left, char **right, vec x, u32 bits, i64 bytes) {
  split(size, *left, *right, x, bits);
  i64 moved = ones_in(bits) * size;
  *left += bytes - moved;
  *right -= moved;
}

/* Moves the words up to `limit` before the others, and says how many they are. There are more than two batches. */
INLINE i64 partition(int size, char *words, i64 count, i64 limit) {
  _Alignas(VECTOR_BYTES) char aside[3 * BATCH_BYTES];
  char *left = words, *right = words + count * size;
  const char *begin = left + BATCH_BYTES, *end = right - BATCH_BYTES;
  vec limits = all_lanes(size, (u64)limit);
  copy_batch(aside, left);
  copy_batch(aside + BATCH_BYTES, end);
  while (end - begin >= BATCH_BYTES) {
    intptr_t from_left = -(intptr_t)(begin - left <= BATCH_BYTES);
    const char *from = choose_address(from_left, begin, end - BATCH_BYTES);
    begin += BATCH_BYTES & from_left;
    end -= BATCH_BYTES & ~from_left;
    const char *ahead = choose_address(from_left, from + PARTITION_LEAD, from - PARTITION_LEAD);
    vec x[BATCH_VECTORS];
    UNROLLED for (i64 i = 0; i < BATCH_VECTORS; i++) {
      if (i * VECTOR_BYTES % CACHE_LINE == 0) __builtin_prefetch(ahead + i * VECTOR_BYTES);
      x[i] = load(from + i * VECTOR_BYTES);
    }
    UNROLLED for (int i = 0; i < BATCH_VECTORS; i++) {
      split_lanes(size, &left, &right, x[i], above_bits(size, x[i], limits), VECTOR_BYTES);
    }
  }
  copy_batch(aside + 2 * BATCH_BYTES, begin);

  /* The odd lanes go first, so that the gap is then whole vectors. */
  i64 odd = (right - left) & (VECTOR_BYTES - 1), whole = right - left - odd;
  vec last = load(aside + whole);
  split_lanes(size, &left, &right, last, above_bits(size, last, limits) & ((1u << odd / size) - 1), odd);
  for (i64 at = 0; at < whole; at += VECTOR_BYTES) {
    vec x = load(aside + at);
    split_lanes(size, &left, &right, x, above_bits(size, x, limits), VECTOR_BYTES);
  }
  return (left - words) / size;
}

INLINE i64 median_of(i64 a, i64 b, i64 c) { return greater(lesser(a, b), lesser(greater(a, b), c)); }

INLINE i64 median_at(int size, const char *words, i64 first, i64 step) {
  return median_of(word_at(size, words, first), word_at(size, words, first + step),
                   word_at(size, words, first + 2 * step));
}

INLINE i64 choose_pivot(int size, network *sort_few, const char *words, i64 count) {
  enum { SAMPLE_BYTES = 4 * VECTOR_BYTES };
  if (count * size < WELL_SAMPLED_VECTORS * VECTOR_BYTES) {
    i64 step = count / 9, first = step / 2;
    return median_of(median_at(size, words, first, 3 * step), median_at(size, words, first + step, 3 * step),
                     median_at(size, words, first + 2 * step, 3 * step));
  }
  _Alignas(VECTOR_BYTES) char samples[SAMPLE_BYTES];
  const i64 sample_count = SAMPLE_BYTES / size, step = count / sample_count;
  for (i64 i = 0; i < sample_count; i++) set_word(size, samples, i, word_at(size, words, sample_place(i, step)));
  sort_few(samples, sample_count, &PLAIN_WORDS);
  return word_at(size, samples, sample_count / 2);
}

INLINE void decode(int size, char *words, i64 count, const key_code *code) {
  vec flip = all_lanes(size, code->flip), magnitude = all_lanes(size, code->magnitude);
  for (i64 at = 0; at < count * size; at += VECTOR_BYTES) {
    int bytes = part_at(at, count * size);
    store_part(words + at, turn_negatives(size, load_part(words + at, bytes) ^ flip, magnitude), bytes);
  }
}

/* Words that are still to be sorted, and bounds on their values. */
typedef struct unsorted {
  i64 first, count, low, high;
  int patience; /* the pivots left to sample; after those the bounds are halved, so no input takes quadratic time */
} unsorted;

INLINE void quicksort(int size, network *sort_few, char *words, i64 count, i64 wanted, const key_code *code) {
  unsorted waiting[64]; /* the longer part waits, so each is at most half of the one before */
  unsorted u = {0, count, -greatest_word(size) - 1, greatest_word(size), 2 * bit_length(count)};
  for (int depth = 0;; u = waiting[--depth]) {
    while (u.count > NETWORK_VECTORS * lanes_of(size) && u.low < u.high && u.first < wanted) {
      char *at = words + u.first * size;
      i64 limit = u.patience > 0 ? lesser(choose_pivot(size, sort_few, at, u.count), u.high - 1)
                                 : u.low + (i64)(((u64)u.high - (u64)u.low) / 2);
      i64 below = partition(size, at, u.count, limit);
      unsorted parts[2] = {{u.first, below, u.low, limit, u.patience - 1},
                           {u.first + below, u.count - below, limit + 1, u.high, u.patience - 1}};
      bool is_right_shorter = 2 * below > u.count;
      waiting[depth++] = parts[!is_right_shorter];
      u = parts[is_right_shorter];
    }
    if (u.count && u.first < wanted) {
      if (u.low < u.high) {
        sort_few(words + u.first * size, u.count, code);
      } else {
        decode(size, words + u.first * size, u.count, code);
      }
    }
    if (!depth) return;
  }
}

#endif
