#include "ops/maps.h"

#include <inttypes.h>

#include "ops/input.h"

enum { BOOLS = 1, INTEGERS = 2, FLOATS = 4, COMPLEX = 8, STRUCTS = 16 };
enum { REALS = INTEGERS | FLOATS, ARITHMETIC = REALS | COMPLEX, NUMBERS = BOOLS | ARITHMETIC, ANY = NUMBERS | STRUCTS };

/* `kinds` are those of the type in which it computes. */
static const struct built_in {
  const char *name;
  int operands, kinds;
} built_ins[] = {
#define BUILT_IN(name, operands, kinds) [MAP_##name] = {"SB_MAP_" #name, operands, kinds}
    BUILT_IN(CONVERT, 0, ANY),
    BUILT_IN(CONSTANT, 1, ANY),
    BUILT_IN(POSITION, 0, NUMBERS),
    BUILT_IN(ROWS, 1, ANY),
    BUILT_IN(WHERE, 2, ANY),
    BUILT_IN(ADD, 1, ARITHMETIC),
    BUILT_IN(SUBTRACT, 1, ARITHMETIC),
    BUILT_IN(MULTIPLY, 1, ARITHMETIC),
    BUILT_IN(DIVIDE, 1, REALS),
    BUILT_IN(MODULO, 1, INTEGERS),
    BUILT_IN(SHIFT_LEFT, 1, INTEGERS),
    BUILT_IN(SHIFT_RIGHT, 1, INTEGERS),
    BUILT_IN(AND, 1, BOOLS | INTEGERS),
    BUILT_IN(OR, 1, BOOLS | INTEGERS),
    BUILT_IN(XOR, 1, BOOLS | INTEGERS),
    BUILT_IN(EQUAL, 1, NUMBERS),
    BUILT_IN(NOT_EQUAL, 1, NUMBERS),
    BUILT_IN(LESS, 1, BOOLS | REALS),
    BUILT_IN(LESS_EQUAL, 1, BOOLS | REALS),
    BUILT_IN(GREATER, 1, BOOLS | REALS),
    BUILT_IN(GREATER_EQUAL, 1, BOOLS | REALS),
    BUILT_IN(NOT, 0, BOOLS | INTEGERS),
    BUILT_IN(NEGATE, 0, ARITHMETIC),
    BUILT_IN(ABS, 0, REALS),
    BUILT_IN(SQUARE, 0, ARITHMETIC),
    BUILT_IN(SQRT, 0, FLOATS),
    BUILT_IN(EXP, 0, FLOATS),
    BUILT_IN(LOG, 0, FLOATS),
};
_Static_assert(MAP_CONVERT == SB_MAP_CONVERT && MAP_ADD == SB_MAP_ADD && MAP_EQUAL == SB_MAP_EQUAL &&
                   MAP_NOT == SB_MAP_NOT && MAP_LOG == SB_MAP_LOG,
               "element/functions.h repeats sb_function");

/* One map of one tensor. */
typedef struct application {
  step_list *l;
  const sb_map *map;
  const view *stored;
  const char *function; /* its name */
} application;

#define REFUSE(m, status, format, ...) \
  FAIL(status, "%s has the map %s, " format, (m)->stored->name, (m)->function, __VA_ARGS__)

static sb_status push_map(step_list *l, const sb_map *map, const view *stored);

static int kind_of(sb_dtype t) {
  return is_opaque(t) ? STRUCTS : t == SB_BOOL ? BOOLS : IS_INTEGER(t) ? INTEGERS : IS_FLOAT(t) ? FLOATS : COMPLEX;
}

static sb_status check_kind(const application *m, sb_dtype type) {
  if (built_ins[m->map->function].kinds & kind_of(type)) return SB_OK;
  return REFUSE(m, SB_ERROR_TYPE, "which is not defined for %s", dtype_text(type).text);
}

/* Steps have no arithmetic on fewer than 4 bytes: a wider type gives the same low bits. */
static sb_dtype widened(sb_dtype type) { return IS_INTEGER(type) && SIZE_OF(type) < 4 ? SB_I32 : ACCUMULATOR_OF(type); }

