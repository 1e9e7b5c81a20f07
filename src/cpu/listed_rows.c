#include "cpu/listed_rows.h"

#include "cpu/move.h"

enum { MOST_ROWS_AHEAD = 32 };

INLINE char *row_in(const matrix_strip *s, const row_list *list, i64 i) {
  return s->data + (list ? listed_row(list, i) : i) * s->row_step;
}

INLINE void prefetch_row(const matrix_strip *s, const row_list *list, i64 i, i64 bytes) {
  if (!list || i >= list->known) return;
  const char *row = row_in(s, list, i);
  for (i64 at = 0; at < lesser(bytes, PREFETCH_BYTES); at += CACHE_LINE) prefetch(row + at);
  if (bytes > 8) prefetch(row + bytes - 1);
}

/* Takes copies, which its stores cannot change. */
INLINE void move_adjacent(matrix_strip to, const row_list *to_rows, matrix_strip from, const row_list *from_rows,
                          i64 count, i64 bytes) {
  i64 ahead = lesser(power_that_fits(PREFETCH_BYTES, bytes), MOST_ROWS_AHEAD);
  for (i64 i = 0; i < count; i++) {
    prefetch_row(&from, from_rows, i + ahead, bytes);
    if (from_rows) prefetch_row(&to, to_rows, i + ahead, bytes); /* or else they have just been gathered */
    move_bytes(row_in(&to, to_rows, i), row_in(&from, from_rows, i), bytes);
  }
}

INLINE void move_sized(const matrix_strip *to, const row_list *to_rows, const matrix_strip *from,
                       const row_list *from_rows, i64 count, i64 bytes) {
  if (bytes == 4) {
    move_adjacent(*to, to_rows, *from, from_rows, count, 4);
  } else if (bytes == 8) {
    move_adjacent(*to, to_rows, *from, from_rows, count, 8);
  } else {
    move_adjacent(*to, to_rows, *from, from_rows, count, bytes);
  }
}

void move_strided(char *out, i64 out_step, const char *in, i64 in_step, i64 count, i64 size) {
  const int type = (int)SB_BYTES(size);
  move_block(&(block){out, type, {1, 1, count}, {0, 0, out_step}},
             &(block){(char *)in, type, {1, 1, count}, {0, 0, in_step}});
}

static void move_row_by_row(const matrix_strip *to, const row_list *to_rows, const matrix_strip *from,
                            const row_list *from_rows, i64 count) {
  const i64 ahead = runs_ahead(from->column_step, to->columns);
  for (i64 i = 0; i < count; i++) {
    if (from_rows && i + ahead < from_rows->known) {
      prefetch_strided(row_in(from, from_rows, i + ahead), from->column_step, to->columns);
    }
    move_strided(row_in(to, to_rows, i), to->column_step, row_in(from, from_rows, i), from->column_step, to->columns,
                 to->column_bytes);
  }
}

static bool is_compact(const matrix_strip *s) { return magnitude(s->column_step) <= CACHE_LINE; }

static bool is_adjacent(const matrix_strip *s) { return s->columns == 1 || s->column_step == s->column_bytes; }

void move_listed(const matrix_strip *to, const row_list *to_rows, const matrix_strip *from, const row_list *from_rows) {
  row_list targets = to_rows ? *to_rows : *from_rows, sources = from_rows ? *from_rows : *to_rows;
  bool adjacent = is_adjacent(to) && is_adjacent(from);
  if (!adjacent && to->columns >= TINY_LINE && is_compact(to) && is_compact(from)) {
    return move_row_by_row(to, to_rows, from, from_rows, targets.count);
  }
  i64 bytes = adjacent ? to->columns * to->column_bytes : to->column_bytes;
  matrix_strip out = *to, in = *from;
  for (i64 column = 0; column < (adjacent ? 1 : to->columns); column++) {
    out.data = to->data + column * to->column_step;
    in.data = from->data + column * from->column_step;
    if (!to_rows) {
      move_sized(&out, NULL, &in, &sources, sources.count, bytes);
    } else if (!from_rows) {
      move_sized(&out, &targets, &in, NULL, targets.count, bytes);
    } else {
      move_sized(&out, &targets, &in, &sources, targets.count, bytes);
    }
  }
}

static matrix_strip strip_of_block(const block *b) {
  return (matrix_strip){b->data, b->strides[ROW], b->strides[COLUMN], b->shape[COLUMN], dtype_size(b->type)};
}

block gather_listed(stage *st, const side *from, const row_list *rows, i64 column, i64 columns) {
  block gathered = dense_block(next_buffer(st), from->type, 1, rows->count, columns);
  matrix_strip to = strip_of_block(&gathered), source = strip_of(from, column, columns, dtype_size(from->type));
  move_listed(&to, NULL, &source, rows);
  return gathered;
}

void join_listed(stage *st, const arithmetic *a, const side *out, const row_list *rows, i64 column, block *totals) {
  i64 columns = totals->shape[COLUMN], bytes = elements_in(totals) * dtype_size(a->type);
  block old = gather_listed(st, out, rows, column, columns);
  load_block(st, &old, a, true);
  if (a->combiner && a->combiner->add) { /* the same, in a tighter loop */
    a->combiner->add(totals->data, (const char *[]){old.data, totals->data}, 2, bytes, 0);
  } else {
    join_with(a, totals->data, totals->data, bytes, &(left_subtrees){old.data, bytes, 1});
  }
  convert_block(st, totals, out->type);
  matrix_strip to = strip_of(out, column, columns, dtype_size(out->type)), results = strip_of_block(totals);
  move_listed(&to, rows, &results, NULL);
}
