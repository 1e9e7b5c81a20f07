#include "operations/definition.h"
#include "reference/lines.h"

static sb_status issue(sb_context *ctx, const call *c, const sb_tensor *t) {
  return sb_take_along_axis(ctx, &t[OUT], &t[IN], &t[INDICES], c->axis);
}

static int64_t rows_of(const call *c) { return c->arrays[IN].shape.lengths[axis_of(c)]; }

/* The position in `from` that broadcasts to this one of `to`, but with `row` along `axis`, unless that is -1. */
static int64_t source_of(const extents *from, const extents *to, int64_t position, int axis, int64_t row) {
  int64_t source = 0, step = 1;
  for (int a = to->rank - 1; a >= 0; a--) {
    source += step * (a == axis ? row : position % to->lengths[a] % from->lengths[a]);
    step *= from->lengths[a];
    position /= to->lengths[a];
  }
  return source;
}

static int64_t reference(const call *c) {
  const array *out = &c->arrays[OUT], *in = &c->arrays[IN], *indices = &c->arrays[INDICES];
  int64_t rows = rows_of(c), first_bad = NO_ERROR;
  for (int64_t i = count_of(&out->shape) - 1; i >= 0; i--) {
    int64_t position = source_of(&indices->shape, &out->shape, i, -1, 0);
    int64_t row = (int64_t)load_number(SB_I64, indices, position).integer;
    if (row >= -rows && row < rows) {
      copy_element(out, i, in, source_of(&in->shape, &out->shape, i, axis_of(c), row < 0 ? row + rows : row));
    } else {
      memset(element_at(out, i), 0, (size_t)bytes_of(out->type));
      if (first_bad == NO_ERROR || position < first_bad) first_bad = position;
    }
  }
  return first_bad;
}

static void draw_data(dice *d, const call *c) {
  const array *indices = &c->arrays[INDICES];
  int64_t rows = rows_of(c), count = count_of(&indices->shape);
  draw_indices(d, indices, rows);
  for (int64_t i = one_in(d, 2) ? count : 0; i < count; i++) {
    long double index = number_at(indices, i);
    if (index >= 0 && index < rows && one_in(d, 3)) set_number(indices, i, index - rows);
  }
}

static void draw_take(draft *t) {
  int axis = 0;
  extents out = draw_shape(t->d, t->elements, &axis), in = out, indices = out;
  for (int a = 0; a < out.rank; a++) {
    if (a != axis && one_in(t->d, 6)) (one_in(t->d, 2) ? &in : &indices)->lengths[a] = 1;
  }
  if (out.lengths[axis] && one_in(t->d, 2)) in.lengths[axis] = length_up_to(t->d, 2 * out.lengths[axis]);
  if (one_in(t->d, 40)) in.lengths[axis] = 0;
  t->call.axis = either_sign(t->d, axis, out.rank);
  add_output(t, out);
  add_input(t, t->f->in_type, in, UNORDERED, false);
  put_drawn(t, INDICES, t->f->second_type, indices);
  draw_data(t->d, &t->call);
}

const definition take_along_axis_definition = {
    .names = {"out", "in", "indices"},
    .scratch_percent = 10,
    .issue = issue,
    .reference = reference,
    .example = {{SB_F32, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS, 6}}, {SB_I32, {ANY_ROWS, 6}}},
    .usual = {TAKE_ALONG_AXIS, 0, SB_F32, SB_F32, SB_I32},
    .draw_family = draw_moved_types,
    .draw_call = draw_take,
    .draw_data = draw_data,
};
