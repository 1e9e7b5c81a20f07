/* reduce, argmin and argmax. */
#include "operations/definition.h"
#include "reference/lines.h"

static sb_status issue(sb_context *ctx, const call *c, const sb_tensor *t) {
  if (c->operation == REDUCE) return sb_reduce(ctx, &t[OUT], &t[IN], c->axes, c->axis_count, c->op);
  return (c->operation == ARGMIN ? sb_argmin : sb_argmax)(ctx, &t[OUT], &t[IN], c->axes, c->axis_count);
}

static int64_t reference(const call *c) {
  const array *out = &c->arrays[OUT];
  array counted_in = counted_part(&c->arrays[IN]);
  by_lines in = split_lines(c, &counted_in);
  for (int64_t k = 0; k < in.count; k++) {
    if (c->operation == REDUCE) {
      reduce_line(out, k, line_at(&in, k), c->op);
    } else {
      set_number(out, k, best_in_line(line_at(&in, k), c->operation == ARGMIN ? SB_MIN : SB_MAX));
    }
  }
  return NO_ERROR;
}

static void draw_reduction(draft *t) {
  int axis = 0;
  extents shape = draw_any_shape(t, &axis), out_shape = SCALAR;
  draw_axes(t, shape.rank, axis);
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
  maybe_limit(t, IN);
  if (!reduces_axis(&t->call, shape.rank, 0)) maybe_follow(t, OUT, t->call.arrays[IN].length);
}

#define A_REDUCTION                                                                                            \
  .names = {"out", "in"}, .with_length = AT(IN), .scratch_percent = 5, .issue = issue, .reference = reference, \
  .draw_call = draw_reduction

const definition reduce_definition = {
    A_REDUCTION,
    .example = {{SB_F32, {ANY_ROWS, 1}}, {SB_F32, {ANY_ROWS, 6}}},
    .usual = {REDUCE, SB_SUM, SB_F32, SB_F32},
    .draw_family = draw_combining_family,
};

const definition argmin_definition = {
    A_REDUCTION,
    .example = {{SB_I64, {ANY_ROWS, 1}}, {SB_F32, {ANY_ROWS, 6}}},
    .usual = {ARGMIN, SB_MIN, SB_I64, SB_F32},
    .draw_family = draw_finding_family,
};

const definition argmax_definition = {
    A_REDUCTION,
    .example = {{SB_I64, {ANY_ROWS, 1}}, {SB_F32, {ANY_ROWS, 6}}},
    .usual = {ARGMAX, SB_MAX, SB_I64, SB_F32},
    .draw_family = draw_finding_family,
};
