/* A map's steps run on patches: rows and columns of elements, along which every source has constant strides. */
#ifndef SB_CPU_PATCH_H
#define SB_CPU_PATCH_H

#include "core/integers.h"
#include "cpu/mapped.h"
#include "cpu/tuning.h"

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
} map_value;

/* One row, and what to prefetch while it is read. */
typedef struct value_row {
  const char *data, *lead;
} value_row;

/* A row that an index does not name is zeros, which must be adjacent. The first `known` indices can be read. */
value_row looked_up_row(const map_value *v, i64 row, i64 columns, i64 known);

INLINE value_row row_of_value(const map_value *v, i64 row, i64 columns, i64 known) {
  if (v->lookup) return looked_up_row(v, row, columns, known);
  const char *data = v->data + row * v->row_step;
  return (value_row){data, data + v->ahead};
}

INLINE void prefetch_run(const char *from, i64 bytes) {
  for (i64 at = 0; at < bytes; at += CACHE_LINE) prefetch(from + at);
}

/* These write `rows` x `columns` elements where `to` says. */
void move_map_value(const kernels *k, const map_value *to, const map_value *from, i64 rows, i64 columns, i64 known);
void look_up_elements(const map_value *to, const map_step *lookup, const map_value *table, const map_value *indices,
                      i64 rows, i64 columns);

#endif