static sb_status convert_argument(const application *m, sb_dtype type) {
  int from = kind_of(top_type(m->l)), to = kind_of(type);
  const char *fault = (from | to) & STRUCTS && top_type(m->l) != type ? "opaque elements are never converted"
                      : from == COMPLEX && to != COMPLEX              ? "complex converts only to complex"
                      : from == FLOATS && to == INTEGERS && m->map->function != MAP_CONVERT
                          ? "only SB_MAP_CONVERT converts a float to an integer"
                          : NULL;
  if (fault) {
    return REFUSE(m, SB_ERROR_TYPE, "which needs %s as %s, but %s", dtype_text(top_type(m->l)).text,
                  dtype_text(type).text, fault);
  }
  convert_top(m->l, type);
  return SB_OK;
}

static sb_status check_struct_size(const char *name, sb_dtype type) {
  if (dtype_size(type) <= LARGEST_STRUCT) return SB_OK;
  return FAIL(SB_ERROR_TYPE, "%s brings %s into a map, but the limit there is %d bytes", name, dtype_text(type).text,
              LARGEST_STRUCT);
}

static sb_status push_stored(step_list *l, const view *stored, int role) {
  TRY(check_struct_size(stored->name, stored->type));
  return push_source(l, stored, role);
}

static bool has_no_data(const view *stored) { return stored->count && !stored->data; }

static sb_status push_element(const application *m) {
  if (m->map->first) return push_map(m->l, m->map->first, m->stored);
  if (!has_no_data(m->stored)) return push_stored(m->l, m->stored, SOURCE_ELEMENTS);
  return REFUSE(m, SB_ERROR_ARGUMENT, "which reads the element, but %s", "its data is NULL");
}

static sb_status check_broadcast(const application *m, const view *operand, int first_axis) {
  int added = m->stored->rank - operand->rank;
  bool fits = added + first_axis >= 0;
  for (int a = first_axis; fits && a < operand->rank; a++) {
    fits = operand->shape[a] == 1 || operand->shape[a] == m->stored->shape[a + added];
  }
  if (fits) return SB_OK;
  return REFUSE(m, SB_ERROR_ARGUMENT, "whose operand has shape %s, which%s does not broadcast to %s",
                shape_text(operand).text, first_axis ? ", after its first axis," : "", shape_text(m->stored).text);
}

static sb_status push_operand(const application *m, int k) {
  view operand;
  TRY(check_stored(m->l->e->operand_name, m->map->operands[k], false, &operand));
  TRY(check_broadcast(m, &operand, 0));
  return push_tensor(m->l, m->map->operands[k], &operand);
}

static element constant_of(const sb_map *map, int k, sb_dtype type) {
  return convert(type, kind_of(type) & (FLOATS | COMPLEX) ? TYPE_F64 : TYPE_I64,
                 element_of((u64)map->parameters.integers[k], 0));
}

/* Operand k or its constant, as `type`. */
static sb_status push_argument(const application *m, int k, sb_dtype type) {
  if (m->map->operands[k]) {
    TRY(push_operand(m, k));
    return convert_argument(m, type);
  }
  if (is_opaque(type)) return REFUSE(m, SB_ERROR_TYPE, "whose operand %d is NULL, but a constant is a number", k);
  push_step(m->l, MAP_CONSTANT, type, 0)->constant = constant_of(m->map, k, type);
  return SB_OK;
}

static sb_status push_comparison(const application *m) {
  TRY(push_element(m));
  sb_dtype type = ACCUMULATOR_OF(top_type(m->l)), wide = type == SB_BOOL ? SB_I32 : widened(type);
  TRY(check_kind(m, type));
  convert_top(m->l, wide);
  if (m->map->operands[0]) {
    TRY(push_operand(m, 0));
    if (ACCUMULATOR_OF(top_type(m->l)) != type) {
      return REFUSE(m, SB_ERROR_TYPE, "which compares %s with %s, but needs one type; use SB_MAP_CONVERT first",
                    dtype_text(type).text, dtype_text(top_type(m->l)).text);
    }
    convert_top(m->l, wide);
  } else {
    int64_t given = m->map->parameters.integers[0];
    if (kind_of(type) & (BOOLS | INTEGERS) && (i64)integer_of(type, constant_of(m->map, 0, type)) != given) {
      return REFUSE(m, SB_ERROR_ARGUMENT, "whose constant is %" PRId64 ", which %s cannot hold", given,
                    dtype_text(type).text);
    }
    TRY(push_argument(m, 0, wide));
  }
  push_step(m->l, m->map->function, SB_BOOL, 2);
  return SB_OK;
}

