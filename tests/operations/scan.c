#include "operations/definition.h"
#include "reference/lines.h"

static sb_status issue(sb_context *ctx, const call *c, const sb_tensor *t) {
  return sb_scan(ctx, &t[OUT], &t[IN], c->axis, c->op, c->flags);
}

static int64_t reference(const call *c) {
  array counted_in = counted_part(&c->arrays[IN]), counted_out = c->arrays[OUT];
  counted_out.shape.lengths[0] -= c->arrays[IN].shape.lengths[0] - counted_in.shape.lengths[0];
  by_lines out = lines_along(&counted_out, c->axis), in = lines_along(&counted_in, c->axis);
  for (int64_t k = 0; k < in.count; k++) scan_line(line_at(&out, k), line_at(&in, k), c->op, c->flags);
  return NO_ERROR;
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
  maybe_limit(t, IN);
  if (!grows || axis) maybe_follow(t, OUT, t->call.arrays[IN].length);
}

const definition scan_definition = {
    .names = {"out", "in"},
    .with_length = AT(IN),
    .scratch_percent = 5,
    .issue = issue,
    .reference = reference,
    .example = {{SB_F32, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS, 6}}},
    .usual = {SCAN, SB_SUM, SB_F32, SB_F32},
    .draw_family = draw_combining_family,
    .draw_call = draw_scan,
};
