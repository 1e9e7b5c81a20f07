/* These loops are bound by memory even with 16-byte vectors, so they are compiled once. */
#include "cpu/offsets.h"

offset_list list_offsets(const segments *s, i64 rows, bool mirrored) {
  i64 size = SIZE_OF(s->type), per_segment = s->paired ? 2 : 1;
  bool dense = s->ends == s->begins + size && s->step == per_segment * size;
  return (offset_list){s, rows, s->paired ? 2 * s->count : s->count + 1, per_segment, dense, mirrored};
}

INLINE i64 value_at(int type, const char *from, i64 index) {
  return type == TYPE_I32 ? ((const i32 *)from)[index] : ((const i64 *)from)[index];
}

INLINE i64 given_offset(const segments *s, i64 position) {
  bool is_end = s->paired ? position & 1 : position > 0;
  i64 segment = s->paired ? position >> 1 : position - is_end;
  return value_at(s->type, (is_end ? s->ends : s->begins) + segment * s->step, 0);
}

i64 offset_in(const offset_list *list, i64 position) {
  if (!list->mirrored) return given_offset(list->segments, position);
  return (i64)((u64)list->rows - (u64)given_offset(list->segments, list->count - 1 - position));
}

INLINE void read_dense(int type, const offset_list *list, i64 *restrict out, i64 first, i64 count) {
  const char *from = list->segments->begins;
  i64 rows = list->rows, last = list->count - 1 - first;
  if (list->mirrored) {
    for (i64 i = 0; i < count; i++) out[i] = rows - value_at(type, from, last - i);
  } else {
    for (i64 i = 0; i < count; i++) out[i] = value_at(type, from, first + i);
  }
}

void read_offsets(const offset_list *list, i64 *restrict out, i64 first, i64 count) {
  if (!list->dense) {
    for (i64 i = 0; i < count; i++) out[i] = offset_in(list, first + i);
  } else if (list->segments->type == SB_I32) {
    read_dense(TYPE_I32, list, out, first, count);
  } else {
    read_dense(TYPE_I64, list, out, first, count);
  }
}

/* Whether no value from `begin` up to `end` is negative or below the one before. Differences of such values cannot
   overflow, so sign bits tell, and SSE2 needs no comparison of 64 bits. */
static bool rises(const segments *s, i64 begin, i64 end) {
  if (s->type == SB_I32) {
    const u32 *x = (const u32 *)s->begins;
    u32 signs = x[begin - 1];
    for (i64 i = begin; i < end; i++) signs |= x[i] | (x[i] - x[i - 1]);
    return !(signs >> 31);
  }
  const u64 *x = (const u64 *)s->begins;
  u64 signs = x[begin - 1];
  for (i64 i = begin; i < end; i++) signs |= x[i] | (x[i] - x[i - 1]);
  return !(signs >> 63);
}

i64 find_bad_offset(const offset_list *list, i64 begin, i64 end) {
  const segments *s = list->segments;
  if (begin >= end) return list->count;
  if (list->dense && rises(s, greater(begin, 1), end) && given_offset(s, end - 1) <= list->rows) return list->count;
  i64 before = begin ? given_offset(s, begin - 1) : 0;
  for (i64 position = begin; position < end; position++) {
    i64 offset = given_offset(s, position);
    if (offset < 0 || offset < before || offset > list->rows) return position;
    before = offset;
  }
  return list->count;
}
