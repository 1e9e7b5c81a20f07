#include "cpu/map_machine.h"

#include "cpu/move.h"

enum { MOST_ARGUMENTS = 5 /* of a user's map, with the position */ };

INLINE bool is_single(const map_value *v) { return !v->lookup && !v->row_step && !v->column_step; }

void expand_value(machine *m, map_value *v, extent e) {
  const map_value *copy = place_for(m, v->size, e, false);
  move_map_value(m->kernels, copy, v, e.rows, e.columns);
  replace(m, v, copy);
}

/* A struct in a tensor may lie at any address, but a user's loop wants it aligned. */
static bool is_aligned(const map_value *v) {
  u64 addresses = (uintptr_t)v->data | (u64)v->row_step | (v->lookup ? (u64)v->lookup->row_stride : 0);
  return addresses % (u64)lesser(v->size & -v->size, sizeof(u64)) == 0;
}

/* Copies the arguments that the loop cannot read in place, and says whether it must be called for each row. */
INLINE bool prepare_arguments(machine *m, const step_loop *how, map_value *values, int count, extent e) {
  bool by_rows = false;
  for (map_value *v = values; v < values + count; v++) {
    bool can_read = !how->defined || is_aligned(v);
    if (can_read && (is_flat(v, e) || (how->built_in && is_single(v)))) continue;
    if (can_read && e.columns >= MAP_GROUP && (has_dense_rows(v, e) || (how->built_in && !v->column_step))) {
      by_rows = true;
    } else {
      expand_value(m, v, e);
    }
  }
  return by_rows;
}

/* Pads the arguments to a group. What the padding gives is dropped, and no built-in function can fail. */
static void call_on_few(machine *m, mapper *built_in, char *out, i64 size, mapper_argument *in, int count, i64 length) {
  for (int i = 0; i < count; i++) {
    if (!in[i].mask) continue;
    m->kernels->mappers->repeat(m->groups[i], in[i].data, in[i].size);
    move_bytes(m->groups[i], in[i].data, length * in[i].size);
    in[i].data = m->groups[i];
  }
  built_in(m->groups[MAPPER_ARGUMENTS], in, MAP_GROUP);
  move_bytes(out, m->groups[MAPPER_ARGUMENTS], length * size);
}

INLINE void call_built_in(machine *m, mapper *built_in, const map_value *out, const map_value *values, int count,
                          extent runs, bool by_rows) {
  mapper_argument in[MAPPER_ARGUMENTS];
  bool repeats[MAPPER_ARGUMENTS];
  UNROLLED for (int i = 0; i < count; i++) {
    repeats[i] = by_rows ? !values[i].column_step : is_single(&values[i]);
    in[i] = (mapper_argument){m->groups[i], repeats[i] ? 0 : -1, m->groups[i], values[i].size};
  }
  char *to = (char *)out->data;
  for (i64 row = 0; row < runs.rows; row++) {
    UNROLLED for (int i = 0; i < count; i++) {
      const map_value *v = &values[i];
      if (!repeats[i]) {
        value_row from = row_of_value(v, row);
        in[i].data = from.data;
        in[i].lead = from.lead;
      } else if (!row || v->row_step) {
        m->kernels->mappers->repeat(m->groups[i], v->data + row * v->row_step, v->size);
      }
    }
    if (runs.columns >= MAP_GROUP) {
      built_in(to + row * out->row_step, in, runs.columns);
    } else {
      call_on_few(m, built_in, to, out->size, in, count, runs.columns);
    }
  }
}

static void call_plain(machine *m, const step_loop *how, const map_value *out, const map_value *values, int count,
                       extent runs) {
  const void *in[MOST_ARGUMENTS] = {m->slots, m->slots, m->slots, m->slots, m->slots};
  for (i64 row = 0; row < runs.rows; row++) {
    for (int i = 0; i < count; i++) {
      value_row from = row_of_value(&values[i], row);
      if (from.lead != from.data) prefetch_run(from.lead, runs.columns * values[i].size);
      in[i] = from.data;
    }
    char *to = (char *)out->data + row * out->row_step;
    if (how->converts) {
      how->converts(to, in[0], runs.columns);
    } else {
      const i64 *positions = how->defined->sees_position ? in[count - 1] : m->slots;
      how->defined->loop(to, in, positions, &how->step->parameters, runs.columns);
    }
  }
}

INLINE void apply_inline(machine *m, const step_loop *how, int count, i64 size, bool is_last) {
  map_value *values = m->top - count;
  extent e = extent_of(m, values, count);
  bool by_rows = prepare_arguments(m, how, values, count, e);
  for (int i = 0; i < count; i++) is_last &= values[i].data != m->out.data; /* no loop works in place */
  const map_value *out = place_for(m, size, e, is_last);
  by_rows |= !is_flat(out, e);
  extent runs = by_rows ? e : (extent){1, e.rows * e.columns};
  if (how->built_in) {
    call_built_in(m, how->built_in, out, values, count, runs, by_rows);
  } else {
    call_plain(m, how, out, values, count, runs);
  }
  for (int i = 1; i < count; i++) release(m, &values[i]);
  if (!count) values->slot = NULL;
  replace(m, values, out);
  m->top = values + 1;
}

void apply_plain(machine *m, const step_loop *how, int count, i64 size, bool is_last) {
  apply_inline(m, &(step_loop){NULL, how->converts, how->defined, how->step}, count, size, is_last);
}

void apply_built_in(machine *m, mapper *built_in, int count, i64 size, bool is_last) {
  if (!built_in) __builtin_unreachable();
  const step_loop how = {built_in};
  switch (count) {
    case 1: apply_inline(m, &how, 1, size, is_last); break;
    case 2: apply_inline(m, &how, 2, size, is_last); break;
    default: apply_inline(m, &how, MAPPER_ARGUMENTS, size, is_last); break;
  }
}
