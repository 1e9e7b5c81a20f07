/* The order of a sort, one key at a time, for searches on the host in keys that are sorted already. */
#ifndef SB_CORE_KEY_ORDER_H
#define SB_CORE_KEY_ORDER_H

#include "core/sort_task.h"
#include "element/merge.h"

/* A key's grade rises along a sorted row, and keys tie if their grades are equal. It has high_bit - low_bit bits. */
static inline u64 grade_at(const sort_task *order, const char *keys, i64 i) {
  const int size = SIZE_OF(order->type);
  const u64 key = sort_key(order->type, load_word(keys + i * size, size)) ^ (order->descending ? ~0ull : 0);
  return key << (64 - order->high_bit) >> (64 - order->high_bit + order->low_bit);
}

/* The first of the sorted keys in [begin, end) whose grade is above `limit`, or `end`. */
static inline i64 first_above(const sort_task *order, const char *keys, i64 begin, i64 end, u64 limit) {
  for (i64 count = end - begin; count > 0; count /= 2) {
    begin += grade_at(order, keys, begin + count / 2) <= limit ? count - count / 2 : 0;
  }
  return begin;
}

#endif
