/* The segmented reduce, argmin, argmax and scan. */
#include <stdlib.h>

#include "harness/pieces.h"
#include "operations/definition.h"
#include "reference/lines.h"
#include "support/check.h"

static sb_status issue(sb_context *ctx, const call *c, const sb_tensor *t) {
  switch (c->operation) {
    case SEGMENT_REDUCE: return sb_segment_reduce(ctx, &t[OUT], &t[IN], &t[OFFSETS], c->op);
    case SEGMENT_ARGMIN: return sb_segment_argmin(ctx, &t[OUT], &t[IN], &t[OFFSETS]);
    case SEGMENT_ARGMAX: return sb_segment_argmax(ctx, &t[OUT], &t[IN], &t[OFFSETS]);
    default: return sb_segment_scan(ctx, &t[OUT], &t[IN], &t[OFFSETS], c->op, c->flags);
  }
}

/* In row-major positions, segment s begins at offset s * step and ends at the next. */
static int64_t step_of(const array *offsets) { return offsets->shape.rank; }
static int64_t all_segments(const array *offsets) { return offsets->shape.lengths[0] - (offsets->shape.rank == 1); }
static int64_t counted_segments(const array *offsets) { return counted(offsets, all_segments(offsets)); }
static int64_t counted_rows(const call *c) { return counted_part(&c->arrays[IN]).shape.lengths[0]; }

static int64_t counted_offsets(const array *offsets) {
  int64_t segments = counted_segments(offsets);
  return segments ? (segments - 1) * step_of(offsets) + 2 : 0;
}

static int64_t first_bad_offset(const array *offsets, int64_t rows) {
  long double before = 0;
  for (int64_t i = 0, count = counted_offsets(offsets); i < count; i++) {
    long double offset = number_at(offsets, i);
    if (offset < before || offset > rows) return i;
    before = offset;
  }
  return NO_ERROR;
}

static void combine_segment(const call *c, int64_t segment, int64_t begin, int64_t end) {
  const array *out = &c->arrays[OUT], *in = &c->arrays[IN];
  int64_t width = count_between(&in->shape, 1, in->shape.rank);
  for (int64_t i = 0; i < width; i++) {
    line column = {in, begin * width + i, width, end - begin};
    if (c->operation == SEGMENT_SCAN) {
      scan_line((line){out, column.first, width, column.length}, column, c->op, c->flags);
    } else if (c->operation == SEGMENT_REDUCE) {
      reduce_line(out, segment * width + i, column, c->op);
    } else {
      int64_t best = best_in_line(column, c->operation == SEGMENT_ARGMIN ? SB_MIN : SB_MAX);
      set_number(out, segment * width + i, best < 0 ? -1 : begin + best);
    }
  }
}

static int64_t reference(const call *c) {
  const array *offsets = &c->arrays[OFFSETS];
  int64_t bad = first_bad_offset(offsets, counted_rows(c)), step = step_of(offsets);
  for (int64_t s = 0, count = counted_segments(offsets); bad == NO_ERROR && s < count; s++) {
    combine_segment(c, s, (int64_t)number_at(offsets, s * step), (int64_t)number_at(offsets, s * step + 1));
  }
  return bad;
}

/* Rising offsets within `rows`, in row-major order. */
typedef struct cuts {
  int64_t *at; /* from malloc */
  int64_t count, segments, longest;
} cuts;

static cuts draw_cuts(dice *d, int64_t rows, bool paired) {
  int64_t most = one_in(d, 40) ? 0 : rows + 3, at = one_in(d, 4) ? length_up_to(d, rows / 4) % (rows + 1) : 0;
  int64_t end = one_in(d, 4) ? between(d, at + (rows - at) / 2, rows) : rows;
  int64_t widest_gap = paired && !one_in(d, 3) ? length_up_to(d, rows / 8) : 0, gap_odds = length_up_to(d, 64);
  int64_t empty_tail = one_in(d, 4) || !rows ? length_up_to(d, rows / 4) : 0;
  piece_mix mix = draw_piece_mix(d, end - at);
  cuts c = {zeroed(2 * (size_t)most + 1, sizeof(int64_t))};
  if (!paired) c.at[c.count++] = at;
  for (; c.segments < most && (at < end || empty_tail-- > 0); c.segments++) {
    if (one_in(d, gap_odds)) at += between(d, 0, widest_gap < end - at ? widest_gap : end - at);
    if (paired) c.at[c.count++] = at;
    int64_t length = draw_piece(d, &mix);
    if (length > end - at) length = end - at;
    if (length > c.longest) c.longest = length;
    at += length;
    c.at[c.count++] = at;
  }
  return c;
}

/* Among them are offsets whose low 32 bits are good. */
static void spoil_offset(dice *d, const array *offsets, int64_t position, int64_t rows) {
  long double good = number_at(offsets, position), before = position ? number_at(offsets, position - 1) : 0;
  const long double choices[] = {-1, rows + 1, before - 1, before - 1, rows, 0, 0x1p63, -0x1p63, good + 0x1p32};
  set_number(offsets, position, PICK(d, choices));
}

