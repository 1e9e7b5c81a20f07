#include "harness/cases.h"

#include "harness/layouts.h"
#include "harness/shapes.h"
#include "harness/values.h"
#include "reference/number.h"

family usual_family(operation o) {
  bool finds = o == ARGMIN || o == ARGMAX;
  sb_op op = o == ARGMIN ? SB_MIN : o == ARGMAX ? SB_MAX : o >= FILL ? 0 : SB_SUM;
  return (family){o, op, finds ? SB_I64 : SB_F32, SB_F32, o == GATHER ? SB_I32 : SB_F32};
}

/* Floats more often than their share, because only they show the order. */
static sb_dtype draw_type(dice *d) { return (sb_dtype)between(d, one_in(d, 3) ? SB_F16 : SB_BOOL, SB_C128); }

/* One that converts to `out`. */
static sb_dtype draw_source(dice *d, sb_dtype out, bool is_copy) {
  for (;;) {
    sb_dtype in = draw_type(d);
    bool truncates = is_float_type(in) && is_integer_type(out);
    if ((!is_complex_type(in) || is_complex_type(out)) && (is_copy || !truncates)) return in;
  }
}

static sb_dtype draw_opaque(dice *d) {
  static const int sizes[] = {1, 2, 3, 5, 6, 8, 12, 16, 17, 24, 32, 48, 100, 256, 1000, 4097, 65535};
  return SB_BYTES(PICK(d, sizes));
}

family draw_family(dice *d, operation o) {
  static const sb_op ops[] = {SB_SUM, SB_SUM, SB_SUM, SB_PROD, SB_PROD, SB_MIN, SB_MAX};
  family f = usual_family(o);
  if (o == SCAN || o == REDUCE) f.op = PICK(d, ops);
  do {
    f.out_type = draw_type(d);
  } while (is_complex_type(f.out_type) && (f.op == SB_MIN || f.op == SB_MAX));
  bool converts = o == COPY ? !one_in(d, 4) : (o == SCAN || o == REDUCE || o == ADD_N) && one_in(d, 3);
  if (!converts && o >= FILL && one_in(d, 3)) f.out_type = draw_opaque(d);
  f.in_type = converts ? draw_source(d, f.out_type, o == COPY) : f.out_type;
  f.second_type = o == ADD_N && one_in(d, 3) ? draw_source(d, f.out_type, false) : f.in_type;
  if (o == GATHER) f.second_type = one_in(d, 2) ? SB_I32 : SB_I64;
  if (o == ARGMIN || o == ARGMAX) f.out_type = one_in(d, 2) ? SB_I32 : SB_I64;
  return f;
}

/* A call in the making. */
typedef struct draft {
  dice *d;
  const family *f;
  int64_t elements;
  layout_plan plan;
  dice mood;
  call call;
} draft;

static void add_output(draft *t, extents shape) {
  add_array(&t->call, draw_array(t->d, &t->plan, t->f->out_type, shape, true));
}

static void add_input(draft *t, sb_dtype type, extents shape, line_order order, bool in_place) {
  array in = in_place ? share_array(&t->call.arrays[OUT]) : draw_array(t->d, &t->plan, type, shape, false);
  draw_values(t->d, t->mood, add_array(&t->call, in), t->f->op, order);
}

static const line_order unordered = {0, 1, 1};

static line_order order_along(const extents *shape, int axis) {
  return (line_order){0, dense_array(SB_U8, *shape).strides[axis], shape->lengths[axis]};
}

static int either_sign(dice *d, int axis, int rank) { return one_in(d, 3) ? axis - rank : axis; }

static extents draw_any_shape(draft *t, int *axis) {
  *axis = 0;
  return one_in(t->d, 40) ? SCALAR : draw_shape(t->d, t->elements, axis);
}

static void draw_scan(draft *t) {
  int axis = 0;
  extents shape = draw_shape(t->d, t->elements, &axis), out_shape = shape;
  t->call.axis = either_sign(t->d, axis, shape.rank);
  t->call.flags = one_in(t->d, 3) ? 0 : (uint32_t)below(t->d, one_in(t->d, 2) ? 4 : 8);
  bool grows = t->call.flags & SB_INCLUDE_INITIAL;
  out_shape.lengths[axis] += grows;
  add_output(t, out_shape);
  bool in_place = !grows && t->f->in_type == t->f->out_type && one_in(t->d, 4);
  add_input(t, t->f->in_type, shape, order_along(&shape, axis), in_place);
}

/* Mostly the axis that the shape was drawn for; else all, or any set in any order. */
static void draw_axes(dice *d, int rank, int axis, call *c) {
  int64_t kind = below(d, 8);
  if (kind == 0) c->axis_count = -1;
  for (int a = 0; kind && a < rank; a++) {
    if (kind > 2 && rank < 4 ? a != axis : one_in(d, 2)) continue;
    int64_t place = between(d, 0, c->axis_count);
    c->axes[c->axis_count++] = c->axes[place];
    c->axes[place] = either_sign(d, a, rank);
  }
}

static void draw_reduction(draft *t) {
  int axis = 0;
  extents shape = draw_any_shape(t, &axis), out_shape = SCALAR;
  draw_axes(t->d, shape.rank, axis, &t->call);
  bool keeps_axes = one_in(t->d, 3);
  int64_t length = 1;
  for (int a = 0; a < shape.rank; a++) {
    bool reduced = reduces_axis(&t->call, shape.rank, a);
    if (reduced && t->f->operation != REDUCE && !shape.lengths[a]) shape.lengths[a] = 1;
    if (reduced) length *= shape.lengths[a];
    if (!reduced || keeps_axes) append_axis(&out_shape, reduced ? 1 : shape.lengths[a]);
  }
  add_output(t, out_shape);
  bool one_axis = t->call.axis_count == 1 && reduces_axis(&t->call, shape.rank, axis);
  add_input(t, t->f->in_type, shape, one_axis ? order_along(&shape, axis) : (line_order){0, 1, length}, false);
}

