#include "harness/maps.h"

#include <math.h>

#include "operations/definition.h"
#include "reference/functions.h"
#include "support/functions.h"
#include "support/map.h"

/* The maps of one input in the making. Nothing that `form` decides depends on the draft's own dice. */
typedef struct mapper {
  draft *t;
  dice form;
  int maps_left, tensors_left;
  const array *plain; /* the input as it was drawn: its data suit the operation, and it may be the output too */
  bool may_fail;      /* with a bad row in SB_INDEX_ERROR mode */
} mapper;

/* What an array is to be. */
typedef struct order {
  sb_dtype type; /* of its values */
  extents shape;
  int depth;     /* the most maps in a row */
  bool is_small; /* mostly from 0 to below `limit` */
  int64_t limit;
  bool is_positive; /* mostly */
  bool may_be_plain;
} order;

static array draw_mapped(mapper *m, order o);

static sb_op op_for_data(const draft *t) { return t->f->op == SB_ASSIGN ? 0 : t->f->op; }

static void draw_small_values(dice *d, const array *a, int64_t limit) {
  if (a->type == SB_I32 || a->type == SB_I64) {
    draw_indices(d, a, limit);
    return;
  }
  for (int64_t i = count_of(&a->shape) - 1; i >= 0; i--) {
    if (!one_in(d, 8)) set_number(a, i, below(d, limit));
  }
}

static array draw_stored(mapper *m, const order *o) {
  draft *t = m->t;
  if (o->may_be_plain && o->type == m->plain->type) return share_array(m->plain);
  array a = draw_array(t->d, &t->plan, o->type, o->shape, false);
  int64_t count = count_of(&a.shape);
  draw_values(t->d, t->mood, &a, op_for_data(t), (line_order){0, 1, 1 + count});
  if (is_opaque_type(a.type)) return a;
  if (o->is_small) draw_small_values(t->d, &a, o->limit);
  for (int64_t i = o->is_positive ? count : 0; i-- > 0;) set_number(&a, i, fabsl(number_at(&a, i)));
  return a;
}

/* Half are whole; the others lack leading axes, or have some of length 1. */
static extents draw_broadcast_shape(dice *d, const extents *shape, int most_axes) {
  extents part = SCALAR;
  bool is_whole = one_in(d, 2);
  int64_t first = is_whole ? 0 : between(d, 0, shape->rank) * below(d, 2);
  for (int64_t a = shape->rank - first > most_axes ? shape->rank - most_axes : first; a < shape->rank; a++) {
    append_axis(&part, !is_whole && one_in(d, 2) ? 1 : shape->lengths[a]);
  }
  return part;
}

static sb_dtype draw_argument_type(mapper *m, sb_dtype to, bool may_truncate) {
  return is_opaque_type(to) || !one_in(&m->form, 3) ? to : draw_source_type(&m->form, to, may_truncate);
}

static order operand_order(mapper *m, const order *o, sb_dtype type) {
  order operand = {type, o->shape, one_in(&m->form, 2) ? 0 : o->depth - 1};
  operand.may_be_plain = one_in(&m->form, 4) && o->may_be_plain;
  if (!operand.may_be_plain) operand.shape = draw_broadcast_shape(m->t->d, &o->shape, MOST_AXES);
  return operand;
}

/* Where results are combined, few are special, since one NaN would hide all that follows it. */
static void draw_constant(const draft *t, sb_parameters *p, int k, sb_dtype type, int64_t limit) {
  bool is_special = one_in(t->d, op_for_data(t) ? 10 : 3);
  number x = {{0}};
  if (is_special) draw_special(t->d, type, x.bytes);
  if (!is_special) store_value(type, &x, (exact){limit ? below(t->d, limit) : between(t->d, -3, 9)});
  if (type >= SB_F16) {
    p->reals[k] = is_special || limit ? (double)value_at(type, &x).real : 2 * signed_fraction(t->d);
  } else {
    convert_at(SB_I64, &p->integers[k], type, &x);
  }
}

/* What most of a function's operands are below, or 0 for any values. */
static int64_t draw_limit(dice *d, sb_function function, sb_dtype type) {
  if (function == SB_MAP_SHIFT_LEFT || function == SB_MAP_SHIFT_RIGHT) return 8 * bytes_of(type);
  if (function == SB_MAP_DIVIDE || function == SB_MAP_MODULO) return is_integer_type(type) && one_in(d, 2) ? 20 : 0;
  return is_comparison(function) && one_in(d, 2) ? 3 : 0;
}

