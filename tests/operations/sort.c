/* Sort, argsort and key-value sort, along an axis and within segments. */
#include <stdlib.h>

#include "harness/cuts.h"
#include "harness/keys.h"
#include "operations/definition.h"
#include "reference/lines.h"
#include "reference/offsets.h"
#include "reference/order.h"

static sb_status issue(sb_context *ctx, const call *c, const sb_tensor *t) {
  const sb_tensor *sorted = tensor_at(c, t, SORTED);
  switch (c->operation) {
    case SORT: return sb_sort(ctx, &t[OUT], &t[IN], c->axis, c->flags);
    case ARGSORT: return sb_argsort(ctx, &t[OUT], sorted, &t[IN], c->axis, c->flags);
    case SORT_PAIRS: return sb_sort_pairs(ctx, sorted, &t[OUT], &t[IN], &t[VALUES], c->axis, c->flags);
    case SEGMENT_SORT: return sb_segment_sort(ctx, &t[OUT], &t[IN], &t[OFFSETS], c->flags);
    case SEGMENT_ARGSORT: return sb_segment_argsort(ctx, &t[OUT], sorted, &t[IN], &t[OFFSETS], c->flags);
    default: return sb_segment_sort_pairs(ctx, sorted, &t[OUT], &t[IN], &t[VALUES], &t[OFFSETS], c->flags);
  }
}

static bool gives_positions(const call *c) { return c->operation == ARGSORT || c->operation == SEGMENT_ARGSORT; }
static bool moves_values(const call *c) { return c->operation == SORT_PAIRS || c->operation == SEGMENT_SORT_PAIRS; }
static int place_of_sorted(const call *c) { return gives_positions(c) || moves_values(c) ? SORTED : OUT; }

/* Sorts `count` elements of `arrays` from `first` on. Positions count from `origin`. */
static void sort_range(const call *c, const array *arrays, int64_t first, int64_t count, int64_t origin) {
  ranked *order = sorted_order(&arrays[IN], first, count, c->flags);
  if (has_array(c, place_of_sorted(c))) permute(&arrays[place_of_sorted(c)], &arrays[IN], first, order, count);
  if (moves_values(c)) permute(&arrays[OUT], &arrays[VALUES], first, order, count);
  for (int64_t i = 0; gives_positions(c) && i < count; i++) {
    set_number(&arrays[OUT], first + i, first - origin + order[i].position);
  }
  free(order);
}

static int64_t lines_reference(const call *c) {
  array turned[MOST_PLACES] = {0};
  by_lines lines = {0};
  for (int place = 0; place < c->count; place++) {
    if (!has_array(c, place)) continue;
    array part = c->arrays[place];
    part.shape.lengths[0] = counted_rows(c);
    lines = lines_along(&part, c->axis);
    turned[place] = lines.array;
  }
  for (int64_t k = 0; k < lines.count; k++) sort_range(c, turned, k * lines.length, lines.length, k * lines.length);
  return NO_ERROR;
}

static int64_t segments_reference(const call *c) {
  const array *offsets = &c->arrays[OFFSETS];
  int64_t bad = first_bad_offset(offsets, counted_rows(c));
  for (int64_t s = 0, count = counted_segments(offsets); bad == NO_ERROR && s < count; s++) {
    int64_t begin = segment_begin(offsets, s);
    sort_range(c, c->arrays, begin, segment_end(offsets, s) - begin, 0);
  }
  return bad;
}

/* One copy of the keys and of what moves with them, another of keys that are not an output, and 15%. That holds along
   the last axis, for values that are aligned words. */
static size_t scratch_bytes(const call *c) {
  const array *in = &c->arrays[IN];
  int rank = in->shape.rank, moved = place_of_sorted(c) == OUT ? 0 : bytes_of(c->arrays[OUT].type);
  if (axis_of(c) != rank - 1 || c->arrays[OUT].type > SB_F64) return NO_PROMISE;
  int copies = has_array(c, place_of_sorted(c)) ? 1 : 2;
  return (size_t)(count_of(&in->shape) * (copies * bytes_of(in->type) + moved) * 115 / 100);
}

static void draw_pair_types(dice *d, family *f) {
  draw_key_types(d, f);
  f->out_type = draw_moved_type(d);
}

static uint32_t draw_flags(dice *d, sb_dtype type) {
  uint32_t flags = one_in(d, 2) ? SB_DESCENDING : 0;
  if (!one_in(d, 4)) return flags;
  int64_t width = 8 * bytes_of(type), low = one_in(d, 2) ? 0 : below(d, width);
  int64_t high = one_in(d, 4) ? width : between(d, low + 1, width);
  return flags | SB_KEY_BITS(low, high);
}

/* An input of its own, or sometimes the output that gets its elements. */
static void put_source(draft *t, int place, sb_dtype type, extents shape, int output) {
  if (has_array(&t->call, output) && one_in(t->d, 4)) {
    put_array(&t->call, place, share_array(&t->call.arrays[output]));
  } else {
    put_drawn(t, place, type, shape);
  }
}

/* Values keep their buffer's junk, in which hardly two are alike. */
static void draw_arrays(draft *t, extents shape) {
  call *c = &t->call;
  c->flags = draw_flags(t->d, t->f->in_type);
  add_output(t, shape);
  if (place_of_sorted(c) == SORTED && !one_in(t->d, 3)) put_drawn(t, SORTED, t->f->in_type, shape);
  put_source(t, IN, t->f->in_type, shape, place_of_sorted(c));
  if (moves_values(c)) put_source(t, VALUES, t->f->out_type, shape, OUT);
  maybe_limit(t, IN);
  maybe_follow(t, OUT, c->arrays[IN].length);
  maybe_follow(t, SORTED, c->arrays[IN].length);
  maybe_follow(t, VALUES, c->arrays[IN].length);
  draw_keys(t->d, &c->arrays[IN]);
}

