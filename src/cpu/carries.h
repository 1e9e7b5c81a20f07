/* The totals of the tiles so far, as a binary counter: one subtree for each bit of their number. A total is a row of
   elements, one for each line. */
#ifndef SB_CPU_CARRIES_H
#define SB_CPU_CARRIES_H

#include <stdalign.h>

#include "core/integers.h"
#include "cpu/arithmetic.h"
#include "cpu/tuning.h"

typedef struct carries {
  const arithmetic *arithmetic;
  i64 row_bytes;
  i64 period; /* each subtree is kept repeated to this many bytes, so that narrow rows fill whole vectors */
  u64 count;
  alignas(CACHE_LINE) char levels[CARRY_BYTES + WIDEST_VECTOR];
} carries;

/* The widest period, up to `wanted`, that leaves room for counting to `most`. Both periods are powers of two. */
INLINE i64 widest_period(i64 wanted, i64 most) {
  while (wanted * bit_length(most) > CARRY_BYTES) wanted /= 2;
  return wanted;
}

INLINE void start_carries(carries *c, const arithmetic *with, i64 row_bytes, i64 period) {
  c->arithmetic = with;
  c->row_bytes = row_bytes;
  c->period = period;
  c->count = 0;
}

INLINE left_subtrees subtrees_at(const carries *c, u64 levels) { return (left_subtrees){c->levels, c->period, levels}; }

/* Combines the rows at `in` with all the tiles so far. NaNs come out canonical. */
INLINE void join_carries(const carries *c, char *out, const char *in, i64 bytes) {
  left_subtrees left = subtrees_at(c, c->count);
  join_with(c->arithmetic, out, in, bytes, &left);
}

/* Sets one subtree, but not the count. */
void set_carry(carries *c, int level, const char *subtree);

/* Where the next tile's subtree will be kept. Its total may be put there for prepare_carry. */
INLINE char *next_carry(carries *c) { return c->levels + lowest_bit(~c->count) * c->period; }

/* Prepares for one more tile without disturbing the present subtrees. It counts once `count` is raised. */
void prepare_carry(carries *c, const char *total);

INLINE void push_carry(carries *c, const char *total) {
  prepare_carry(c, total);
  c->count++;
}

/* The tree of all the tiles so far, of which there is at least one. */
void total_carries(const carries *c, char *out);

#endif
