/* Moving a map's values, and reading those of MAP_ROWS. */
#include "cpu/mappers.h"
#include "cpu/move.h"
#include "cpu/patch.h"

const _Alignas(CACHE_LINE) char zero_row[MAP_SLOT_BYTES] = {0};

const char *row_for_bad_index(const map_step *lookup, const char *table, i64 index) {
  i64 row = row_of_bad_bits(lookup->mode, lookup->from, index, lookup->rows);
  return row < 0 ? zero_row : table + row * lookup->row_stride;
}

static void move_strided(const map_value *to, const map_value *from, i64 rows, i64 columns) {
  int type = SB_BYTES((int)from->size);
  block out = {(char *)to->data, type, {1, rows, columns}, {0, to->row_step, to->column_step}};
  block in = {(char *)from->data, type, {1, rows, columns}, {0, from->row_step, from->column_step}};
  simplify_blocks(&out, &in);
  move_block(&out, &in);
}

static void move_rows(const kernels *k, const map_value *to, const map_value *from, i64 rows, i64 columns) {
  const i64 size = from->size, bytes = columns * size;
  const bool adjacent = from->column_step == size && to->column_step == size;
  for (i64 row = 0; row < rows; row++) {
    char *out = (char *)to->data + row * to->row_step;
    value_row in = row_of_value(from, row);
    if (!adjacent) {
      map_value one = {in.data, size, 0, in.data == zero_row ? 0 : from->column_step};
      move_strided(&(map_value){out, size, 0, to->column_step}, &one, 1, columns);
    } else if (bytes > CACHE_LINE) {
      k->mappers->move(out, &(mapper_argument){in.data, -1, in.lead, size}, columns);
    } else {
      prefetch(in.lead);
      move_bytes(out, in.data, bytes);
    }
  }
}

void move_map_value(const kernels *k, const map_value *to, const map_value *from, i64 rows, i64 columns) {
  const i64 size = from->size, bytes = columns * size;
  const bool adjacent = from->column_step == size && to->column_step == size;
  const bool is_run = !from->lookup && adjacent && to->row_step == bytes;
  if (is_run && from->row_step == bytes) {
    move_rows(k, to, from, 1, rows * columns);
  } else if (is_run && from->row_step == 0) { /* doubles what is there, since the row may be short */
    char *out = (char *)to->data;
    move_bytes(out, from->data, bytes);
    for (i64 done = bytes; done < rows * bytes; done *= 2)
      move_bytes(out + done, out, lesser(done, rows * bytes - done));
  } else if (adjacent || from->lookup) {
    move_rows(k, to, from, rows, columns);
  } else {
    move_strided(to, from, rows, columns);
  }
}

typedef struct lookup_run {
  char *out;
  const char *table, *indices;
  i64 out_step, table_step, index_step, count, ahead;
} lookup_run;

/* The loads do not wait for each other, so the processor has as many in flight as prefetching would give it. */
INLINE void look_up_run(int index_type, i64 size, const map_step *s, const lookup_run *run, i64 first) {
  const lookup_run r = *run;
  for (i64 i = first; i < r.count; i++) {
    const char *from = row_for_index(s, r.table + i * r.table_step, index_at(index_type, r.indices + i * r.index_step));
    move_bytes(r.out + i * r.out_step, from, size);
  }
}

/* For three dense arrays, a cache line of indices at a time, until one is bad. Says how many it did. */
INLINE i64 look_up_dense(int index_type, i64 size, i64 rows, const lookup_run *run) {
  const lookup_run r = *run;
  const i64 index_size = SIZE_OF(index_type), each = CACHE_LINE / index_size;
  i64 done = 0;
  for (; done + each <= r.count; done += each) {
    const char *indices = r.indices + done * index_size;
    prefetch(indices + r.ahead);
    UNROLLED for (i64 i = 0; i < each; i++) {
      i64 index = index_at(index_type, indices + i * index_size);
      if (__builtin_expect(is_bad_index(index, rows), 0)) return done;
      memcpy(r.out + (done + i) * size, r.table + index * size, (size_t)size);
    }
  }
  return done;
}

INLINE void look_up_sized(int index_type, i64 size, const map_step *s, const lookup_run *r) {
  bool dense = r->out_step == size && s->row_stride == size && !r->table_step && r->index_step == SIZE_OF(index_type);
  if (size == 4) {
    look_up_run(index_type, 4, s, r, dense ? look_up_dense(index_type, 4, s->rows, r) : 0);
  } else if (size == 8) {
    look_up_run(index_type, 8, s, r, dense ? look_up_dense(index_type, 8, s->rows, r) : 0);
  } else {
    look_up_run(index_type, size, s, r, 0);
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
  inner.ahead = indices->ahead;
  for (i64 i = 0; i < outer.count; i++) {
    inner.out = (char *)to->data + i * outer.out_step;
    inner.table = table->data + i * outer.table_step;
    inner.indices = indices->data + i * outer.index_step;
    if (lookup->from == TYPE_I32) {
      look_up_sized(TYPE_I32, to->size, lookup, &inner);
    } else {
      look_up_sized(TYPE_I64, to->size, lookup, &inner);
    }
  }
}
