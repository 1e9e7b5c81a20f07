/* COO to CSR, CSR to COO, and the transpose of CSR. */
#include <stdlib.h>

#include "harness/cuts.h"
#include "operations/definition.h"
#include "reference/lines.h"
#include "reference/offsets.h"
#include "reference/order.h"
#include "support/check.h"

static sb_status issue(sb_context *ctx, const call *c, const sb_tensor *t) {
  if (c->operation == CSR_TO_COO) return sb_csr_to_coo(ctx, &t[OUT], &t[IN]);
  const sb_tensor *values = tensor_at(c, t, VALUES), *values_out = tensor_at(c, t, VALUES_OUT);
  if (c->operation == CSR_TRANSPOSE) {
    return sb_csr_transpose(ctx, &t[OUT], &t[COLUMNS_OUT], values_out, &t[IN], &t[COLUMNS], values);
  }
  return sb_coo_to_csr(ctx, &t[OUT], &t[COLUMNS_OUT], values_out, count_at(c, t, COUNT), &t[IN], &t[COLUMNS], values,
                       c->column_count);
}

static int64_t size_at(const call *c, int place) { return c->arrays[place].shape.lengths[0]; }
static int64_t index_at(const call *c, int place, int64_t i) { return (int64_t)number_at(&c->arrays[place], i); }
static bool is_inside(int64_t index, int64_t limit) { return index >= 0 && index < limit; }

/* The keys of `entries` are their rising rows. */
static void write_row_offsets(const array *offsets, const ranked *entries, int64_t count) {
  for (int64_t row = 0, at = 0; row < offsets->shape.lengths[0]; row++) {
    while (at < count && entries[at].key < (uint64_t)row) at++;
    set_number(offsets, row, at);
  }
}

static void sum_values(const call *c, int64_t place, const ranked *entries, int64_t count) {
  sb_dtype type = accumulator_type(c->arrays[VALUES_OUT].type);
  number *x = zeroed((size_t)count, sizeof *x);
  for (int64_t i = 0; i < count; i++) x[i] = load_number(type, &c->arrays[VALUES], entries[i].position);
  store_number(&c->arrays[VALUES_OUT], place, tree(type, SB_SUM, x, count));
  free(x);
}

/* Leaves the first entry of each place in the matrix, and returns their number. */
static int64_t merge_duplicates(const call *c, ranked *entries, int64_t count) {
  int64_t left = 0;
  for (int64_t begin = 0, end = 1; begin < count; begin = end++, left++) {
    int64_t column = index_at(c, COLUMNS, entries[begin].position);
    while (end < count && entries[end].key == entries[begin].key &&
           index_at(c, COLUMNS, entries[end].position) == column)
      end++;
    if (reaches(c, COLUMNS_OUT, left)) set_number(&c->arrays[COLUMNS_OUT], left, column);
    if (reaches(c, VALUES_OUT, left)) sum_values(c, left, entries + begin, end - begin);
    entries[left] = entries[begin];
  }
  return left;
}

static int64_t coo_reference(const call *c) {
  int64_t given = counted(&c->arrays[IN], size_at(c, IN)), count = 0, first_bad = NO_ERROR;
  ranked *entries = zeroed((size_t)given, sizeof *entries);
  for (int64_t i = 0; i < given; i++) {
    int64_t column = index_at(c, COLUMNS, i);
    bool is_good = is_inside(index_at(c, IN, i), size_at(c, OUT) - 1) && is_inside(column, c->column_count);
    if (is_good) entries[count++] = (ranked){(uint64_t)column, i};
    if (!is_good && first_bad == NO_ERROR) first_bad = i;
  }
  merge_sort(entries, count);
  for (int64_t i = 0; i < count; i++) entries[i].key = (uint64_t)index_at(c, IN, entries[i].position);
  merge_sort(entries, count);
  count = merge_duplicates(c, entries, count);
  write_row_offsets(&c->arrays[OUT], entries, count);
  if (has_array(c, COUNT)) set_number(&c->arrays[COUNT], 0, count);
  free(entries);
  return first_bad;
}

static void write_rows(const array *rows, const array *offsets) {
  for (int64_t row = 0, count = counted_segments(offsets); row < count; row++) {
    for (int64_t i = segment_begin(offsets, row); i < segment_end(offsets, row); i++) set_number(rows, i, row);
  }
}

