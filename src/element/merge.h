/* The stable merge of two sorted runs. Any place of the result can be found alone, by a search. */
#ifndef SB_ELEMENT_MERGE_H
#define SB_ELEMENT_MERGE_H

#include "element/key.h"
#include "element/merge_task.h"

/* The entries that take part are `begin` to `middle` - 1, and from there to `end` - 1. */
typedef struct merge_runs {
  i64 begin, middle, end;
} merge_runs;

INLINE merge_runs runs_of(const merge_task *m) {
  merge_runs r = {0, m->middle, limited(m->count, &m->limit)};
  if (m->span) {
    r.end = capped_length(m->span->end - m->first, r.end);
    r.begin = capped_length(m->span->begin - m->first, r.end);
  }
  r.middle = r.begin + capped_length(r.middle - r.begin, r.end - r.begin);
  return r;
}

INLINE u64 load_word(const char *at, int size) {
  return size == 8 ? *(const u64 *)at : size == 4 ? *(const u32 *)at : size == 2 ? *(const u16 *)at : *(const u8 *)at;
}

INLINE void store_word(char *at, int size, u64 x) {
  if (size == 8) *(u64 *)at = x;
  if (size == 4) *(u32 *)at = (u32)x;
  if (size == 2) *(u16 *)at = (u16)x;
  if (size == 1) *(u8 *)at = (u8)x;
}

/* Here and below `type` is the task's, as a constant. */
INLINE u64 left_key(int type, const merge_task *m, i64 i) {
  return load_word(m->left.keys + i * m->left.key_step, SIZE_OF(type));
}

INLINE u64 right_key(int type, const merge_task *m, i64 i) {
  return load_word(m->right.keys + (i - m->middle) * m->right.key_step, SIZE_OF(type));
}

INLINE bool is_in_order(int type, const merge_task *m, u64 left, u64 right) {
  return ((sort_key(type, left) ^ m->flip) & m->mask) <= ((sort_key(type, right) ^ m->flip) & m->mask);
}

/* The first left entry that goes to `place` or later. It is known to be from `low` to `high`. */
INLINE i64 find_next_left(int type, const merge_task *m, merge_runs r, i64 place, i64 low, i64 high) {
  if (low < place - (r.end - r.middle)) low = place - (r.end - r.middle);
  if (high > r.middle) high = r.middle;
  while (low < high) {
    i64 i = low + (i64)((u64)(high - low) / 2);
    bool is_before = is_in_order(type, m, left_key(type, m, i), right_key(type, m, r.middle + place - i - 1));
    low = is_before ? i + 1 : low;
    high = is_before ? high : i;
  }
  return low;
}

/* Gives a place its key, from its next left entry or else the right one. Returns all ones if it was the left: the
   choice is as good as random, so it is made with a mask. `has_both` says that neither run has ended. */
INLINE u64 merge_key(int type, const merge_task *m, merge_runs r, bool has_both, i64 place, i64 i) {
  const i64 j = r.middle + place - i;
  const bool has_left = has_both || i < r.middle, has_right = has_both || j < r.end;
  const u64 left = has_left ? left_key(type, m, i) : 0, right = has_right ? right_key(type, m, j) : 0;
  const u64 is_left = -(u64)(has_left && has_right ? is_in_order(type, m, left, right) : has_left);
  store_word(m->out.keys + place * m->out.key_step, SIZE_OF(type), (left & is_left) | (right & ~is_left));
  return is_left;
}

/* Where the value of that key is. */
INLINE const char *merged_value(const merge_task *m, merge_runs r, i64 place, i64 i, u64 is_left) {
  const u64 left = (u64)m->left.values + (u64)(i * m->left.value_step);
  const u64 right = (u64)m->right.values + (u64)((r.middle + place - i - m->middle) * m->right.value_step);
  return (const char *)((left & is_left) | (right & ~is_left));
}

#endif
