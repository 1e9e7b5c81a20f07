#include <stdlib.h>

#include "operations/definition.h"
#include "reference/lines.h"
#include "support/check.h"

static sb_status issue(sb_context *ctx, const call *c, const sb_tensor *t) {
  return sb_add_n(ctx, &t[OUT], &t[IN], c->count - IN);
}

static int64_t reference(const call *c) {
  const array *out = &c->arrays[OUT];
  sb_dtype type = accumulator_type(out->type);
  int inputs = c->count - IN;
  number *x = zeroed((size_t)inputs, sizeof *x);
  for (int64_t i = 0, count = count_of(&out->shape); i < count; i++) {
    for (int k = 0; k < inputs; k++) x[k] = load_number(type, &c->arrays[IN + k], i);
    store_number(out, i, tree(type, SB_SUM, x, inputs));
  }
  free(x);
  return NO_ERROR;
}

static void draw_types(dice *d, family *f) {
  f->out_type = draw_type(d);
  f->in_type = one_in(d, 3) ? draw_source_type(d, f->out_type, false) : f->out_type;
  f->second_type = one_in(d, 3) ? draw_source_type(d, f->out_type, false) : f->in_type;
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

const definition add_n_definition = {
    .names = {"out", "inputs[0]", "inputs[1]"},
    .scratch_percent = 5,
    .issue = issue,
    .reference = reference,
    .example = {{SB_F32, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS, 6}}},
    .usual = {ADD_N, SB_SUM, SB_F32, SB_F32, SB_F32},
    .draw_family = draw_types,
    .draw_call = draw_add_n,
};
