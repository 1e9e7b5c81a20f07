/* select, partition and nonzero. */
#include "harness/pieces.h"
#include "operations/definition.h"

static sb_status issue(sb_context *ctx, const call *c, const sb_tensor *t) {
  int64_t *count = count_at(c, t, COUNT);
  if (c->operation == NONZERO) return sb_nonzero(ctx, &t[OUT], count, &t[IN]);
  return (c->operation == SELECT ? sb_select : sb_partition)(ctx, &t[OUT], count, &t[IN], &t[MASK]);
}

static const array *flags_of(const call *c) { return &c->arrays[c->operation == NONZERO ? IN : MASK]; }

/* The length of either input cuts both. */
static int64_t counted_flags(const call *c) {
  array flags = counted_part(flags_of(c));
  if (flags.shape.rank) flags.shape.lengths[0] = counted(&c->arrays[IN], flags.shape.lengths[0]);
  return count_of(&flags.shape);
}

static bool is_set(const array *flags, int64_t position) {
  exact x = value_at(flags->type, element_at(flags, position));
  return x.real != 0 || x.imaginary != 0;
}

static void write_entry(const call *c, int64_t entry, int64_t flag) {
  const array *out = &c->arrays[OUT], *in = &c->arrays[IN];
  int64_t width = count_between(&out->shape, 1, out->shape.rank);
  if (entry >= out->shape.lengths[0]) return;
  for (int64_t i = 0; i < width; i++) {
    if (c->operation != NONZERO) {
      memcpy(element_at(out, entry * width + i), element_at(in, flag * width + i), (size_t)bytes_of(in->type));
    } else if (out->shape.rank == 1) {
      set_number(out, entry, flag);
    } else {
      int64_t coordinate = flag / count_between(&in->shape, (int)i + 1, in->shape.rank) % in->shape.lengths[i];
      set_number(out, entry * width + i, coordinate);
    }
  }
}

static int64_t reference(const call *c) {
  int64_t count = counted_flags(c), entries = 0;
  for (int64_t i = 0; i < count; i++) {
    if (is_set(flags_of(c), i)) write_entry(c, entries++, i);
  }
  if (has_array(c, COUNT)) set_number(&c->arrays[COUNT], 0, entries);
  for (int64_t i = 0; c->operation == PARTITION && i < count; i++) {
    if (!is_set(flags_of(c), i)) write_entry(c, entries++, i);
  }
  return NO_ERROR;
}

/* Zeros of both signs; or 1, a single bit anywhere, or a special value. */
static void draw_flag(dice *d, sb_dtype type, uint8_t *at, bool set, bool plain) {
  int size = bytes_of(type);
  if (plain || !set) {
    double zero = plain || one_in(d, 2) ? 0.0 : -0.0;
    store_value(type, at, (exact){set ? 1 : zero, one_in(d, 2) ? 0.0 : zero});
  } else if (one_in(d, 2)) {
    int64_t bit = below(d, 8 * size);
    memset(at, 0, (size_t)size);
    at[bit / 8] = (uint8_t)(1 << bit % 8);
  } else {
    draw_special(d, type, at);
  }
}

/* At one density from none to all, or in bursts. */
static void draw_flags(dice *d, const call *c) {
  static const int per_thousand[] = {0, 1, 10, 100, 300, 500, 500, 500, 500, 900, 990, 999, 1000, 1000};
  const array *flags = flags_of(c);
  int64_t count = count_of(&flags->shape), density = PICK(d, per_thousand);
  bool plain = density == 1000 || one_in(d, 2), bursts = one_in(d, 5);
  piece_mix mix = draw_piece_mix(d, count);
  for (int64_t i = 0, burst_end = 0; i < count; i++) {
    if (bursts && i >= burst_end) {
      burst_end = i + draw_piece(d, &mix);
      density = density ? 0 : 1000;
    }
    bool set = below(d, 1000) < density;
    draw_flag(d, flags->type, element_at(flags, i), set, plain);
  }
}

static void draw_types(dice *d, family *f) {
  sb_dtype flag_type = one_in(d, 2) ? SB_BOOL : (sb_dtype)between(d, SB_BOOL, SB_C128);
  f->out_type = f->operation == NONZERO ? draw_index_type(d) : draw_moved_type(d);
  f->in_type = f->operation == NONZERO ? flag_type : f->out_type;
  f->second_type = flag_type;
}

