#include "harness/draft.h"

#include "support/operators.h"

/* Floats more often than their share, because only they show the order. */
sb_dtype draw_type(dice *d) { return (sb_dtype)between(d, one_in(d, 3) ? SB_F16 : SB_BOOL, SB_C128); }

sb_dtype draw_real_type(dice *d) { return (sb_dtype)between(d, one_in(d, 4) ? SB_F16 : SB_BOOL, SB_F64); }
sb_dtype draw_index_type(dice *d) { return one_in(d, 2) ? SB_I32 : SB_I64; }

sb_dtype draw_moved_type(dice *d) {
  static const int sizes[] = {1, 2, 3, 5, 6, 8, 12, 16, 17, 24, 32, 48, 79, 80, 81, 100, 256, 1000, 4097, 65535};
  return one_in(d, 3) ? SB_BYTES(PICK(d, sizes)) : draw_type(d);
}

sb_dtype draw_source_type(dice *d, sb_dtype out, bool is_copy) {
  for (;;) {
    sb_dtype in = draw_type(d);
    bool truncates = is_float_type(in) && is_integer_type(out);
    if ((!is_complex_type(in) || is_complex_type(out)) && (is_copy || !truncates)) return in;
  }
}

static sb_dtype draw_combined_type(dice *d, sb_op op) {
  if (is_own_op(op)) {
    sb_dtype type = own_operator_of(op)->definition->type.dtype;
    return type == SB_F32 && one_in(d, 3) ? (sb_dtype)between(d, SB_F16, SB_BF16) : type;
  }
  if (op == SB_LOGSUMEXP) return (sb_dtype)between(d, SB_F16, SB_F64);
  if (op >= SB_AND) return (sb_dtype)between(d, SB_BOOL, SB_U64);
  return op == SB_MIN || op == SB_MAX ? draw_real_type(d) : draw_type(d);
}

void draw_combining_family(dice *d, family *f) {
  static const sb_op ops[] = {SB_SUM, SB_SUM, SB_SUM, SB_SUM, SB_SUM, SB_PROD, SB_PROD, SB_PROD,
                              SB_MIN, SB_MIN, SB_MAX, SB_MAX, SB_AND, SB_OR,   SB_XOR,  SB_LOGSUMEXP};
  f->op = one_in(d, 4) ? own_op((int)below(d, OWN_OPERATORS)) : PICK(d, ops);
  f->out_type = draw_combined_type(d, f->op);
  f->in_type = one_in(d, 3) && !is_opaque_type(f->out_type) ? draw_source_type(d, f->out_type, false) : f->out_type;
  f->second_type = draw_index_type(d);
}

void draw_finding_family(dice *d, family *f) {
  f->out_type = draw_index_type(d);
  f->in_type = draw_real_type(d);
  f->second_type = draw_index_type(d);
}

array *put_drawn(draft *t, int place, sb_dtype type, extents shape) {
  return put_array(&t->call, place, draw_array(t->d, &t->plan, type, shape, is_output(&t->call, place)));
}

array *add_output(draft *t, extents shape) { return put_drawn(t, OUT, t->f->out_type, shape); }

array *add_input(draft *t, sb_dtype type, extents shape, line_order order, bool in_place) {
  call *c = &t->call;
  array *in = in_place ? add_array(c, share_array(&c->arrays[OUT])) : put_drawn(t, c->count, type, shape);
  draw_values(t->d, t->mood, in, t->f->op, order);
  return in;
}

line_order order_along(const extents *shape, int axis) {
  return (line_order){0, dense_array(SB_U8, *shape).strides[axis], shape->lengths[axis]};
}

int either_sign(dice *d, int axis, int rank) { return one_in(d, 3) ? axis - rank : axis; }

extents draw_any_shape(draft *t, int *axis) {
  *axis = 0;
  return one_in(t->d, 40) ? SCALAR : draw_shape(t->d, t->elements, axis);
}

void draw_axes(draft *t, int rank, int axis) {
  dice *d = t->d;
  call *c = &t->call;
  int64_t kind = below(d, 8);
  if (kind == 0) c->axis_count = -1;
  for (int a = 0; kind && a < rank; a++) {
    if (kind > 2 && rank < 4 ? a != axis : one_in(d, 2)) continue;
    int64_t place = between(d, 0, c->axis_count);
    c->axes[c->axis_count++] = c->axes[place];
    c->axes[place] = either_sign(d, a, rank);
  }
}

int64_t draw_length(dice *d, int64_t most) {
  const int64_t odd[] = {-1, INT64_MIN, 0, 0, 1, 1, most - 1, most, most + 1, INT64_MAX, (int64_t)1 << 32};
  if (one_in(d, 2)) return PICK(d, odd);
  return one_in(d, 2) ? between(d, 0, most) : length_up_to(d, most);
}

void maybe_limit(draft *t, int place) {
  array *a = &t->call.arrays[place];
  if (a->shape.rank && one_in(t->d, 4)) set_length(a, draw_length(t->d, a->shape.lengths[0]));
}

void maybe_follow(draft *t, int output, buffer *length) {
  if (has_array(&t->call, output) && one_in(t->d, 3)) share_length(&t->call.arrays[output], length);
}

int64_t draw_capacity(dice *d, int64_t needed, int64_t most) {
  int64_t less = below(d, needed);
  const int64_t choices[] = {0,    less, less,    needed ? needed - 1 : 0, needed, needed, needed, needed + 1,
                             most, most, most + 9};
  return PICK(d, choices);
}

buffer *maybe_count(draft *t) { return one_in(t->d, 5) ? NULL : put_dense(&t->call, COUNT, SB_I64, SCALAR)->buffer; }
