/* bincount, with and without weights. */
#include <math.h>
#include <stdlib.h>

#include "operations/definition.h"
#include "reference/indices.h"
#include "support/check.h"

static sb_status issue(sb_context *ctx, const call *c, const sb_tensor *t) {
  if (c->operation == BINCOUNT_WEIGHTED)
    return sb_bincount_weighted(ctx, &t[OUT], count_at(c, t, COUNT), &t[IN], &t[WEIGHTS]);
  return sb_bincount(ctx, &t[OUT], count_at(c, t, COUNT), &t[IN]);
}

static void add_weights(const call *c, const array *in) {
  int64_t count = count_of(&in->shape), kept = 0;
  ranked *targets = zeroed((size_t)count, sizeof *targets);
  for (int64_t i = 0; i < count; i++) {
    long double x = number_at(in, i);
    if (x >= 0 && x < c->arrays[OUT].shape.lengths[0]) targets[kept++] = (ranked){(uint64_t)x, i};
  }
  update_rows(&c->arrays[OUT], &c->arrays[WEIGHTS], SB_SUM, targets, kept);
  free(targets);
}

static int64_t reference(const call *c) {
  const array *out = &c->arrays[OUT];
  array in = counted_part(&c->arrays[IN]);
  if (has_array(c, WEIGHTS)) in.shape.lengths[0] = counted(&c->arrays[WEIGHTS], in.shape.lengths[0]);
  int64_t bins = out->shape.lengths[0], first_negative = NO_ERROR;
  long double largest = -1;
  for (int64_t bin = 0; bin < bins; bin++) set_number(out, bin, 0);
  for (int64_t i = count_of(&in.shape) - 1; i >= 0; i--) {
    long double x = number_at(&in, i);
    if (x < 0) first_negative = i;
    if (x >= 0 && x < bins && c->operation == BINCOUNT) set_number(out, (int64_t)x, number_at(out, (int64_t)x) + 1);
    if (x > largest) largest = x;
  }
  if (c->operation == BINCOUNT_WEIGHTED) add_weights(c, &in);
  if (has_array(c, COUNT)) set_number(&c->arrays[COUNT], 0, fminl(largest + 1, INT64_MAX));
  return first_negative;
}

/* Spread over more or fewer values than there are bins, skewed or all equal; and maybe a few that are far out. */
static void draw_data(dice *d, const call *c) {
  const array *in = &c->arrays[IN];
  int64_t count = count_of(&in->shape), kind = below(d, 6), bins = c->arrays[OUT].shape.lengths[0];
  int64_t values = one_in(d, 2) ? bins + 1 - below(d, 2) : length_up_to(d, 2 * bins);
  for (int64_t i = 0; i < count; i++) {
    int64_t x = kind == 0 ? values / 2 : kind == 1 ? values / between(d, 1, values + 1) : below(d, values);
    set_number(in, i, x);
  }
  for (int64_t left = count && one_in(d, 3) ? between(d, 1, 4) : 0; left > 0; left--) {
    const long double far[] = {-1, -0x1p32, -0x1p63, 0x1p31, 0x1p32, 0x1p63L - 2, 0x1p63, 0x1p64};
    int64_t position = below(d, count);
    set_number(in, position, PICK(d, far));
  }
}

static void draw_types(dice *d, family *f) {
  f->out_type = draw_index_type(d);
  f->in_type = (sb_dtype)between(d, SB_BOOL, SB_U64);
}

static void draw_bincount(draft *t) {
  int axis = 0;
  int64_t bins = one_in(t->d, 12) ? 0 : length_up_to(t->d, t->elements < 1 << 14 ? 16 * t->elements : 1 << 18);
  add_output(t, SHAPE(bins));
  put_drawn(t, IN, t->f->in_type, one_in(t->d, 2) ? SHAPE(length_near(t->d, t->elements)) : draw_any_shape(t, &axis));
  maybe_limit(t, IN);
  maybe_follow(t, OUT, maybe_count(t));
  draw_data(t->d, &t->call);
}

static void draw_weighted_types(dice *d, family *f) {
  f->out_type = draw_type(d);
  f->second_type = one_in(d, 3) ? draw_source_type(d, f->out_type, false) : f->out_type;
  f->in_type = (sb_dtype)between(d, SB_BOOL, SB_U64);
}

static void draw_weighted(draft *t) {
  draw_bincount(t);
  const array *weights = put_drawn(t, WEIGHTS, t->f->second_type, t->call.arrays[IN].shape);
  draw_values(t->d, t->mood, weights, SB_SUM, (line_order){0, 1, 1 + count_of(&weights->shape)});
  buffer *length = t->call.arrays[IN].length;
  if (length) maybe_follow(t, WEIGHTS, length);
  if (!length && one_in(t->d, 3)) maybe_limit(t, WEIGHTS);
}

const definition bincount_definition = {
    .names = {"out", "in", [COUNT] = "count"},
    .more_outputs = AT(COUNT),
    .with_length = AT(IN),
    .scratch_percent = 10,
    .issue = issue,
    .reference = reference,
    .example = {{SB_I64, {5}}, {SB_I32, {ANY_ROWS, 6}}, [COUNT] = {SB_I64}},
    .usual = {BINCOUNT, 0, SB_I64, SB_I32},
    .draw_family = draw_types,
    .draw_call = draw_bincount,
    .draw_data = draw_data,
};

const definition bincount_weighted_definition = {
    .names = {"out", "in", "weights", "count"},
    .more_outputs = AT(COUNT),
    .with_length = AT(IN) | AT(WEIGHTS),
    .scratch_bytes = promises_nothing,
    .issue = issue,
    .reference = reference,
    .example = {{SB_F32, {5}}, {SB_I32, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS, 6}}, {SB_I64}},
    .usual = {BINCOUNT_WEIGHTED, SB_SUM, SB_F32, SB_I32, SB_F32},
    .draw_family = draw_weighted_types,
    .draw_call = draw_weighted,
    .draw_data = draw_data,
};
