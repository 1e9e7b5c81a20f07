/* The second half of a histogram: a list of bins raises their counters. */
#ifndef SB_CPU_COUNTERS_H
#define SB_CPU_COUNTERS_H

#include "cpu/binner.h"

/* Integers of 4 or 8 bytes, `step` bytes apart. */
typedef struct counters {
  char *data;
  i64 size, step;
} counters;

INLINE void add_to_counter(i64 size, char *counter, u32 amount) {
  if (size == sizeof(u64)) {
    *(u64 *)counter += amount;
  } else {
    *(u32 *)counter += amount;
  }
}

/* Runs of memory, `pitch` bytes apart, that will be read soon. They need not exist. */
typedef struct upcoming {
  const char *data;
  i64 runs, bytes, pitch;
} upcoming;

/* Meanwhile prefetches `next`, since counting itself leaves memory idle. */
void raise_counters(const classifiers *k, counters c, const bin_list *list, i64 count, const upcoming *next);

/* Adds `rows` rows of `count`, which are `pitch` entries apart in the table and `row_step` bytes apart in `c`. */
void add_tables(counters c, i64 row_step, const u32 *table, i64 pitch, i64 rows, i64 count);

INLINE void add_table(counters c, const u32 *table, i64 count) { add_tables(c, 0, table, 0, 1, count); }

#endif
