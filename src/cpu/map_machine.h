/* The stack on which a map's steps run, for one chunk of a patch. A value is copied only if a loop cannot read it where
   it lies. */
#ifndef SB_CPU_MAP_MACHINE_H
#define SB_CPU_MAP_MACHINE_H

#include <stdalign.h>

#include "cpu/mappers.h"
#include "cpu/patch.h"

typedef struct machine {
  const kernels *kernels;
  const patch *patch;
  i64 row, column, rows, columns; /* the chunk */
  map_value out, result;          /* where the chunk goes, and what a step is making */
  map_value *top;                 /* the first free place on the stack */
  int free_count;
  char *free_slots[MOST_DEPTH + 1];
  map_value stack[MOST_DEPTH + 1]; /* with a table */
  alignas(CACHE_LINE) char groups[MAPPER_ARGUMENTS + 1][MAP_GROUP * LARGEST_STRUCT];
  alignas(CACHE_LINE) char slots[MAP_BYTES];
} machine;

/* One of three kinds of loop. */
typedef struct step_loop {
  mapper *built_in;
  converter *converts;
  const defined_map *defined;
  const map_step *step;
} step_loop;

/* The part of a chunk in which a step's results differ. */
typedef struct extent {
  i64 rows, columns;
} extent;

INLINE extent extent_of(const machine *m, const map_value *values, int count) {
  extent e = {1, 1};
  for (const map_value *v = values; v < values + count; v++) {
    if (v->row_step || v->lookup) e.rows = m->rows;
    if (v->column_step) e.columns = m->columns;
  }
  return e;
}

/* Values are set field by field: a copy of a whole one, just written, would wait for all stores before it. */
INLINE void set_value(map_value *v, const void *data, i64 size, i64 row_step, i64 column_step, char *slot) {
  v->data = data;
  v->size = size;
  v->row_step = row_step;
  v->column_step = column_step;
  v->ahead = 0;
  v->slot = slot;
  v->lookup = NULL;
}

INLINE void set_to_slot(machine *m, map_value *v, i64 size, extent e) {
  char *slot = m->free_slots[--m->free_count];
  set_value(v, slot, size, e.rows > 1 ? e.columns * size : 0, e.columns > 1 ? size : 0, slot);
}

INLINE void release(machine *m, const map_value *v) {
  if (v->slot) m->free_slots[m->free_count++] = v->slot;
}

INLINE bool has_dense_rows(const map_value *v, extent e) { return e.columns == 1 || v->column_step == v->size; }

INLINE bool is_flat(const map_value *v, extent e) {
  return !v->lookup && has_dense_rows(v, e) && (e.rows == 1 || v->row_step == e.columns * v->size);
}

/* The last step writes the patch's results itself, if it can. */
INLINE const map_value *place_for(machine *m, i64 size, extent e, bool is_last) {
  bool is_whole = is_last && e.rows == m->rows && e.columns == m->columns;
  if (is_whole && (is_flat(&m->out, e) || (has_dense_rows(&m->out, e) && e.columns >= MAP_GROUP))) return &m->out;
  set_to_slot(m, &m->result, size, e);
  return &m->result;
}

INLINE void replace(machine *m, map_value *v, const map_value *result) {
  release(m, v);
  set_value(v, result->data, result->size, result->row_step, result->column_step, result->slot);
}

/* Replaces a value with a dense copy of that extent. */
void expand_value(machine *m, map_value *v, extent e);

/* Both replace the top `count` values with a loop's results, which have `size` bytes. */
void apply_built_in(machine *m, mapper *built_in, int count, i64 size, bool is_last);
void apply_plain(machine *m, const step_loop *how, int count, i64 size, bool is_last);

#endif
