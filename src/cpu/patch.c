/* The steps of a map, run on one chunk of a patch at a time so that their values stay in L1. */
#include "cpu/map_machine.h"
#include "cpu/stage.h"

enum { MOST_ROWS_AHEAD = 32 };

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
  if (indices->lookup) expand_value(m, indices, extent_of(m, indices, 1));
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
  const map_step *s = r->mapping->steps;
  do {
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
  } while (s++ < last);
  if (m->stack->data != m->out.data) move_map_value(m->kernels, &m->out, m->stack, m->rows, m->columns);
  release(m, m->stack);
}

/* Shares out the slots, one more than the stack is deep, and says how many elements each holds. */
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
#ifdef __clang_analyzer__ /* which cannot know that steps take only what earlier ones left */
  machine m = {0};
#else
  machine m;
#endif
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
