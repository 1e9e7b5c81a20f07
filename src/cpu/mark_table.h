/* All the marks of a strand, kept so that any stretch of it can be placed without waiting for those before it. */
#ifndef SB_CPU_MARK_TABLE_H
#define SB_CPU_MARK_TABLE_H

#include "cpu/marks.h"

typedef struct mark_table {
  const classifiers *classifiers;
  u64 *marks;
  i64 *counts; /* of the marks before every few words */
  i64 total;
} mark_table;

/* In scratch. */
sb_status make_mark_table(sb_context *ctx, const strand *flags, mark_table *t);

/* `position` may be the strand's length. */
i64 marks_before(const mark_table *t, i64 position);

/* Sets all but `before`. The length is 1 to CHUNK_MARKS. */
void read_marks(const mark_table *t, i64 first, i64 length, marked_chunk *c);

#endif