static void draw_add_n(draft *t) {
  static const int counts[] = {1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 16, 17, 33, 64, 64, 0, 1000};
  int axis = 0, count = one_in(t->d, 10) ? (int)length_up_to(t->d, 256) : PICK(t->d, counts);
  t->elements = 1 + t->elements / (1 + count / 3);
  extents shape = draw_any_shape(t, &axis);
  add_output(t, shape);
  int64_t accumulated = one_in(t->d, 3) ? below(t->d, count) : -1;
  for (int k = 0; k < count; k++) {
    if (k && accumulated >= 0 && one_in(t->d, 2 * count)) {
      add_array(&t->call, share_array(&t->call.arrays[IN + below(t->d, k)]));
    } else {
      sb_dtype type = one_in(t->d, 2) ? t->f->in_type : t->f->second_type;
      add_input(t, type, shape, (line_order){k, INT64_MAX, count}, k == accumulated);
    }
  }
}

static void draw_fill(draft *t) {
  int axis = 0;
  add_output(t, draw_any_shape(t, &axis));
  if (!one_in(t->d, 4)) add_input(t, t->f->in_type, SCALAR, unordered, false);
}

static void draw_copy(draft *t) {
  int axis = 0;
  extents shape = draw_any_shape(t, &axis), in_shape = SCALAR;
  add_output(t, shape);
  bool broadcasts = one_in(t->d, 3);
  for (int64_t a = broadcasts ? between(t->d, 0, shape.rank) : 0; a < shape.rank; a++) {
    append_axis(&in_shape, broadcasts && one_in(t->d, 3) ? 1 : shape.lengths[a]);
  }
  add_input(t, t->f->in_type, in_shape, unordered, !broadcasts && t->f->in_type == t->f->out_type && one_in(t->d, 12));
}

static void append_all(extents *shape, const extents *more) {
  for (int a = 0; a < more->rank; a++) append_axis(shape, more->lengths[a]);
}

/* The groups of axes in a gather: params is (BATCH, OUTER, ROWS, INNER), and PICKS takes the place of ROWS in out. */
enum { BATCH, OUTER, ROWS, PICKS, INNER, GROUPS };

static void draw_gather_groups(dice *d, int64_t elements, extents *groups) {
  static const int few_axes[] = {0, 0, 0, 0, 1, 1, 2};
  int64_t rest = elements;
  if (one_in(d, 4)) append_axis(&groups[INNER], between(d, 2, 5));
  if (!groups[INNER].rank && !one_in(d, 3)) append_axes(d, &groups[INNER], 1 + one_in(d, 4), rest < 4096 ? rest : 4096);
  rest /= count_of(&groups[INNER]);
  for (int g = BATCH; g <= OUTER; g++) rest /= append_axes(d, &groups[g], PICK(d, few_axes), rest / 8);
  append_axis(&groups[ROWS], length_up_to(d, rest));
  if (!one_in(d, 12)) {
    rest /= append_axes(d, &groups[PICKS], PICK(d, few_axes), rest);
    append_axis(&groups[PICKS], length_near(d, rest));
  }
  extents *odd = &groups[below(d, GROUPS)];
  if (odd->rank && one_in(d, 8)) odd->lengths[0] = 0;
  if (odd == &groups[ROWS] || !one_in(d, 16)) return;
  int others = groups[BATCH].rank + groups[OUTER].rank + groups[INNER].rank;
  for (int rank = others + (groups[PICKS].rank ? groups[PICKS].rank : 1); rank < MOST_AXES; rank++) append_axis(odd, 1);
}

static void draw_gather(draft *t) {
  extents groups[GROUPS] = {0}, out = SCALAR, params = SCALAR, indices = SCALAR;
  draw_gather_groups(t->d, t->elements, groups);
  for (int g = 0; g < GROUPS; g++) {
    if (g != ROWS) append_all(&out, &groups[g]);
    if (g != PICKS) append_all(&params, &groups[g]);
    if (g == BATCH || g == PICKS) append_all(&indices, &groups[g]);
  }
  int64_t rows = groups[ROWS].lengths[0];
  t->call.batch_dims = groups[BATCH].rank;
  t->call.axis = either_sign(t->d, groups[BATCH].rank + groups[OUTER].rank, params.rank);
  t->call.mode = (sb_index_mode)below(t->d, rows ? 4 : 2);
  add_output(t, out);
  add_input(t, t->f->in_type, params, unordered, false);
  draw_indices(t->d, add_array(&t->call, draw_array(t->d, &t->plan, t->f->second_type, indices, false)), rows);
  if (one_in(t->d, 2)) add_dense(&t->call, SB_I64, SCALAR);
}

call draw_call(dice *d, const family *f, int64_t elements) {
  static void (*const drawers[OPERATIONS])(draft *) = {
      [SCAN] = draw_scan,   [REDUCE] = draw_reduction, [ARGMIN] = draw_reduction, [ARGMAX] = draw_reduction,
      [ADD_N] = draw_add_n, [FILL] = draw_fill,        [COPY] = draw_copy,        [GATHER] = draw_gather};
  draft t = {
      .d = d, .f = f, .elements = f->out_type > SB_C128 ? 1 + elements / (1 + bytes_of(f->out_type) / 4) : elements};
  t.plan = draw_layout_plan(d);
  t.mood.state = roll(d);
  t.call = (call){.operation = f->operation, .op = f->op};
  drawers[f->operation](&t);
  return t.call;
}
