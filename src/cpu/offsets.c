/* These loops are bound by memory even with 16-byte vectors, so they are compiled once. */
#include "cpu/offsets.h"

#include "cpu/device.h"

enum { MAPPED_OFFSETS = 256 /* are computed at once */ };

offset_list list_offsets(const segments *s, i64 rows, bool mirrored) {
  i64 size = SIZE_OF(s->type), per_segment = s->paired ? 2 : 1;
  bool dense = s->ends == s->begins + size && s->step == per_segment * size;
  return (offset_list){s, rows, s->paired ? 2 * s->count : s->count + 1, per_segment, dense, mirrored};
}

void read_offset_maps(const sb_context *ctx, offset_list *list) {
  list->reader = reader_for(ctx, cpu_of(ctx)->kernels, list->segments->begins, false);
}

INLINE i64 value_at(int type, const char *from, i64 index) {
  return type == TYPE_I32 ? ((const i32 *)from)[index] : ((const i64 *)from)[index];
}

INLINE const char *address_of_offset(const segments *s, i64 position) {
  bool is_end = s->paired ? position & 1 : position > 0;
  i64 segment = s->paired ? position >> 1 : position - is_end;
  return (is_end ? s->ends : s->begins) + segment * s->step;
}

INLINE i64 given_offset(const segments *s, i64 position) {
  return value_at(s->type, address_of_offset(s, position), 0);
}

/* Up to MAPPED_OFFSETS of the caller's offsets. Of pairs, the begins are read and then the ends. */
static void compute_offsets(const offset_list *list, i64 *out, i64 first, i64 count) {
  const segments *s = list->segments;
  const i64 each = list->per_segment;
  _Alignas(CACHE_LINE) char buffer[MAPPED_OFFSETS * sizeof(i64)];
  for (i64 part = 0; part < lesser(each, count); part++) {
    const i64 length = divide_up(count - part, each), step = s->paired ? s->step : s->ends - s->begins;
    block b = {(char *)address_of_offset(s, first + part), s->type, {1, 1, length}, {0, 0, step}};
    read_mapped(&list->reader, &b, buffer, length * step);
    for (i64 i = 0; i < length; i++) out[part + i * each] = value_at(s->type, b.data + i * b.strides[COLUMN], 0);
  }
}

static void read_mapped_offsets(const offset_list *list, i64 *out, i64 first, i64 count) {
  if (list->mirrored) first = list->count - first - count;
  for (i64 at = 0; at < count; at += MAPPED_OFFSETS)
    compute_offsets(list, out + at, first + at, lesser(MAPPED_OFFSETS, count - at));
  for (i64 low = 0, high = count - 1; list->mirrored && low <= high; low++, high--) {
    u64 lower = (u64)out[low];
    out[low] = (i64)((u64)list->rows - (u64)out[high]);
    out[high] = (i64)((u64)list->rows - lower);
  }
}

i64 offset_in(const offset_list *list, i64 position) {
  if (list->reader.mapping) {
    i64 offset = 0;
    read_mapped_offsets(list, &offset, position, 1);
    return offset;
  }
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
  if (list->reader.mapping) {
    read_mapped_offsets(list, out, first, count);
  } else if (!list->dense) {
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

INLINE bool is_bad_offset(const offset_list *list, i64 before, i64 offset) {
  return offset < 0 || offset < before || offset > list->rows;
}

static i64 find_bad_mapped_offset(const offset_list *list, i64 begin, i64 end) {
  i64 offsets[MAPPED_OFFSETS] = {0}, before = 0;
  if (begin) compute_offsets(list, &before, begin - 1, 1);
  for (i64 at = begin; at < end; at += MAPPED_OFFSETS) {
    i64 count = lesser(MAPPED_OFFSETS, end - at);
    compute_offsets(list, offsets, at, count);
    for (i64 i = 0; i < count; before = offsets[i++]) {
      if (is_bad_offset(list, before, offsets[i])) return at + i;
    }
  }
  return list->count;
}

i64 find_bad_offset(const offset_list *list, i64 begin, i64 end) {
  const segments *s = list->segments;
  if (begin >= end) return list->count;
  if (list->reader.mapping) return find_bad_mapped_offset(list, begin, end);
  if (list->dense && rises(s, greater(begin, 1), end) && given_offset(s, end - 1) <= list->rows) return list->count;
  i64 before = begin ? given_offset(s, begin - 1) : 0;
  for (i64 position = begin; position < end; position++) {
    i64 offset = given_offset(s, position);
    if (is_bad_offset(list, before, offset)) return position;
    before = offset;
  }
  return list->count;
}