static int64_t rows_reference(const call *c) {
  int64_t bad = first_bad_offset(&c->arrays[IN], size_at(c, OUT));
  if (bad == NO_ERROR) write_rows(&c->arrays[OUT], &c->arrays[IN]);
  return bad;
}

static int64_t transpose_reference(const call *c) {
  int64_t given = size_at(c, COLUMNS), count = 0, first_bad = first_bad_offset(&c->arrays[IN], given);
  if (first_bad != NO_ERROR) return first_bad;
  array rows = dense_array(SB_I64, SHAPE(given));
  give_buffer(&rows, 0, 0);
  memset(rows.buffer->host, -1, rows.buffer->size);
  write_rows(&rows, &c->arrays[IN]);
  ranked *entries = zeroed((size_t)given, sizeof *entries);
  for (int64_t i = 0; i < given; i++) {
    if (number_at(&rows, i) < 0) continue;
    int64_t column = index_at(c, COLUMNS, i);
    if (is_inside(column, size_at(c, OUT) - 1)) {
      entries[count++] = (ranked){(uint64_t)column, i};
    } else if (first_bad == NO_ERROR) {
      first_bad = i;
    }
  }
  merge_sort(entries, count);
  write_row_offsets(&c->arrays[OUT], entries, count);
  for (int64_t i = 0; i < count; i++) {
    set_number(&c->arrays[COLUMNS_OUT], i, number_at(&rows, entries[i].position));
    if (has_array(c, VALUES)) copy_element(&c->arrays[VALUES_OUT], i, &c->arrays[VALUES], entries[i].position);
  }
  free(entries);
  free_array(&rows);
  return first_bad;
}

/* The family's `out_type` and `second_type` are those of the indices out and in, and `in_type` that of the values. */
static void draw_index_types(dice *d, family *f) {
  f->out_type = draw_index_type(d);
  f->second_type = draw_index_type(d);
}

static void draw_types(dice *d, family *f) {
  f->in_type = f->operation == CSR_TRANSPOSE ? draw_moved_type(d) : draw_type(d);
  if (bytes_of(f->in_type) > 100) f->in_type = SB_BYTES(100);
  draw_index_types(d, f);
}

/* As draw_indices, but the good ones may keep to a few values that are far apart, so that places repeat. */
static void draw_coordinates(dice *d, const array *a, int64_t limit) {
  int64_t count = count_of(&a->shape), few = one_in(d, 2) ? length_up_to(d, 64) : 0;
  bool all_good = one_in(d, 2);
  uint64_t seed = roll(d);
  draw_indices(d, a, limit);
  for (int64_t i = 0; limit && i < count; i++) {
    if (!is_inside((int64_t)number_at(a, i), limit)) {
      if (all_good) set_number(a, i, limit - 1);
    } else if (few) {
      dice one = dice_of(seed, (uint64_t)below(d, few));
      set_number(a, i, below(&one, limit));
    }
  }
}

static void draw_data(dice *d, const call *c) {
  if (c->operation == COO_TO_CSR) {
    draw_coordinates(d, &c->arrays[IN], size_at(c, OUT) - 1);
    draw_coordinates(d, &c->arrays[COLUMNS], c->column_count);
    return;
  }
  draw_offsets(d, &c->arrays[IN], size_at(c, c->operation == CSR_TO_COO ? OUT : COLUMNS));
  if (c->operation == CSR_TRANSPOSE) draw_coordinates(d, &c->arrays[COLUMNS], size_at(c, OUT) - 1);
}

static int64_t draw_side(dice *d, int64_t most) { return one_in(d, 30) ? 0 : length_up_to(d, most); }
static int64_t draw_entries(draft *t) { return one_in(t->d, 30) ? 0 : length_near(t->d, t->elements); }

/* The arrays of both sides but for the input's rows or offsets. */
static void draw_matrices(draft *t, int64_t entries, int64_t rows_out) {
  bool sums = t->call.operation == COO_TO_CSR, fits = !sums || one_in(t->d, 2);
  int64_t room = fits ? entries : draw_capacity(t->d, entries / 2, entries);
  add_output(t, SHAPE(rows_out + 1));
  put_drawn(t, COLUMNS, t->f->second_type, SHAPE(entries));
  put_drawn(t, COLUMNS_OUT, t->f->out_type, SHAPE(room));
  if (one_in(t->d, 4)) return;
  const array *values = put_drawn(t, VALUES, t->f->in_type, SHAPE(entries));
  draw_values(t->d, t->mood, values, t->f->op, (line_order){0, 1, 1 + entries});
  if (!fits && one_in(t->d, 2)) room = draw_capacity(t->d, entries / 2, entries);
  bool widens = sums && t->f->in_type == SB_BF16 && one_in(t->d, 2);
  put_drawn(t, VALUES_OUT, widens ? SB_F32 : t->f->in_type, SHAPE(room));
}

