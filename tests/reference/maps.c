#include "reference/maps.h"

#include "reference/fields.h"
#include "reference/functions.h"
#include "reference/indices.h"
#include "reference/lines.h"
#include "support/functions.h"

/* One map of an array, with its arguments. */
typedef struct step {
  const sb_map *map;
  array x, operands[MOST_OPERANDS]; /* in one shape, but for the table of SB_MAP_ROWS; without a buffer if absent */
} step;

static number argument(const step *s, int k, sb_dtype type, int64_t position) {
  if (s->operands[k].buffer) return load_number(type, &s->operands[k], position);
  const sb_parameters *p = &s->map->parameters;
  number constant = {{0}};
  convert_at(type, &constant, type >= SB_F16 ? SB_F64 : SB_I64,
             type >= SB_F16 ? (void *)&p->reals[k] : (void *)&p->integers[k]);
  return constant;
}

static number converted(sb_dtype to, sb_dtype from, number x) {
  number result = {{0}};
  convert_at(to, &result, from, &x);
  return result;
}

static number row_element(const step *s, sb_dtype type, int64_t position) {
  array table = s->operands[0];
  int64_t row = named_row(&s->x, position, table.shape.lengths[0], s->map->mode);
  if (row < 0) return (number){{0}};
  table.offset += row * table.strides[0] * bytes_of(table.type);
  table.shape.lengths[0] = 1;
  table = broadcast_to(&table, &s->x.shape);
  return load_number(type, &table, position);
}

static number own_result(const step *s, sb_dtype type, int64_t position) {
  const sb_map_definition *definition = own_map_of(s->map->function);
  number arguments[1 + MOST_OPERANDS] = {{{0}}}, result = {{0}};
  if (s->x.buffer) arguments[0] = load_number(definition->arguments[0].dtype, &s->x, position);
  for (int k = 0; k < MOST_OPERANDS && definition->arguments[1 + k].dtype; k++) {
    arguments[1 + k] = argument(s, k, definition->arguments[1 + k].dtype, position);
  }
  const void *pointers[] = {arguments, arguments + 1, arguments + 2, arguments + 3};
  definition->loop(&result, pointers, &position, &s->map->parameters, 1);
  return converted(type, definition->result.dtype, tidied(definition->result.dtype, result));
}

static number comparison(const step *s, sb_dtype type, int64_t position) {
  sb_dtype own = accumulator_type(s->x.type);
  number x = load_number(own, &s->x, position), a = argument(s, 0, own, position);
  return converted(type, SB_BOOL, (number){{compare(s->map->function, value_at(own, &x), value_at(own, &a))}});
}

static number result_at(const step *s, int64_t position) {
  sb_dtype type = accumulator_type(s->map->dtype);
  sb_function function = s->map->function;
  if (is_own_function(function)) return own_result(s, type, position);
  if (is_comparison(function)) return comparison(s, type, position);
  switch (function) {
    case SB_MAP_CONVERT: return load_number(type, &s->x, position);
    case SB_MAP_CONSTANT: return argument(s, 0, type, position);
    case SB_MAP_POSITION: return converted(type, SB_I64, (number){.integer = (uint64_t)position});
    case SB_MAP_ROWS: return row_element(s, type, position);
    case SB_MAP_WHERE: {
      bool is_zero = compare(SB_MAP_EQUAL, value_at(s->x.type, element_at(&s->x, position)), (exact){0});
      return argument(s, is_zero, type, position);
    }
    default: return compute(function, type, load_number(type, &s->x, position), argument(s, 0, type, position));
  }
}

/* Whether anything that `m` and the maps before it read changes along an axis of `a`, counted from the last. */
static bool varies(const array *a, const map *m, int from_end) {
  int axis = a->shape.rank - 1 - from_end;
  if (axis < 0 || a->shape.lengths[axis] == 1) return false;
  if (!m) return a->buffer && a->strides[axis];
  sb_function function = m->given.function;
  if (function == SB_MAP_POSITION || (is_own_function(function) && sees_position(function))) return true;
  for (int k = 0; k < MOST_OPERANDS; k++) {
    const array *operand = &m->operands[k];
    bool is_row_axis = function == SB_MAP_ROWS && from_end == operand->shape.rank - 1;
    if (operand->type && !is_row_axis && varies(operand, operand->map, from_end)) return true;
  }
  return function != SB_MAP_CONSTANT && varies(a, m->first, from_end);
}

/* Among the indices that `m` is given, less the axes along which they are only broadcast. */
static int64_t first_bad_row(const array *whole, const array *a, const map *m, array indices) {
  int rank = a->shape.rank;
  if (!count_of(&whole->shape) || !counted(whole, 1)) return NO_ERROR;
  for (int axis = 0; axis < rank; axis++) {
    if (!varies(a, m->first, rank - 1 - axis)) indices.shape.lengths[axis] = 1;
  }
  if (rank && rank == whole->shape.rank) indices.shape.lengths[0] = counted(whole, indices.shape.lengths[0]);
  for (int64_t i = 0, count = count_of(&indices.shape); i < count; i++) {
    if (named_row(&indices, i, m->operands[0].shape.lengths[0], SB_INDEX_ZERO) < 0) return i;
  }
  return NO_ERROR;
}

/* The results of `m`, one of the maps of `a`, which is `whole` or an operand somewhere in it. */
static array results_of(const array *whole, const array *a, const map *m, int64_t *first_bad) {
  if (!m) {
    array stored = *a;
    stored.map = NULL;
    stored.length = NULL;
    return share_array(&stored);
  }
  step s = {&m->given, results_of(whole, a, m->first, first_bad)};
  bool reads_rows = m->given.function == SB_MAP_ROWS;
  for (int k = 0; k < MOST_OPERANDS; k++) {
    s.operands[k] = results_of(whole, &m->operands[k], m->operands[k].map, first_bad);
    if (!reads_rows) s.operands[k] = broadcast_to(&s.operands[k], &a->shape);
  }
  if (reads_rows && m->given.mode == SB_INDEX_ERROR) {
    *first_bad = either_fault(*first_bad, first_bad_row(whole, a, m, s.x));
  }
  array results = dense_array(m->given.dtype, a->shape);
  give_buffer(&results, 0, 0);
  for (int64_t i = 0, count = count_of(&a->shape); i < count; i++) store_number(&results, i, result_at(&s, i));
  free_array(&s.x);
  for (int k = 0; k < MOST_OPERANDS; k++) free_array(&s.operands[k]);
  return results;
}

array mapped_values(const array *a, int64_t *first_bad) {
  array values = results_of(a, a, a->map, first_bad);
  share_length(&values, a->length);
  return values;
}