static sb_status check_table(const application *m, view *table) {
  const sb_tensor *given = m->map->operands[0];
  sb_index_mode mode = m->map->mode;
  if (!given) return REFUSE(m, SB_ERROR_ARGUMENT, "whose operand %d is NULL, but must hold the rows", 0);
  if ((unsigned)mode > SB_INDEX_WRAP) {
    return REFUSE(m, SB_ERROR_ARGUMENT, "whose mode is %d, but must be SB_INDEX_ERROR to SB_INDEX_WRAP", (int)mode);
  }
  TRY(check_stored(m->l->e->operand_name, given, false, table));
  if (!table->rank) return REFUSE(m, SB_ERROR_ARGUMENT, "whose operand has rank %d and so no rows", 0);
  TRY(check_broadcast(m, table, 1));
  if (!table->shape[0] && mode >= SB_INDEX_CLAMP) {
    return REFUSE(m, SB_ERROR_ARGUMENT, "which cannot %s into an empty axis", mode == SB_INDEX_WRAP ? "wrap" : "clamp");
  }
  return given->map ? evaluate_input(m->l->ctx, table->name, given, m->l->maps, table) : SB_OK;
}

static sb_status push_rows(const application *m) {
  expression *e = m->l->e;
  int first = e->mapping.step_count;
  view table;
  TRY(push_element(m));
  if (!IS_INTEGER(top_type(m->l))) {
    return REFUSE(m, SB_ERROR_TYPE, "whose indices have type %s, but must be integers",
                  dtype_text(top_type(m->l)).text);
  }
  convert_top(m->l, top_type(m->l) == SB_U32 ? SB_I64 : widened(top_type(m->l)));
  TRY(check_table(m, &table));
  int end = e->mapping.step_count;
  for (const map_step *s = e->mapping.steps + first; s < e->mapping.steps + end; s++) {
    if (s->function == MAP_READ) e->sources[s->source].finds_rows = true;
  }
  if (m->map->mode == SB_INDEX_ERROR) e->checked[e->checked_count++] = (checked_indices){first, end, table.shape[0]};
  TRY(push_stored(m->l, &table, SOURCE_TABLE));
  map_step *step = &e->mapping.steps[end];
  step->mode = m->map->mode == SB_INDEX_ERROR ? INDEX_ZERO : (int)m->map->mode;
  step->rows = table.shape[0];
  step->row_stride = table.strides[0];
  return SB_OK;
}

/* MAP_CONSTANT, MAP_WHERE, and arithmetic. */
static sb_status push_computation(const application *m) {
  sb_function function = m->map->function;
  sb_dtype type = ACCUMULATOR_OF(m->map->dtype);
  int operands = built_ins[function].operands;
  if (function == MAP_CONSTANT) return push_argument(m, 0, type);
  TRY(push_element(m));
  TRY(convert_argument(m, function == MAP_WHERE ? SB_BOOL : type));
  if (function != MAP_WHERE) convert_top(m->l, widened(type));
  for (int k = 0; k < operands; k++) {
    TRY(push_argument(m, k, type));
    convert_top(m->l, widened(type));
  }
  if (function == MAP_NOT && type == SB_BOOL) {
    push_step(m->l, MAP_CONSTANT, SB_BOOL, 0)->constant.low = 1;
    push_step(m->l, MAP_XOR, SB_BOOL, 2);
  } else {
    push_step(m->l, function, widened(type), 1 + operands);
  }
  return SB_OK;
}