static array draw_x(mapper *m, const order *o, sb_function function, int64_t limit) {
  order x = *o;
  x.type = draw_argument_type(m, o->type, function == SB_MAP_CONVERT);
  x.depth--;
  x.is_positive = function == SB_MAP_SQRT || function == SB_MAP_LOG;
  if (is_comparison(function) || function == SB_MAP_WHERE) {
    x.type =
        is_comparison(function) && compares_type(function, SB_C64) ? draw_type(&m->form) : draw_real_type(&m->form);
    x.is_small = limit || function == SB_MAP_WHERE;
    x.limit = 3;
  }
  if (function != SB_MAP_CONSTANT && function != SB_MAP_POSITION) return draw_mapped(m, x);
  return one_in(&m->form, 4) ? draw_stored(m, &x) : dense_array(x.type, o->shape);
}

static array draw_built_in(mapper *m, const order *o, sb_function function) {
  bool compares = is_comparison(function), is_tensor[MOST_OPERANDS] = {0};
  for (int k = 0; k < operands_of(function); k++) {
    is_tensor[k] = is_opaque_type(o->type) || (m->tensors_left && !one_in(&m->form, 3));
    m->tensors_left -= is_tensor[k];
  }
  int64_t limit = draw_limit(m->t->d, function, o->type);
  array a = draw_x(m, o, function, limit);
  sb_dtype computed = accumulator_type(compares ? value_type(&a) : o->type);
  map *made = add_map(&a, function, o->type);
  for (int k = 0; k < operands_of(function); k++) {
    if (!is_tensor[k]) {
      draw_constant(m->t, &made->given.parameters, k, computed, limit);
      continue;
    }
    sb_dtype like_x = computed == SB_F32 ? (sb_dtype)between(&m->form, SB_F16, SB_F32) : computed;
    order operand = operand_order(m, o, compares ? like_x : draw_argument_type(m, o->type, false));
    operand.is_small = limit;
    operand.limit = limit;
    made->operands[k] = draw_mapped(m, operand);
  }
  return a;
}

static array draw_rows(mapper *m, const order *o) {
  dice *d = m->t->d;
  m->tensors_left--;
  extents row = draw_broadcast_shape(d, &o->shape, MOST_AXES - 1);
  if (row.rank && row.rank == o->shape.rank && !one_in(d, 4)) row.lengths[0] = 1;
  int64_t width = count_of(&row), rows = one_in(d, 30) ? 0 : length_up_to(d, 2 + count_of(&o->shape) / (1 + width));
  order table = {draw_argument_type(m, o->type, false), SHAPE(rows), one_in(&m->form, 6)};
  sb_dtype index_type = one_in(&m->form, 6) ? (sb_dtype)between(&m->form, SB_I8, SB_U64) : draw_index_type(&m->form);
  order indices = {index_type, o->shape, one_in(&m->form, 2) ? 0 : o->depth - 1, true, rows};
  append_all(&table.shape, &row);
  array a = draw_mapped(m, indices);
  bool by_rows = !one_in(d, 3);
  for (int k = 1; by_rows && k <= row.rank; k++) {
    if (row.lengths[row.rank - k] == 1) continue;
    a.strides[a.shape.rank - k] = 0;
    a.omits_strides = false;
  }
  map *made = add_map(&a, SB_MAP_ROWS, o->type);
  made->given.mode = (sb_index_mode)between(&m->form, !m->may_fail, SB_INDEX_WRAP);
  if (!rows && made->given.mode > SB_INDEX_ZERO) made->given.mode = SB_INDEX_ZERO;
  bool may_fail = m->may_fail;
  m->may_fail = false; /* the reference counts bad positions in the input's shape, which a table has not */
  made->operands[0] = draw_mapped(m, table);
  m->may_fail = may_fail;
  return a;
}

/* Besides x's. A position counts as one. */
static int tensors_of_own(sb_function function) {
  int count = sees_position(function);
  for (int k = 0; k < MOST_OPERANDS; k++) count += own_map_of(function)->arguments[1 + k].dtype != 0;
  return count;
}

static array draw_own(mapper *m, const order *o, sb_function function) {
  const sb_type *arguments = own_map_of(function)->arguments;
  m->tensors_left -= tensors_of_own(function);
  order x = {draw_argument_type(m, arguments[0].dtype, false), o->shape, o->depth - 1, .may_be_plain = o->may_be_plain};
  array a = one_in(&m->form, 6) ? dense_array(x.type, o->shape) : draw_mapped(m, x);
  map *made = add_map(&a, function, o->type);
  for (int i = 0; i < COUNT_OF(made->given.parameters.floats); i++) {
    made->given.parameters.floats[i] = (float)signed_fraction(m->t->d);
  }
  for (int k = 0; k < MOST_OPERANDS && arguments[1 + k].dtype; k++) {
    made->operands[k] = draw_mapped(m, operand_order(m, o, draw_argument_type(m, arguments[1 + k].dtype, false)));
  }
  return a;
}

