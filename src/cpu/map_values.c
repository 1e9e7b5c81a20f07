/* Moving a map's values, and reading those of MAP_ROWS. */
#include "cpu/mappers.h"
#include "cpu/move.h"
#include "cpu/patch.h"
#include "element/index.h"

enum { MOST_ROWS_AHEAD = 32 };

static const _Alignas(CACHE_LINE) char zeros[MAP_SLOT_BYTES];

INLINE i64 index_at(int type, const char *from) { return type == TYPE_I32 ? *(const i32 *)from : *(const i64 *)from; }

static const char *row_for_bad_index(const map_step *lookup, const char *table, i64 index) {
  i64 row = row_of_bad_index(lookup->mode, index, lookup->rows);
  return row < 0 ? zeros : table + row * lookup->row_stride;
}

value_row looked_up_row(const map_value *v, i64 row, i64 columns, i64 known) {
  const map_step *s = v->lookup;
  const char *table = v->data + row * v->row_step;
  i64 index = index_at(s->from, v->indices + row * v->index_step);
  value_row found;
  found.data = is_bad_index(index, s->rows) ? row_for_bad_index(s, table, index) : table + index * s->row_stride;
  found.lead = found.data;
  i64 later = row + lesser(power_that_fits(PREFETCH_BYTES, columns * v->size), MOST_ROWS_AHEAD);
  if (later >= known) return found;
  index = index_at(s->from, v->indices + later * v->index_step);
  if (is_bad_index(index, s->rows)) return found;
  found.lead = v->data + later * v->row_step + index * s->row_stride;
  prefetch(found.lead + (columns - 1) * v->column_step); /* one more line, if the row is not aligned */
  return found;
}

static void move_strided(const map_value *to, const map_value *from, i64 rows, i64 columns) {
  int type = SB_BYTES((int)from->size);
  block out = {(char *)to->data, type, {1, rows, columns}, {0, to->row_step, to->column_step}};
  block in = {(char *)from->data, type, {1, rows, columns}, {0, from->row_step, from->column_step}};
  simplify_blocks(&out, &in);
  move_block(&out, &in);
}

static void move_rows(const kernels *k, const map_value *to, const map_value *from, i64 rows, i64 columns, i64 known) {
  const i64 size = from->size, bytes = columns * size;
  const bool adjacent = from->column_step == size && to->column_step == size;
  for (i64 row = 0; row < rows; row++) {
    char *out = (char *)to->data + row * to->row_step;
    value_row in = row_of_value(from, row, columns, known);
    if (!adjacent) {
      map_value one = {in.data, size, 0, in.data == zeros ? 0 : from->column_step};
      move_strided(&(map_value){out, size, 0, to->column_step}, &one, 1, columns);
    } else if (bytes > CACHE_LINE) {
      k->mappers->move(out, &(mapper_argument){in.data, -1, in.lead, size}, columns);
    } else {
      prefetch(in.lead);
      move_bytes(out, in.data, bytes);
    }
  }
}

void move_map_value(const kernels *k, const map_value *to, const map_value *from, i64 rows, i64 columns, i64 known) {
  const i64 size = from->size, bytes = columns * size;
  const bool adjacent = from->column_step == size && to->column_step == size;
  const bool is_run = !from->lookup && adjacent && to->row_step == bytes;
  if (is_run && from->row_step == bytes) {
    move_rows(k, to, from, 1, rows * columns, known);
  } else if (is_run && from->row_step == 0) { /* doubles what is there, since the row may be short */
    char *out = (char *)to->data;
    move_bytes(out, from->data, bytes);
    for (i64 done = bytes; done < rows * bytes; done *= 2)
      move_bytes(out + done, out, lesser(done, rows * bytes - done));
  } else if (adjacent || from->lookup) {
    move_rows(k, to, from, rows, columns, known);
  } else {
    move_strided(to, from, rows, columns);
  }
}

typedef struct lookup_run {
  char *out;
  const char *table, *indices;
  i64 out_step, table_step, index_step, count;
} lookup_run;

/* The loads do not wait for each other, so the processor has as many in flight as prefetching would give it. */
INLINE void look_up_run(int index_type, i64 size, const map_step *s, lookup_run r) {
  const i64 rows = s->rows, row_stride = s->row_stride;
  _Pragma("GCC unroll 4") for (i64 i = 0; i < r.count; i++) {
    i64 index = index_at(index_type, r.indices + i * r.index_step);
    const char *table = r.table + i * r.table_step;
    const char *from = __builtin_expect(is_bad_index(index, rows), 0) ? row_for_bad_index(s, table, index)
                                                                      : table + index * row_stride;
    move_bytes(r.out + i * r.out_step, from, size);
  }
}

INLINE void look_up_sized(int index_type, i64 size, const map_step *s, lookup_run r) {
  const i64 index_size = SIZE_OF(index_type);
  const bool is_plain = r.out_step == size && r.table_step == 0 && r.index_step == index_size;
  if (is_plain && size == 4) {
    look_up_run(index_type, 4, s, (lookup_run){r.out, r.table, r.indices, 4, 0, index_size, r.count});
  } else if (is_plain && size == 8) {
    look_up_run(index_type, 8, s, (lookup_run){r.out, r.table, r.indices, 8, 0, index_size, r.count});
  } else {
    look_up_run(index_type, size, s, r);
  }
}

static bool merges(const map_value *v, i64 columns) { return v->row_step == columns * v->column_step; }

void look_up_elements(const map_value *to, const map_step *lookup, const map_value *table, const map_value *indices,
                      i64 rows, i64 columns) {
  if (merges(to, columns) && merges(table, columns) && merges(indices, columns)) {
    columns *= rows;
    rows = 1;
  }
  lookup_run across = {.out_step = to->column_step, table->column_step, indices->column_step, columns};
  lookup_run down = {.out_step = to->row_step, table->row_step, indices->row_step, rows};
  bool turns = columns < TINY_LINE && rows > columns; /* the inner loop should be the long one */
  lookup_run inner = turns ? down : across, outer = turns ? across : down;
  for (i64 i = 0; i < outer.count; i++) {
    inner.out = (char *)to->data + i * outer.out_step;
    inner.table = table->data + i * outer.table_step;
    inner.indices = indices->data + i * outer.index_step;
    if (lookup->from == TYPE_I32) {
      look_up_sized(TYPE_I32, to->size, lookup, inner);
    } else {
      look_up_sized(TYPE_I64, to->size, lookup, inner);
    }
  }
}
