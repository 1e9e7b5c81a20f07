/* Arithmetic on sizes. Small calls cannot afford divisions, so these avoid them where they can. */
#ifndef SB_CPU_INTEGERS_H
#define SB_CPU_INTEGERS_H

#include "element/types.h"

INLINE i64 smaller(i64 a, i64 b) { return a < b ? a : b; }
INLINE i64 larger(i64 a, i64 b) { return a > b ? a : b; }
INLINE i64 magnitude_of(i64 a) { return a < 0 ? -a : a; }

/* These take positive numbers. */
INLINE int lowest_bit(u64 a) { return __builtin_ctzll(a); }
INLINE int bit_length(i64 a) { return 64 - __builtin_clzll((u64)a); }
INLINE bool is_power_of_two(i64 a) { return (a & (a - 1)) == 0; }
INLINE i64 divide_up(i64 a, i64 b) { return a <= b ? 1 : (a - 1) / b + 1; }

/* How many things of `size` fit in `room`, rounded down to a power of two; at least 1. `room` is a power of two. */
INLINE i64 power_that_fits(i64 room, i64 size) { return size >= room ? 1 : room >> (bit_length(2 * size - 1) - 1); }

#endif