static bool can_give(const mapper *m, sb_function function, sb_dtype type) {
  bool has_loops =
      is_own_function(function) ? sees_position(function) : function == SB_MAP_POSITION || function == SB_MAP_ROWS;
  if (has_loops && has_many_axes(&m->t->call)) return false;
  if (!is_own_function(function)) {
    bool needs_tensors = function == SB_MAP_ROWS || is_opaque_type(type);
    return gives_type(function, type) && (!needs_tensors || operands_of(function) <= m->tensors_left);
  }
  sb_dtype result = own_map_of(function)->result.dtype;
  bool converts = !is_opaque_type(result) && !is_opaque_type(type) && !(is_float_type(result) && is_integer_type(type));
  return (result == type || converts) && tensors_of_own(function) <= m->tensors_left;
}

/* Rows and users' maps come more often than their share, and comparisons less. */
static sb_function draw_function(mapper *m, sb_dtype type) {
  for (;;) {
    int64_t kind = below(&m->form, 10);
    sb_function function = (sb_function)between(&m->form, SB_MAP_CONVERT, SB_MAP_LOG);
    if (kind < 3) function = kind ? own_function((int)below(&m->form, OWN_FUNCTIONS)) : SB_MAP_ROWS;
    if (is_comparison(function) && type != SB_BOOL && !one_in(&m->form, 3)) continue;
    if (can_give(m, function, type)) return function;
  }
}

/* The caller has counted one tensor for it. */
static array draw_mapped(mapper *m, order o) {
  if (o.depth <= 0 || !m->maps_left) return draw_stored(m, &o);
  m->maps_left--;
  sb_function function = draw_function(m, o.type);
  if (is_own_function(function)) return draw_own(m, &o, function);
  return function == SB_MAP_ROWS ? draw_rows(m, &o) : draw_built_in(m, &o, function);
}

bool has_many_axes(const call *c) {
  for (const array *a = c->arrays; a < c->arrays + c->count; a++) {
    int long_axes = 0;
    for (int axis = 0; axis < a->shape.rank; axis++) long_axes += a->shape.lengths[axis] > 1;
    if (long_axes > 8) return true;
  }
  return false;
}

static bool is_named(const call *c, int place, const char *name) {
  const char *own = place < MOST_PLACES ? definitions[c->operation]->names[place] : NULL;
  return own && strcmp(own, name) == 0;
}

bool has_meaning(const call *c, int place) {
  static const char *const names[] = {"offsets", "indices", "sorted", "rows", "columns"};
  for (int i = 0; i < COUNT_OF(names); i++) {
    if (is_named(c, place, names[i])) return true;
  }
  return place == IN && (c->operation == BINCOUNT || c->operation == BINCOUNT_WEIGHTED);
}

static void map_input(draft *t, int place) {
  static const int depths[] = {1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 7};
  call *c = &t->call;
  array *input = &c->arrays[place], plain = *input;
  plain.length = NULL;
  bool means = has_meaning(c, place), exactly = means && c->flags & SB_UNIQUE_INDICES;
  mapper m = {t, dice_of(t->f->maps, (uint64_t)place), 16, 8 - 1, &plain, !means};
  array mapped = one_in(&m.form, 8) != means || exactly
                     ? disguised(t, &m.form, &plain, exactly, is_named(c, place, "offsets"))
                     : draw_mapped(&m, (order){plain.type, plain.shape, PICK(&m.form, depths), .may_be_plain = true});
  share_length(&mapped, input->length);
  free_array(input);
  *input = mapped;
}

void map_inputs(draft *t) {
  const call *c = &t->call;
  int places[MOST_PLACES], count = 0;
  for (int place = IN; c->operation != FILL && place < MOST_PLACES; place++) {
    if (!has_array(c, place) || is_output(c, place)) continue;
    if (gives_type(SB_MAP_CONVERT, c->arrays[place].type)) places[count++] = place;
  }
  dice form = dice_of(t->f->maps, 0);
  int64_t surely = one_in(&form, 2) ? 0 : below(&form, count);
  for (int i = 0; i < count; i++) {
    if (one_in(&form, 3) || i == surely) map_input(t, places[i]);
  }
}
