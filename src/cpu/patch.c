/* The steps of a map, run on one chunk of a patch at a time so that their values stay in L1. A value is copied only if
   a loop cannot read it where it lies. */
#include "cpu/patch.h"

#include "cpu/mappers.h"
#include "cpu/move.h"
#include "cpu/stage.h"

enum { MOST_ARGUMENTS = 5 /* of a user's map, with the position */, MOST_ROWS_AHEAD = 32 };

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

INLINE bool is_single(const map_value *v) { return !v->lookup && !v->row_step && !v->column_step; }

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

static void expand(machine *m, map_value *v, extent e) {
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
      expand(m, v, e);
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

/* Replaces the top `count` values with the loop's results, which have `size` bytes. */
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

static void apply_plain(machine *m, const step_loop *how, int count, i64 size, bool is_last) {
  apply_inline(m, &(step_loop){NULL, how->converts, how->defined, how->step}, count, size, is_last);
}

static void apply_built_in(machine *m, mapper *built_in, int count, i64 size, bool is_last) {
  if (!built_in) __builtin_unreachable();
  const step_loop how = {built_in};
  switch (count) {
    case 1: apply_inline(m, &how, 1, size, is_last); break;
    case 2: apply_inline(m, &how, 2, size, is_last); break;
    default: apply_inline(m, &how, MAPPER_ARGUMENTS, size, is_last); break;
  }
}

static void convert_top(machine *m, int to, int from, bool is_last) {
  if (!is_number(to)) return;
  mapper *tidies = to == from ? m->kernels->mappers->functions[MAP_CONVERT][to] : NULL;
  if (tidies) apply_built_in(m, tidies, 1, SIZE_OF(to), is_last);
  while (!same_bits(to, from)) {
    int next = next_type(m->kernels, to, from);
    step_loop how = {.converts = find_converter(m->kernels, next, from)};
    apply_plain(m, &how, 1, SIZE_OF(next), is_last && same_bits(next, to));
    from = next;
  }
}

static void apply_defined(machine *m, const map_step *s, bool is_last, bool shows_bits) {
  const step_loop how = {.defined = find_map(s->function), .step = s};
  const field_masks fields = how.defined->fields;
  const i64 size = dtype_size(s->type);
  const bool has_floats = fields.f32s || fields.f64s;
  const bool tidies = is_number(s->type) ? has_floats && (shows_bits || !is_last)
                                         : has_floats || fields.bytes != UINT32_MAX >> (LARGEST_STRUCT - size);
  apply_plain(m, &how, s->arguments, size, is_last && !tidies);
  if (!tidies) return;
  if (is_number(s->type)) {
    convert_top(m, s->type, s->type, is_last);
  } else {
    extent e = extent_of(m, m->top - 1, 1);
    m->kernels->tidy(m->top[-1].slot, e.rows * e.columns * size,
                     &(defined_operator){.type = s->type, .fields = fields});
  }
}

INLINE intptr_t start_in_chunk(const machine *m, const patch_source *s) {
  return s->start + m->row * s->row_step + m->column * s->column_step;
}

INLINE void set_to_source(const machine *m, map_value *v, const map_step *step) {
  const patch_source *s = &m->patch->sources[step->source];
  const char *data = (const char *)start_in_chunk(m, s); /* NOLINT(performance-no-int-to-ptr) */
  set_value(v, data, dtype_size(step->type), s->row_step, m->columns > 1 ? s->column_step : 0, NULL);
  v->ahead = s->ahead;
}

static void push_positions(machine *m, const patch_source *s) {
  const i64 first = start_in_chunk(m, s), row_step = s->row_step, column_step = s->column_step;
  extent e = {row_step ? m->rows : 1, column_step ? m->columns : 1};
  set_to_slot(m, m->top, sizeof(i64), e);
  i64 *out = (i64 *)m->top++->slot;
  if (row_step == e.columns * column_step) e = (extent){1, e.rows * e.columns};
  for (i64 row = 0; row < e.rows; row++, out += e.columns) {
    u64 position = (u64)(first + row * row_step);
    for (i64 i = 0; i < e.columns; i++, position += (u64)column_step) out[i] = (i64)position;
  }
}

/* Leaves the rows where they are. Indices in a tensor can be read beyond the chunk, to prefetch the next one's rows. */
INLINE void list_rows(const machine *m, map_value *v, const map_step *s, const map_value *table) {
  v->indices = v->data;
  v->index_step = v->row_step;
  set_value(v, table->data, table->size, table->row_step, table->column_step, v->slot);
  v->lookup = s;
  v->rows_ahead = lesser(power_that_fits(PREFETCH_BYTES, m->columns * v->size), MOST_ROWS_AHEAD);
  v->known_rows = v->slot ? m->rows : m->patch->known_rows - m->row;
  /* A row's first access waits for its page's address. In a tight loop, many do so at once. */
  const i64 first = v->slot ? 0 : 2 * v->rows_ahead, last_column = (m->columns - 1) * v->column_step;
  for (i64 row = first; row < first + m->rows; row++) prefetch(later_row(v, row, v->data) + last_column);
}

static void look_up(machine *m, const map_step *s, bool is_last) {
  map_value *indices = m->top - 1, *table = m->top;
  if (!s->rows) {
    release(m, indices);
    set_value(indices, zero_row, dtype_size(s->type), 0, 0, NULL);
    return;
  }
  if (indices->lookup) expand(m, indices, extent_of(m, indices, 1));
  set_to_source(m, table, s);
  if (table->column_step && !indices->column_step) {
    list_rows(m, indices, s, table);
    return;
  }
  extent e = extent_of(m, indices, 2);
  const map_value *out = place_for(m, table->size, e, is_last);
  look_up_elements(out, s, table, indices, e.rows, e.columns);
  replace(m, indices, out);
}

static mapper *mapper_for(const mappers *k, const map_step *s) {
  if (s->function != MAP_WHERE) return k->functions[s->function][s->from];
  i64 size = dtype_size(s->type);
  return size <= 8 && is_power_of_two(size) ? k->where[lowest_bit((u64)size)] : k->where_any;
}

static void run_steps(machine *m, const map_reader *r) {
  const map_step *last = r->mapping->steps + r->mapping->step_count - 1;
  if (r->mapping->ends_with_tidying && !r->shows_bits) last--;
  m->top = m->stack;
  for (const map_step *s = r->mapping->steps; s <= last; s++) {
    switch (s->function) {
      case MAP_READ: set_to_source(m, m->top++, s); break;
      case MAP_POSITION: push_positions(m, &m->patch->sources[s->source]); break;
      case MAP_CONSTANT: set_value(m->top++, &s->constant, dtype_size(s->type), 0, 0, NULL); break;
      case MAP_CONVERT: convert_top(m, s->type, s->from, s == last); break;
      case MAP_ROWS: look_up(m, s, s == last); break;
      default:
        if (s->function >= FIRST_DEFINED) {
          apply_defined(m, s, s == last, r->shows_bits);
        } else {
          apply_built_in(m, mapper_for(m->kernels->mappers, s), s->arguments, dtype_size(s->type), s == last);
        }
    }
  }
  if (m->stack->data != m->out.data) move_map_value(m->kernels, &m->out, m->stack, m->rows, m->columns);
  release(m, m->stack);
}

/* Shares out the slots, one more than the stack is deep, and gives the elements that each holds. */
static i64 open_slots(machine *m, const mapping *map) {
  i64 widest = sizeof(f32); /* a conversion may pass through that */
  for (const map_step *s = map->steps, *end = s + map->step_count; s < end; s++) {
    bool stays_in_place = s->function == MAP_READ && s + 1 < end && s[1].function == MAP_ROWS;
    if (!stays_in_place) widest = greater(widest, dtype_size(s->type));
  }
  i64 bytes = MAP_SLOT_BYTES;
  while (bytes * (map->depth + 1) > MAP_BYTES) bytes /= 2;
  for (m->free_count = 0; m->free_count <= map->depth; m->free_count++)
    m->free_slots[m->free_count] = m->slots + m->free_count * bytes;
  return bytes >> log_up(widest);
}

void compute_patch(const map_reader *r, const patch *p) {
  machine m; /* mostly buffers */
  m.kernels = r->kernels;
  m.patch = p;
  const i64 chunk = open_slots(&m, r->mapping), size = dtype_size(r->mapping->type);
  const i64 rows = p->rows == 1 || p->columns >= chunk ? 1 : chunk / p->columns;
  for (m.row = 0; m.row < p->rows; m.row += rows) {
    m.rows = lesser(rows, p->rows - m.row);
    for (m.column = 0; m.column < p->columns; m.column += chunk) {
      m.columns = lesser(chunk, p->columns - m.column);
      char *out = p->out + m.row * p->out_row_step + m.column * p->out_column_step;
      set_value(&m.out, out, size, p->out_row_step, p->out_column_step, NULL);
      run_steps(&m, r);
    }
  }
}
