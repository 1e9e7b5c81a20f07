/* Moving and updating the rows of a matrix that a list names, one strip of columns at a time. */
#ifndef SB_CPU_LISTED_ROWS_H
#define SB_CPU_LISTED_ROWS_H

#include "cpu/stage.h"

/* The first `count` rows are meant. Those up to `known` may be read too, and are prefetched. */
typedef struct row_list {
  const char *rows;
  int type; /* TYPE_I32 or TYPE_I64 */
  i64 count, known;
} row_list;

INLINE i64 listed_row(const row_list *list, i64 i) {
  return list->type == TYPE_I32 ? ((const i32 *)list->rows)[i] : ((const i64 *)list->rows)[i];
}

INLINE row_list part_of_list(const row_list *list, i64 first, i64 count) {
  return (row_list){list->rows + first * SIZE_OF(list->type), list->type, count, list->known - first};
}

/* Columns of any size. */
typedef struct matrix_strip {
  char *data;
  i64 row_step, column_step, columns, column_bytes;
} matrix_strip;

INLINE matrix_strip strip_of(const side *s, i64 column, i64 columns, i64 column_bytes) {
  return (matrix_strip){s->data + column * s->inner, s->axis, s->inner, columns, column_bytes};
}

/* Moves a run of `count` elements of `size` bytes. */
void move_strided(char *out, i64 out_step, const char *in, i64 in_step, i64 count, i64 size);

/* How many such runs ahead to prefetch; 0 if their elements are too far apart for that. */
INLINE i64 runs_ahead(i64 step, i64 count) {
  return magnitude(step) > CACHE_LINE ? 0 : power_that_fits(PREFETCH_BYTES, magnitude(step) * count + 2 * CACHE_LINE);
}

INLINE void prefetch_strided(const char *first, i64 step, i64 count) {
  const i64 reach = lesser(magnitude(step) * (count - 1), PREFETCH_BYTES);
  prefetch_run(step < 0 ? first - reach : first, reach + 1);
}

/* In the order of the lists, which have one count. A NULL list names the rows from 0 on. */
void move_listed(const matrix_strip *to, const row_list *to_rows, const matrix_strip *from, const row_list *from_rows);

/* A dense copy in the stage's next buffer. */
block gather_listed(stage *st, const side *from, const row_list *rows, i64 column, i64 columns);

/* Joins dense `totals` of the arithmetic's type to the listed rows, on their right. They lie outside the stage, would
   fit in it, and are used up. */
void join_listed(stage *st, const arithmetic *a, const side *out, const row_list *rows, i64 column, block *totals);

#endif
