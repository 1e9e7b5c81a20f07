/* Reading and checking the offsets of segments. */
#ifndef SB_CPU_OFFSETS_H
#define SB_CPU_OFFSETS_H

#include "core/integers.h"
#include "cpu/mapped.h"

/* The offsets as one list: a segment's begin is at `per_segment` times its number, and its end comes next. */
typedef struct offset_list {
  const segments *segments;
  i64 rows, count, per_segment;
  bool dense;    /* the list lies in memory as it is */
  bool mirrored; /* it is read from its end, and counts rows from theirs */
  map_reader reader;
} offset_list;

offset_list list_offsets(const segments *s, i64 rows, bool mirrored);

/* For offsets that may be mapped. */
void read_offset_maps(const sb_context *ctx, offset_list *list);

/* An offset that is not checked yet may give any value. */
i64 offset_in(const offset_list *list, i64 position);

INLINE i64 begin_of(const offset_list *list, i64 segment) { return offset_in(list, segment * list->per_segment); }
INLINE i64 end_of(const offset_list *list, i64 segment) { return offset_in(list, segment * list->per_segment + 1); }

void read_offsets(const offset_list *list, i64 *restrict out, i64 first, i64 count);

/* The lowest bad position from `begin` up to `end`, or list->count. Positions here are the caller's, never mirrored. */
i64 find_bad_offset(const offset_list *list, i64 begin, i64 end);

#endif
