/* A map's steps run on patches: rows and columns of elements, along which every source has constant strides. */
#ifndef SB_CPU_PATCH_H
#define SB_CPU_PATCH_H

#include "core/integers.h"
#include "cpu/mapped.h"
#include "cpu/tuning.h"
#include "element/index.h"

typedef struct patch_source {
  intptr_t start;
  i64 row_step, column_step;
  i64 ahead; /* what to prefetch */
} patch_source;

typedef struct patch {
  i64 rows, columns;
  i64 known_rows; /* the mapping has this many, so their indices can be looked at for prefetching */
  char *out;
  i64 out_row_step, out_column_step;
  patch_source sources[MOST_SOURCES];
} patch;

void compute_patch(const map_reader *r, const patch *p);

/* What is on the steps' stack. A step of 0 repeats, so what is broadcast is stored and computed once. */
typedef struct map_value {
  const char *data;
  i64 size, row_step, column_step;
  i64 ahead;  /* 0 unless it is a source in place */
  char *slot; /* NULL, or the buffer that it keeps from others */

  /* NULL, or the MAP_ROWS whose rows it is, in place: each is moved by what its index says. */
  const map_step *lookup;
  const char *indices;
  i64 index_step;
  i64 rows_ahead, known_rows; /* for prefetching; that many indices can be read */
} map_value;

/* One row, and what to prefetch while it is read. */
typedef struct value_row {
  const char *data, *lead;
} value_row;

/* What an index reads if it names no row. */
extern const char zero_row[MAP_SLOT_BYTES];

const char *row_for_bad_index(const map_step *lookup, const char *table, i64 index);

INLINE i64 index_at(int type, const char *from) { return type == TYPE_I32 ? *(const i32 *)from : *(const i64 *)from; }

INLINE const char *row_for_index(const map_step *lookup, const char *table, i64 index) {
  if (__builtin_expect(is_bad_index(index, lookup->rows), 0)) return row_for_bad_index(lookup, table, index);
  return table + index * lookup->row_stride;
}

/* The row of a lookup that is worth prefetching, or else `otherwise`. */
INLINE const char *later_row(const map_value *v, i64 row, const char *otherwise) {
  if (row >= v->known_rows) return otherwise;
  i64 index = index_at(v->lookup->from, v->indices + row * v->index_step);
  return is_bad_index(index, v->lookup->rows) ? otherwise : v->data + row * v->row_step + index * v->lookup->row_stride;
}

INLINE value_row row_of_value(const map_value *v, i64 row) {
  const char *data = v->data + row * v->row_step;
  if (!v->lookup) return (value_row){data, data + v->ahead};
  data = row_for_index(v->lookup, data, index_at(v->lookup->from, v->indices + row * v->index_step));
  return (value_row){data, later_row(v, row + v->rows_ahead, data)};
}

/* These write `rows` x `columns` elements where `to` says. */
void move_map_value(const kernels *k, const map_value *to, const map_value *from, i64 rows, i64 columns);
void look_up_elements(const map_value *to, const map_step *lookup, const map_value *table, const map_value *indices,
                      i64 rows, i64 columns);

#endif