static sb_status push_built_in(const application *m) {
  sb_function function = m->map->function;
  if (IS_COMPARISON(function)) return push_comparison(m);
  TRY(check_kind(m, m->map->dtype));
  if (function == MAP_CONVERT) return push_element(m);
  if (function == MAP_POSITION) return push_source(m->l, m->stored, SOURCE_POSITIONS);
  return function == MAP_ROWS ? push_rows(m) : push_computation(m);
}

static int operands_of(const defined_map *defined) {
  int operands = 0;
  while (operands < 3 && defined->arguments[operands + 1]) operands++;
  return operands;
}

static sb_status push_defined(const application *m, const defined_map *defined) {
  if (runs_on_host(m->l->ctx) && !defined->loop) {
    return REFUSE(m, SB_ERROR_ARGUMENT, "which was defined with no loop, and so %s", "cannot run on the CPU");
  }
  int arguments = defined->arguments[0] ? 1 + operands_of(defined) : 0;
  for (int k = 0; k < arguments; k++) {
    if (k && !m->map->operands[k - 1]) return REFUSE(m, SB_ERROR_ARGUMENT, "whose operand %d is NULL", k - 1);
    if (!k && !m->map->first && !m->stored->data) {
      push_step(m->l, MAP_CONSTANT, defined->arguments[0], 0);
    } else {
      TRY(k ? push_operand(m, k - 1) : push_element(m));
    }
    TRY(convert_argument(m, defined->arguments[k]));
    tidy_top(m->l);
  }
  if (defined->sees_position) TRY(push_source(m->l, m->stored, SOURCE_POSITIONS));
  push_step(m->l, m->map->function, defined->result, arguments + defined->sees_position)->parameters =
      m->map->parameters;
  return SB_OK;
}

static sb_status check_fields(const application *m, int operands) {
  const sb_map *map = m->map;
  if (!is_number(map->dtype) && !is_opaque(map->dtype)) {
    return REFUSE(m, SB_ERROR_TYPE, "whose dtype is %d, but must be the type of its results", map->dtype);
  }
  if (map->reserved[0] || map->reserved[1]) {
    return REFUSE(m, SB_ERROR_ARGUMENT, "whose reserved fields are not zero; initialise the whole %s", "sb_map");
  }
  for (int k = operands; k < 3; k++) {
    if (map->operands[k]) return REFUSE(m, SB_ERROR_ARGUMENT, "which takes no operand %d; set it to NULL", k);
  }
  return check_struct_size(m->stored->name, map->dtype);
}

static sb_status push_map(step_list *l, const sb_map *map, const view *stored) {
  if (++*l->maps > MOST_MAPS) {
    return FAIL(SB_ERROR_ARGUMENT, "%s has more than %d maps, or a cycle of them; sb_copy a part first", l->name,
                MOST_MAPS);
  }
  const defined_map *defined = find_map(map->function);
  if (!defined && (map->function < MAP_CONVERT || map->function > MAP_LOG)) {
    return FAIL(SB_ERROR_ARGUMENT,
                "%s has a map whose function is %d, but must be SB_MAP_CONVERT to SB_MAP_LOG, or from sb_define_map",
                stored->name, map->function);
  }
  application m = {l, map, stored, defined ? defined->name : built_ins[map->function].name};
  TRY(check_fields(&m, defined ? operands_of(defined) : built_ins[map->function].operands));
  TRY(defined ? push_defined(&m, defined) : push_built_in(&m));
  return convert_argument(&m, map->dtype);
}

sb_status push_tensor(step_list *l, const sb_tensor *tensor, const view *stored) {
  return tensor->map ? push_map(l, tensor->map, stored) : push_stored(l, stored, SOURCE_ELEMENTS);
}

sb_status check_stored(const char *name, const sb_tensor *tensor, bool takes_length, view *stored) {
  sb_tensor plain = *tensor;
  plain.map = NULL;
  if (!tensor->map || tensor->data) return check_read(name, &plain, takes_length, stored);
  plain.data = mapped_origin(0); /* any address that has room for the shape */
  plain.dtype = tensor->dtype ? tensor->dtype : SB_U8;
  plain.strides = NULL;
  TRY(check_read(name, &plain, takes_length, stored));
  stored->data = NULL;
  return SB_OK;
}
