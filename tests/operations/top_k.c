#include <stdlib.h>

#include "harness/keys.h"
#include "operations/definition.h"
#include "reference/lines.h"
#include "reference/order.h"

static sb_status issue(sb_context *ctx, const call *c, const sb_tensor *t) {
  return sb_top_k(ctx, tensor_at(c, t, OUT), tensor_at(c, t, POSITIONS), &t[IN], c->axis, c->flags);
}

static int64_t reference(const call *c) {
  by_lines in = lines_along(&c->arrays[IN], c->axis), values = {0}, positions = {0};
  if (has_array(c, OUT)) values = lines_along(&c->arrays[OUT], c->axis);
  if (has_array(c, POSITIONS)) positions = lines_along(&c->arrays[POSITIONS], c->axis);
  for (int64_t row = 0; row < in.count; row++) {
    ranked *order = sorted_order(&in.array, row * in.length, in.length, c->flags & SB_SMALLEST ? 0 : SB_DESCENDING);
    for (int64_t i = 0; i < values.length; i++) {
      copy_element(&values.array, row * values.length + i, &in.array, row * in.length + order[i].position);
    }
    for (int64_t i = 0; i < positions.length; i++) {
      set_number(&positions.array, row * positions.length + i, order[i].position);
    }
    free(order);
  }
  return NO_ERROR;
}

static void draw_data(dice *d, const call *c) { draw_keys(d, &c->arrays[IN]); }

static int64_t draw_k(dice *d, int64_t length) {
  const int64_t odd[] = {0, 1, 1, length / 2, length - 1, length, length};
  int64_t k = one_in(d, 4) ? PICK(d, odd) : length_up_to(d, length > 64 && one_in(d, 3) ? 64 : length);
  return k < 0 ? 0 : k < length ? k : length;
}

static void draw_top_k(draft *t) {
  int axis = 0;
  extents shape = draw_sorted_shape(t->d, t->elements, &axis);
  t->call.axis = either_sign(t->d, axis, shape.rank);
  t->call.flags = one_in(t->d, 2) ? SB_SMALLEST : 0;
  put_drawn(t, IN, t->f->in_type, shape);
  draw_data(t->d, &t->call);
  shape.lengths[axis] = draw_k(t->d, shape.lengths[axis]);
  int64_t left_out = below(t->d, 6);
  if (left_out != 0) add_output(t, shape);
  if (left_out != 1) put_drawn(t, POSITIONS, t->f->second_type, shape);
}

const definition top_k_definition = {
    .names = {"values", "in", [POSITIONS] = "positions"},
    .more_outputs = AT(POSITIONS),
    .scratch_bytes = promises_nothing,
    .issue = issue,
    .reference = reference,
    .example = {{SB_F32, {ANY_ROWS, 3}}, {SB_F32, {ANY_ROWS, 6}}, [POSITIONS] = {SB_I64, {ANY_ROWS, 3}}},
    .usual = {TOP_K, 0, SB_F32, SB_F32, SB_I64},
    .draw_family = draw_key_types,
    .draw_call = draw_top_k,
    .draw_data = draw_data,
};
