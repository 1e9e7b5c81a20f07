#include <math.h>

#include "harness/pieces.h"
#include "operations/definition.h"

static sb_status issue(sb_context *ctx, const call *c, const sb_tensor *t) {
  return sb_runs(ctx, tensor_at(c, t, OUT), tensor_at(c, t, OFFSETS), tensor_at(c, t, LENGTHS), count_at(c, t, COUNT),
                 &t[IN]);
}

static bool is_nan(exact x) { return isnan(x.real) || isnan(x.imaginary); }

static bool starts_run(const array *in, int64_t position) {
  if (position == 0) return true;
  exact a = value_at(in->type, element_at(in, position - 1)), b = value_at(in->type, element_at(in, position));
  return is_nan(a) || is_nan(b) ? is_nan(a) != is_nan(b) : a.real != b.real || a.imaginary != b.imaginary;
}

static int64_t reference(const call *c) {
  const array *in = &c->arrays[IN];
  int64_t length = counted(in, in->shape.lengths[0]), run = 0;
  for (int64_t begin = 0, end = 1; begin < length; begin = end++, run++) {
    while (end < length && !starts_run(in, end)) end++;
    if (reaches(c, OUT, run))
      memcpy(element_at(&c->arrays[OUT], run), element_at(in, begin), (size_t)bytes_of(in->type));
    if (reaches(c, OFFSETS, run)) set_number(&c->arrays[OFFSETS], run, begin);
    if (reaches(c, LENGTHS, run)) set_number(&c->arrays[LENGTHS], run, end - begin);
  }
  if (reaches(c, OFFSETS, run)) set_number(&c->arrays[OFFSETS], run, length);
  if (has_array(c, COUNT)) set_number(&c->arrays[COUNT], 0, run);
  return NO_ERROR;
}

/* Mostly another value: one that differs in a single bit, a zero, a NaN in one part, or a special one. */
static void change_value(dice *d, sb_dtype type, uint8_t *at) {
  int64_t kind = below(d, 8), bit = below(d, 8 * bytes_of(type));
  if (type == SB_BOOL) {
    *at = !*at;
  } else if (kind < 4) {
    at[bit / 8] ^= (uint8_t)(1 << bit % 8);
  } else if (kind < 6) {
    store_value(type, at, kind == 4 ? (exact){0} : bit % 2 ? (exact){NAN, bit} : (exact){bit, NAN});
  } else {
    draw_special(d, type, at);
  }
}

/* Other bits for an equal value, where there are any. */
static void respell(dice *d, sb_dtype type, uint8_t *at) {
  sb_dtype part = part_type(type);
  if (type == SB_BOOL && *at) *at = (uint8_t)between(d, 1, 255);
  if (!is_float_type(part)) return;
  bool has_nan = is_nan(value_at(type, at));
  for (uint8_t *x = at; x < at + bytes_of(type); x += bytes_of(part)) {
    if ((has_nan || value_at(part, x).real == 0) && one_in(d, 2)) x[bytes_of(part) - 1] ^= 0x80;
    if (has_nan) x[0] ^= (uint8_t)(2 * below(d, 16));
  }
}

static void draw_data(dice *d, const call *c) {
  const array *in = &c->arrays[IN];
  piece_mix mix = draw_piece_mix(d, in->shape.lengths[0]);
  uint8_t value[16] = {0};
  for (int64_t i = 0, end = below(d, 2); i < in->shape.lengths[0]; i++) {
    if (i >= end) {
      end = i + draw_piece(d, &mix);
      change_value(d, in->type, value);
    }
    memcpy(element_at(in, i), value, (size_t)bytes_of(in->type));
    respell(d, in->type, element_at(in, i));
  }
}

static void draw_types(dice *d, family *f) {
  f->out_type = f->in_type = draw_type(d);
  f->second_type = draw_index_type(d);
}

static void draw_runs(draft *t) {
  static const int outputs[] = {OUT, OFFSETS, LENGTHS};
  int64_t length = one_in(t->d, 30) ? 0 : length_near(t->d, t->elements), runs = 0;
  const array *in = put_drawn(t, IN, t->f->in_type, SHAPE(length));
  maybe_limit(t, IN);
  draw_data(t->d, &t->call);
  for (int64_t i = counted(in, length) - 1; i >= 0; i--) runs += starts_run(in, i);
  buffer *count = maybe_count(t);
  for (int k = 0; k < COUNT_OF(outputs); k++) {
    if (one_in(t->d, 4)) continue;
    int place = outputs[k], more = place == OFFSETS;
    sb_dtype type = place == OUT ? t->f->out_type : one_in(t->d, 8) ? SB_I64 : t->f->second_type;
    int64_t capacity = draw_capacity(t->d, runs + more, length + more);
    put_drawn(t, place, type, SHAPE(capacity));
    maybe_follow(t, place, count);
  }
}

const definition runs_definition = {
    .names = {"values", "in", "offsets", "count", "lengths"},
    .more_outputs = AT(OFFSETS) | AT(COUNT) | AT(LENGTHS),
    .with_length = AT(IN),
    .scratch_percent = 10,
    .issue = issue,
    .reference = reference,
    .example = {{SB_F32, {ANY_ROWS}}, {SB_F32, {ANY_ROWS}}, {SB_I32, {ANY_ROWS + 1}}, {SB_I64}, {SB_I32, {ANY_ROWS}}},
    .usual = {RUNS, 0, SB_F32, SB_F32, SB_I32},
    .draw_family = draw_types,
    .draw_call = draw_runs,
    .draw_data = draw_data,
};
