/* The segmented reduce, argmin, argmax and scan. */
#include "harness/cuts.h"
#include "operations/definition.h"
#include "reference/lines.h"
#include "reference/offsets.h"

static sb_status issue(sb_context *ctx, const call *c, const sb_tensor *t) {
  switch (c->operation) {
    case SEGMENT_REDUCE: return sb_segment_reduce(ctx, &t[OUT], &t[IN], &t[OFFSETS], c->op);
    case SEGMENT_ARGMIN: return sb_segment_argmin(ctx, &t[OUT], &t[IN], &t[OFFSETS]);
    case SEGMENT_ARGMAX: return sb_segment_argmax(ctx, &t[OUT], &t[IN], &t[OFFSETS]);
    default: return sb_segment_scan(ctx, &t[OUT], &t[IN], &t[OFFSETS], c->op, c->flags);
  }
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
  int64_t bad = first_bad_offset(offsets, counted_rows(c));
  for (int64_t s = 0, count = counted_segments(offsets); bad == NO_ERROR && s < count; s++) {
    combine_segment(c, s, segment_begin(offsets, s), segment_end(offsets, s));
  }
  return bad;
}

static void draw_data(dice *d, const call *c) { draw_offsets(d, &c->arrays[OFFSETS], counted_rows(c)); }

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
  write_offsets(t->d, offsets, counted_rows(c), drawn);
  if (!paired && one_in(t->d, 8)) view_as_pairs(offsets);
  maybe_follow(t, OUT, c->arrays[scans ? IN : OFFSETS].length);
  if (scans) c->flags = (uint32_t)below(t->d, 4);
}

#define ON_SEGMENTS                                                                                              \
  .names = {"out", "in", "offsets"}, .with_length = AT(IN) | AT(OFFSETS), .scratch_percent = 10, .issue = issue, \
  .reference = reference, .draw_call = draw_segments, .draw_data = draw_data

const definition segment_reduce_definition = {
    ON_SEGMENTS,
    .example = {{SB_F32, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS, 6}}, {SB_I32, {ANY_ROWS + 1}}},
    .usual = {SEGMENT_REDUCE, SB_SUM, SB_F32, SB_F32, SB_I32},
    .draw_family = draw_combining_family,
};

const definition segment_argmin_definition = {
    ON_SEGMENTS,
    .example = {{SB_I64, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS, 6}}, {SB_I32, {ANY_ROWS + 1}}},
    .usual = {SEGMENT_ARGMIN, SB_MIN, SB_I64, SB_F32, SB_I32},
    .draw_family = draw_finding_family,
};

const definition segment_argmax_definition = {
    ON_SEGMENTS,
    .example = {{SB_I64, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS, 6}}, {SB_I32, {ANY_ROWS + 1}}},
    .usual = {SEGMENT_ARGMAX, SB_MAX, SB_I64, SB_F32, SB_I64},
    .draw_family = draw_finding_family,
};

const definition segment_scan_definition = {
    ON_SEGMENTS,
    .example = {{SB_F32, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS, 6}}, {SB_I32, {ANY_ROWS + 1}}},
    .usual = {SEGMENT_SCAN, SB_SUM, SB_F32, SB_F32, SB_I64},
    .draw_family = draw_combining_family,
};
