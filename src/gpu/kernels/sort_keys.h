/* The keys of a sort, of type IN, and what moves WITH them: elements of VALUE_SIZE bytes. */
#ifndef SB_KERNELS_SORT_KEYS_H
#define SB_KERNELS_SORT_KEYS_H

#include "element/key.h"
#include "gpu/kernels/note_bits.h"
#include "gpu/kernels/sort_arguments.h"

#define KEY_SIZE SIZE_OF(IN)

#if KEY_SIZE == 8
typedef u64 key;
#else
typedef u32 key;
#endif

/* Either of the two. */
#if KEY_SIZE == 8 || VALUE_SIZE == 8
typedef u64 item;
#else
typedef u32 item;
#endif

INLINE key rising_key(key bits) {
#if IN == TYPE_F32 && defined(__CUDA_ARCH__)
  u32 plain = bits_of_f32(f32_of_bits(bits) + 0.0f); /* which is +0 for -0, and 0x7fffffff for any NaN */
  return plain ^ ((u32)((i32)plain >> 31) | 0x80000000u);
#else
  return (key)sort_key(IN, bits);
#endif
}

INLINE key key_of(const sort_arguments *a, key bits) {
  return (rising_key(bits) ^ (key)a->flip) >> a->low_bit & (key)a->mask;
}

INLINE item load_item(const char *array, i64 place, int size, int hint) {
  u32 words[2] = {0};
  load_global_if(true, words, array + place * size, size, hint);
  return (item)(size == 8 ? join_words(words) : words[0]);
}

INLINE void store_item(char *array, i64 place, int size, u64 x) {
  u32 words[2] = {(u32)x, (u32)(x >> 32)};
  store_global(array + place * size, words, size, HINT_NONE);
}

/* Those of the `present` lanes that have the same digit. */
INLINE lane_set peers_of(u32 digit, lane_set present) {
  /* In two halves: NVIDIA's assembler tests all the bits of a word at once, and fails when it runs out of predicates.
   */
  EACH (bit, DIGIT_BITS) present &= lanes_that_agree((bit < 4 ? digit : digit / 16) & 1u << bit % 4);
  return present;
}

/* Gives each lane that `exists` the next number of its digit's counter, in the order of the lanes. */
#define TAKE_IN_ORDER(number, counters, digit, exists)                                       \
  do {                                                                                       \
    lane_set peers_ = peers_of(digit, vote(exists));                                         \
    (number) = (counters)[digit] + count_bits(peers_ & (((lane_set)1 << lane_index()) - 1)); \
    sync_warp();                                                                             \
    if (peers_ >> lane_index() == 1) (counters)[digit] = (number) + 1; /* the last */        \
    sync_warp();                                                                             \
  } while (0)

/* Each kernel of a sort but the first is launched early. */
INLINE void follow_last_kernel(void) {
  await_last_kernel();
  admit_next_kernel();
}

#endif