static void draw_lines(draft *t) {
  int axis = 0;
  extents shape = draw_sorted_shape(t->d, t->elements, &axis);
  t->call.axis = either_sign(t->d, axis, shape.rank);
  draw_arrays(t, shape);
}

static void draw_segments(draft *t) {
  int64_t rows = one_in(t->d, 40) ? 0 : length_near(t->d, t->elements);
  draw_arrays(t, SHAPE(rows));
  bool paired = one_in(t->d, 3);
  cuts drawn = draw_cuts(t->d, one_in(t->d, 8) ? rows : counted_rows(&t->call), paired);
  array *offsets = put_drawn(t, OFFSETS, t->f->second_type, paired ? SHAPE(drawn.segments, 2) : SHAPE(drawn.count));
  maybe_limit(t, OFFSETS);
  write_offsets(t->d, offsets, counted_rows(&t->call), drawn);
  if (!paired && one_in(t->d, 8)) view_as_pairs(offsets);
}

static void draw_data(dice *d, const call *c) {
  draw_keys(d, &c->arrays[IN]);
  if (has_array(c, OFFSETS)) draw_offsets(d, &c->arrays[OFFSETS], counted_rows(c));
}

const definition sort_definition = {
    .names = {"out", "in"},
    .with_length = AT(IN),
    .scratch_bytes = scratch_bytes,
    .issue = issue,
    .reference = lines_reference,
    .example = {{SB_F32, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS, 6}}},
    .usual = {SORT, 0, SB_F32, SB_F32},
    .draw_family = draw_key_types,
    .draw_call = draw_lines,
    .draw_data = draw_data,
};

const definition argsort_definition = {
    .names = {"positions", "in", [SORTED] = "sorted"},
    .more_outputs = AT(SORTED),
    .with_length = AT(IN),
    .scratch_bytes = scratch_bytes,
    .issue = issue,
    .reference = lines_reference,
    .example = {{SB_I32, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS, 6}}, [SORTED] = {SB_F32, {ANY_ROWS, 6}}},
    .usual = {ARGSORT, 0, SB_I32, SB_F32},
    .draw_family = draw_finding_family,
    .draw_call = draw_lines,
    .draw_data = draw_data,
};

const definition sort_pairs_definition = {
    .names = {"values_out", "keys", [SORTED] = "keys_out", "values"},
    .more_outputs = AT(SORTED),
    .with_length = AT(IN),
    .scratch_bytes = scratch_bytes,
    .issue = issue,
    .reference = lines_reference,
    .example =
        {{SB_F32, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS, 6}}, [SORTED] = {SB_F32, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS, 6}}},
    .usual = {SORT_PAIRS, 0, SB_F32, SB_F32},
    .draw_family = draw_pair_types,
    .draw_call = draw_lines,
    .draw_data = draw_data,
};

const definition segment_sort_definition = {
    .names = {"out", "in", "offsets"},
    .with_length = AT(IN) | AT(OFFSETS),
    .scratch_bytes = scratch_bytes,
    .issue = issue,
    .reference = segments_reference,
    .example = {{SB_F32, {ANY_ROWS}}, {SB_F32, {ANY_ROWS}}, {SB_I32, {ANY_ROWS + 1}}},
    .usual = {SEGMENT_SORT, 0, SB_F32, SB_F32, SB_I32},
    .draw_family = draw_key_types,
    .draw_call = draw_segments,
    .draw_data = draw_data,
};

const definition segment_argsort_definition = {
    .names = {"positions", "in", "offsets", [SORTED] = "sorted"},
    .more_outputs = AT(SORTED),
    .with_length = AT(IN) | AT(OFFSETS),
    .scratch_bytes = scratch_bytes,
    .issue = issue,
    .reference = segments_reference,
    .example = {{SB_I32, {ANY_ROWS}}, {SB_F32, {ANY_ROWS}}, {SB_I32, {ANY_ROWS + 1}}, [SORTED] = {SB_F32, {ANY_ROWS}}},
    .usual = {SEGMENT_ARGSORT, 0, SB_I32, SB_F32, SB_I32},
    .draw_family = draw_finding_family,
    .draw_call = draw_segments,
    .draw_data = draw_data,
};

const definition segment_sort_pairs_definition = {
    .names = {"values_out", "keys", "offsets", [SORTED] = "keys_out", "values"},
    .more_outputs = AT(SORTED),
    .with_length = AT(IN) | AT(OFFSETS),
    .scratch_bytes = scratch_bytes,
    .issue = issue,
    .reference = segments_reference,
    .example = {{SB_F32, {ANY_ROWS}},
                {SB_F32, {ANY_ROWS}},
                {SB_I32, {ANY_ROWS + 1}},
                [SORTED] = {SB_F32, {ANY_ROWS}},
                {SB_F32, {ANY_ROWS}}},
    .usual = {SEGMENT_SORT_PAIRS, 0, SB_F32, SB_F32, SB_I32},
    .draw_family = draw_pair_types,
    .draw_call = draw_segments,
    .draw_data = draw_data,
};