static extents draw_flag_shape(draft *t, int64_t flags, int most_axes) {
  int axis = 0;
  if (one_in(t->d, 2)) return SHAPE(length_near(t->d, flags));
  extents shape = one_in(t->d, 20) ? SCALAR : draw_shape(t->d, flags, &axis);
  if (shape.rank > most_axes) shape.rank = most_axes;
  return shape;
}

/* For a call that has its inputs. */
static void draw_outputs(draft *t, const extents *entry) {
  call *c = &t->call;
  draw_flags(t->d, c);
  int64_t needed = 0;
  for (int64_t i = counted_flags(c) - 1; i >= 0; i--) needed += is_set(flags_of(c), i);
  if (c->operation == PARTITION && !one_in(t->d, 4)) needed = counted_flags(c);
  extents shape = SHAPE(draw_capacity(t->d, needed, count_of(&flags_of(c)->shape)));
  append_all(&shape, entry);
  add_output(t, shape);
  buffer *count = maybe_count(t);
  bool follows_in = c->operation == PARTITION && c->arrays[MASK].shape.rank == 1 && one_in(t->d, 2);
  maybe_follow(t, OUT, follows_in ? c->arrays[IN].length : count);
}

/* The input's junk is all that a move needs. */
static void draw_selection(draft *t) {
  extents row = draw_row_shape(t->d, t->elements);
  extents mask = draw_flag_shape(t, 1 + t->elements / (1 + count_of(&row) * 3 / 4), MOST_AXES - row.rank), in = mask;
  append_all(&in, &row);
  put_drawn(t, IN, t->f->in_type, in);
  put_drawn(t, MASK, t->f->second_type, mask);
  bool on_mask = one_in(t->d, 2);
  if (mask.rank) maybe_limit(t, on_mask ? MASK : IN);
  if (on_mask && one_in(t->d, 2)) share_length(&t->call.arrays[IN], t->call.arrays[MASK].length);
  draw_outputs(t, &row);
}

static void draw_nonzero(draft *t) {
  extents shape = draw_flag_shape(t, t->elements, MOST_AXES);
  bool gives_coordinates = one_in(t->d, 2) && shape.rank * count_of(&shape) <= 8 * t->elements + 1000;
  put_drawn(t, IN, t->f->in_type, shape);
  maybe_limit(t, IN);
  draw_outputs(t, gives_coordinates ? &SHAPE(shape.rank) : &SCALAR);
}

const definition select_definition = {
    .names = {"out", "in", "mask", "count"},
    .more_outputs = AT(COUNT),
    .with_length = AT(IN) | AT(MASK),
    .scratch_percent = 10,
    .issue = issue,
    .reference = reference,
    .example = {{SB_F32, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS}}, {SB_I64}},
    .usual = {SELECT, 0, SB_F32, SB_F32, SB_BOOL},
    .draw_family = draw_types,
    .draw_call = draw_selection,
    .draw_data = draw_flags,
};

const definition partition_definition = {
    .names = {"out", "in", "mask", "count"},
    .more_outputs = AT(COUNT),
    .with_length = AT(IN) | AT(MASK),
    .scratch_percent = 10,
    .issue = issue,
    .reference = reference,
    .example = {{SB_F32, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS}}, {SB_I64}},
    .usual = {PARTITION, 0, SB_F32, SB_F32, SB_BOOL},
    .draw_family = draw_types,
    .draw_call = draw_selection,
    .draw_data = draw_flags,
};

const definition nonzero_definition = {
    .names = {"out", "in", [COUNT] = "count"},
    .more_outputs = AT(COUNT),
    .with_length = AT(IN),
    .scratch_percent = 10,
    .issue = issue,
    .reference = reference,
    .example = {{SB_I64, {ANY_ROWS, 2}}, {SB_F32, {ANY_ROWS, 6}}, [COUNT] = {SB_I64}},
    .usual = {NONZERO, 0, SB_I64, SB_F32},
    .draw_family = draw_types,
    .draw_call = draw_nonzero,
    .draw_data = draw_flags,
};