/* The last cut is repeated as need be. A few calls get bad offsets, and many get some past the length. */
static void write_offsets(dice *d, const call *c, cuts from) {
  const array *offsets = &c->arrays[OFFSETS];
  int64_t count = count_of(&offsets->shape), used = counted_offsets(offsets), rows = counted_rows(c);
  for (int64_t i = 0; i < count; i++)
    set_number(offsets, i, from.count ? from.at[i < from.count ? i : from.count - 1] : 0);
  free(from.at);
  if (used < count && one_in(d, 2)) spoil_offset(d, offsets, used, rows);
  for (int64_t left = used && one_in(d, 10) ? between(d, 1, 3) : 0; left > 0; left--) {
    int64_t position = one_in(d, 4) ? (used - 1) * below(d, 2) : below(d, used);
    if (one_in(d, 2)) position &= -((int64_t)1 << below(d, 13)); /* where one share of the check may begin */
    spoil_offset(d, offsets, position, rows);
  }
}

static void draw_data(dice *d, const call *c) {
  write_offsets(d, c, draw_cuts(d, counted_rows(c), step_of(&c->arrays[OFFSETS]) == 2));
}

/* Begins and ends that are a view of n + 1 offsets. */
static void view_as_pairs(array *offsets) {
  offsets->shape = SHAPE(offsets->shape.lengths[0] - 1, 2);
  offsets->strides[1] = offsets->strides[0];
  offsets->omits_strides = false;
}

static void draw_segments(draft *t) {
  call *c = &t->call;
  bool scans = c->operation == SEGMENT_SCAN, paired = one_in(t->d, 3), limited = one_in(t->d, 5);
  extents row = draw_row_shape(t->d, t->elements);
  int64_t width = count_of(&row) ? count_of(&row) : 1;
  int64_t rows = one_in(t->d, 40) ? 0 : length_near(t->d, t->elements / width);
  int64_t length = limited ? draw_length(t->d, rows) : rows, reach = length < 0 ? 0 : length;
  cuts drawn = draw_cuts(t->d, reach > rows || one_in(t->d, 8) ? rows : reach, paired);

  extents in_shape = SHAPE(rows), out_shape = SHAPE(scans ? rows : drawn.segments);
  append_all(&in_shape, &row);
  append_all(&out_shape, &row);
  add_output(t, out_shape);
  bool in_place = scans && t->f->in_type == t->f->out_type && one_in(t->d, 4);
  line_order order = {0, width, 1 + (one_in(t->d, 3) ? rows / (1 + drawn.segments) : drawn.longest)};
  array *in = add_input(t, t->f->in_type, in_shape, order, in_place);
  if (limited) set_length(in, length);

  array *offsets = put_drawn(t, OFFSETS, t->f->second_type, paired ? SHAPE(drawn.segments, 2) : SHAPE(drawn.count));
  maybe_limit(t, OFFSETS);
  write_offsets(t->d, c, drawn);
  if (!paired && one_in(t->d, 8)) view_as_pairs(offsets);
  maybe_follow(t, OUT, c->arrays[scans ? IN : OFFSETS].length);
  if (scans) c->flags = (uint32_t)below(t->d, 4);
}

const definition segment_reduce_definition = {
    .names = {"out", "in", "offsets"},
    .with_length = AT(IN) | AT(OFFSETS),
    .scratch_percent = 10,
    .issue = issue,
    .reference = reference,
    .example = {{SB_F32, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS, 6}}, {SB_I32, {ANY_ROWS + 1}}},
    .usual = {SEGMENT_REDUCE, SB_SUM, SB_F32, SB_F32, SB_I32},
    .draw_family = draw_combining_family,
    .draw_call = draw_segments,
    .draw_data = draw_data,
};

const definition segment_argmin_definition = {
    .names = {"out", "in", "offsets"},
    .with_length = AT(IN) | AT(OFFSETS),
    .scratch_percent = 10,
    .issue = issue,
    .reference = reference,
    .example = {{SB_I64, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS, 6}}, {SB_I32, {ANY_ROWS + 1}}},
    .usual = {SEGMENT_ARGMIN, SB_MIN, SB_I64, SB_F32, SB_I32},
    .draw_family = draw_finding_family,
    .draw_call = draw_segments,
    .draw_data = draw_data,
};

const definition segment_argmax_definition = {
    .names = {"out", "in", "offsets"},
    .with_length = AT(IN) | AT(OFFSETS),
    .scratch_percent = 10,
    .issue = issue,
    .reference = reference,
    .example = {{SB_I64, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS, 6}}, {SB_I32, {ANY_ROWS + 1}}},
    .usual = {SEGMENT_ARGMAX, SB_MAX, SB_I64, SB_F32, SB_I64},
    .draw_family = draw_finding_family,
    .draw_call = draw_segments,
    .draw_data = draw_data,
};

const definition segment_scan_definition = {
    .names = {"out", "in", "offsets"},
    .with_length = AT(IN) | AT(OFFSETS),
    .scratch_percent = 10,
    .issue = issue,
    .reference = reference,
    .example = {{SB_F32, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS, 6}}, {SB_I32, {ANY_ROWS + 1}}},
    .usual = {SEGMENT_SCAN, SB_SUM, SB_F32, SB_F32, SB_I64},
    .draw_family = draw_combining_family,
    .draw_call = draw_segments,
    .draw_data = draw_data,
};
