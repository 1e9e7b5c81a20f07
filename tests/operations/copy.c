/* copy, and fill, whose value is an input of rank 0. */
#include "operations/definition.h"

static sb_status issue_fill(sb_context *ctx, const call *c, const sb_tensor *t) {
  return sb_fill(ctx, &t[OUT], c->count > IN ? element_at(&c->arrays[IN], 0) : NULL);
}

static sb_status issue_copy(sb_context *ctx, const call *c, const sb_tensor *t) {
  (void)c;
  return sb_copy(ctx, &t[OUT], &t[IN]);
}

static int64_t reference(const call *c) {
  const array *out = &c->arrays[OUT];
  size_t size = (size_t)bytes_of(out->type);
  int64_t count = count_of(&out->shape);
  if (c->count == IN) {
    for (int64_t i = 0; i < count; i++) memset(element_at(out, i), 0, size);
    return NO_ERROR;
  }
  array in = broadcast_to(&c->arrays[IN], &out->shape);
  for (int64_t i = 0; i < count; i++) {
    if (in.type == out->type) {
      memmove(element_at(out, i), element_at(&in, i), size);
    } else {
      convert_at(out->type, element_at(out, i), in.type, element_at(&in, i));
    }
  }
  return NO_ERROR;
}

static void draw_types(dice *d, family *f) {
  bool converts = f->operation == COPY && !one_in(d, 4);
  f->out_type = converts ? draw_type(d) : draw_moved_type(d);
  f->in_type = converts ? draw_source_type(d, f->out_type, true) : f->out_type;
}

static void draw_fill(draft *t) {
  int axis = 0;
  add_output(t, draw_any_shape(t, &axis));
  if (!one_in(t->d, 4)) add_input(t, t->f->in_type, SCALAR, UNORDERED, false);
}

static void draw_copy(draft *t) {
  int axis = 0;
  extents shape = draw_any_shape(t, &axis), in_shape = SCALAR;
  add_output(t, shape);
  bool broadcasts = one_in(t->d, 3);
  for (int64_t a = broadcasts ? between(t->d, 0, shape.rank) : 0; a < shape.rank; a++) {
    append_axis(&in_shape, broadcasts && one_in(t->d, 3) ? 1 : shape.lengths[a]);
  }
  add_input(t, t->f->in_type, in_shape, UNORDERED, !broadcasts && t->f->in_type == t->f->out_type && one_in(t->d, 12));
}

const definition fill_definition = {
    .names = {"out", "value"},
    .scratch_percent = 5,
    .issue = issue_fill,
    .reference = reference,
    .example = {{SB_F32, {ANY_ROWS, 6}}},
    .usual = {FILL, 0, SB_F32, SB_F32},
    .draw_family = draw_types,
    .draw_call = draw_fill,
};

const definition copy_definition = {
    .names = {"out", "in"},
    .scratch_percent = 5,
    .issue = issue_copy,
    .reference = reference,
    .example = {{SB_F32, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS, 6}}},
    .usual = {COPY, 0, SB_F32, SB_F32},
    .draw_family = draw_types,
    .draw_call = draw_copy,
};
