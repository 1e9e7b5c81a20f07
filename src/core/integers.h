/* Arithmetic on sizes. Small calls cannot afford divisions, so these avoid them where they can. */
#ifndef SB_CORE_INTEGERS_H
#define SB_CORE_INTEGERS_H

#include "element/types.h"

INLINE i64 lesser(i64 a, i64 b) { return a < b ? a : b; }
INLINE i64 greater(i64 a, i64 b) { return a > b ? a : b; }
INLINE i64 magnitude(i64 a) { return a < 0 ? -a : a; }

/* The analyser cannot know which tasks are never empty, and would report each division by the result. */
INLINE i64 divide_up(i64 a, i64 b) {
#ifdef __clang_analyzer__
  if (b < 1 || a < 1 || (a - 1) / b + 1 < 1) __builtin_unreachable();
#endif
  return a <= b ? a > 0 : (a - 1) / b + 1;
}

INLINE i64 common_divisor(i64 a, i64 b) {
  while (b) {
    i64 rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

/* These take positive numbers. */
INLINE int lowest_bit(u64 a) { return __builtin_ctzll(a); }
INLINE int bit_length(i64 a) { return 64 - __builtin_clzll((u64)a); }
INLINE bool is_power_of_two(i64 a) { return (a & (a - 1)) == 0; }

/* The least k with 2^k >= n. */
INLINE int log_up(i64 n) { return n <= 1 ? 0 : bit_length(n - 1); }

/* How many things of `size` fit in `room`, rounded down to a power of two; at least 1. `room` is a power of two. */
INLINE i64 power_that_fits(i64 room, i64 size) { return size >= room ? 1 : room >> log_up(size); }

#endif