static void draw_coo(draft *t) {
  int64_t entries = draw_entries(t), rows = draw_side(t->d, 2 * t->elements);
  int64_t widest = t->f->out_type == SB_I64 && t->f->second_type == SB_I64 ? ((int64_t)1 << 60) / (rows + 1) : 1 << 30;
  t->call.column_count =
      one_in(t->d, 3) ? widest >> below(t->d, 4) : draw_side(t->d, one_in(t->d, 2) ? t->elements : widest);
  draw_matrices(t, entries, rows);
  put_drawn(t, IN, t->f->second_type, SHAPE(entries));
  maybe_limit(t, IN);
  maybe_follow(t, COLUMNS, t->call.arrays[IN].length);
  maybe_follow(t, VALUES, t->call.arrays[IN].length);
  buffer *count = maybe_count(t);
  maybe_follow(t, COLUMNS_OUT, count);
  maybe_follow(t, VALUES_OUT, count);
  draw_data(t->d, &t->call);
}

static void draw_csr(draft *t) {
  int64_t entries = draw_entries(t), columns = draw_side(t->d, 2 * t->elements);
  if (t->call.operation == CSR_TO_COO) {
    add_output(t, SHAPE(entries));
  } else {
    draw_matrices(t, entries, columns);
    draw_coordinates(t->d, &t->call.arrays[COLUMNS], columns);
  }
  cuts drawn = draw_cuts(t->d, entries, false);
  write_offsets(t->d, put_drawn(t, IN, t->f->second_type, SHAPE(drawn.count)), entries, drawn);
}

const definition coo_to_csr_definition = {
    .names = {"offsets_out", "rows", "columns", "count", "columns_out", "values", "values_out"},
    .more_outputs = AT(COUNT) | AT(COLUMNS_OUT) | AT(VALUES_OUT),
    .with_length = AT(IN),
    .scratch_bytes = promises_nothing,
    .issue = issue,
    .reference = coo_reference,
    .example = {{SB_I32, {6}},
                {SB_I32, {ANY_ROWS}},
                {SB_I32, {ANY_ROWS}},
                {SB_I64},
                {SB_I32, {ANY_ROWS}},
                {SB_F32, {ANY_ROWS}},
                {SB_F32, {ANY_ROWS}}},
    .usual = {COO_TO_CSR, SB_SUM, SB_I32, SB_F32, SB_I32},
    .draw_family = draw_types,
    .draw_call = draw_coo,
    .draw_data = draw_data,
};

const definition csr_to_coo_definition = {
    .names = {"rows_out", "offsets"},
    .scratch_bytes = promises_nothing,
    .issue = issue,
    .reference = rows_reference,
    .example = {{SB_I32, {ANY_ROWS}}, {SB_I32, {ANY_ROWS + 1}}},
    .usual = {CSR_TO_COO, 0, SB_I32, 0, SB_I32},
    .draw_family = draw_index_types,
    .draw_call = draw_csr,
    .draw_data = draw_data,
};

const definition csr_transpose_definition = {
    .names = {"offsets_out", "offsets", "columns", [COLUMNS_OUT] = "columns_out", "values", "values_out"},
    .more_outputs = AT(COLUMNS_OUT) | AT(VALUES_OUT),
    .scratch_bytes = promises_nothing,
    .issue = issue,
    .reference = transpose_reference,
    .example = {{SB_I32, {6}},
                {SB_I32, {ANY_ROWS + 1}},
                {SB_I32, {ANY_ROWS}},
                [COLUMNS_OUT] = {SB_I32, {ANY_ROWS}},
                {SB_F32, {ANY_ROWS}},
                {SB_F32, {ANY_ROWS}}},
    .usual = {CSR_TRANSPOSE, 0, SB_I32, SB_F32, SB_I32},
    .draw_family = draw_types,
    .draw_call = draw_csr,
    .draw_data = draw_data,
};
