/* Packs: elements that lie side by side in memory, held as 32-bit words. All counts and sizes here are constants.
   Kernels load words first and unpack them later, so that many loads are in flight before the first is needed. */
#ifndef SB_KERNELS_PACK_H
#define SB_KERNELS_PACK_H

#include "gpu/kernels/arguments.h"
#include "gpu/kernels/dialect.h"

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define WORDS_OF(bytes) (((bytes) + 3) / 4)

/* A number of elements. The planner of a kernel that has the setting FAR says when 32 bits are too few. */
#if defined(FAR) && FAR
typedef u64 amount;
#define add_to_amount atomic_add_wide
#else
typedef u32 amount;
#define add_to_amount atomic_add
#endif

/* `at` is aligned to `bytes`, or to `alignment` if that is less. The words keep their values unless the pack is
   `wanted`. */
INLINE void load_pack(bool wanted, u32 *words, const char *at, int bytes, int alignment, int hint) {
  int access = LESSER(bytes, alignment);
  EACH (i, bytes / access) {
    u32 grain[4] = {0};
    bool is_part = i * access % 4 != 0;
    load_global_if(wanted, is_part ? grain : words + i * access / 4, at + i * access, access, hint);
    if (is_part) words[i * access / 4] |= grain[0] << i * access % 4 * 8;
  }
}

INLINE void store_pack_if(bool wanted, char *at, const u32 *words, int bytes, int alignment, int hint) {
  int access = LESSER(bytes, alignment);
  EACH (i, bytes / access) {
    u32 grain[4] = {words[i * access / 4] >> i * access % 4 * 8};
    store_global_if(wanted, at + i * access, access < 4 ? grain : words + i * access / 4, access, hint);
  }
}
#define store_pack(...) store_pack_if(true, __VA_ARGS__)

/* The same two for shared memory. */
INLINE void load_shared_pack(u32 *words, const char *at, int bytes, int alignment) {
  int access = LESSER(bytes, alignment);
  EACH (i, bytes / access) {
    u32 grain[4] = {0};
    bool is_part = i * access % 4 != 0;
    load_plain(is_part ? grain : words + i * access / 4, at + i * access, access);
    if (is_part) words[i * access / 4] |= grain[0] << i * access % 4 * 8;
  }
}

INLINE void store_shared_pack(char *at, const u32 *words, int bytes, int alignment) {
  int access = LESSER(bytes, alignment);
  EACH (i, bytes / access) {
    u32 grain[4] = {words[i * access / 4] >> i * access % 4 * 8};
    store_plain(at + i * access, access < 4 ? grain : words + i * access / 4, access);
  }
}

INLINE u64 join_words(const u32 *words) { return words[0] | (u64)words[1] << 32; }

INLINE element unpack(const u32 *words, int i, int size) {
  words += i * size / 4;
  if (size < 4) return element_of(words[0] >> i * size % 4 * 8 & ((1u << size * 8) - 1), 0);
  return element_of(size == 4 ? words[0] : join_words(words), size == 16 ? join_words(words + 2) : 0);
}

/* The words start as zeros. */
INLINE void pack(u32 *words, int i, int size, element x) {
  words += i * size / 4;
  words[0] |= (u32)x.low << i * size % 4 * 8;
  if (size >= 8) words[1] = (u32)(x.low >> 32);
  if (size == 16) words[2] = (u32)x.high, words[3] = (u32)(x.high >> 32);
}

INLINE element load_element(bool wanted, const char *at, int type) {
  u32 words[4] = {0};
  load_pack(wanted, words, at, SIZE_OF(type), ALIGNMENT_OF(type), HINT_NONE);
  return unpack(words, 0, SIZE_OF(type));
}

INLINE void store_element(char *at, int type, element x) {
  u32 words[4] = {0};
  pack(words, 0, SIZE_OF(type), x);
  store_pack(at, words, SIZE_OF(type), ALIGNMENT_OF(type), HINT_NONE);
}

/* The sum of x in this lane and those before it. */
INLINE u32 sum_through_lane(u32 x) {
  EACH_LEVEL (distance, 1, LANES) {
    u32 before = shuffle(x, (int)lane_index() - distance);
    x += lane_index() >= (u32)distance ? before : 0;
  }
  return x;
}

/* Lanes own adjacent ranges of places, and each one's ends at its `through`. The last lane owns all the rest. */
INLINE int owner_of(u32 place, u32 through) {
  int owner = 0;
  EACH_LEVEL (part, 1, LANES) owner += shuffle(through, owner + LANES / 2 / part - 1) <= place ? LANES / 2 / part : 0;
  return owner;
}

/* The least k with 2^k >= n. */
INLINE u32 log_above(u64 n) { return n <= 1 ? 0 : highest_bit(n - 1) + 1; }

INLINE u64 divide(u64 n, const divisor *by) { return (multiply_high(n, by->magic) + n) >> by->shift; }
INLINE u32 divide_narrow(u32 n, const divisor *by) { return ((u32)((u64)n * by->narrow_magic >> 32) + n) >> by->shift; }

#endif
