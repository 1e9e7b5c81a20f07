#include <stdlib.h>

#include "operations/definition.h"
#include "reference/indices.h"
#include "support/check.h"

static sb_status issue(sb_context *ctx, const call *c, const sb_tensor *t) {
  return sb_scatter(ctx, &t[OUT], &t[INDICES], &t[IN], c->op, c->mode, c->flags);
}

static int64_t reference(const call *c) {
  const array *out = &c->arrays[OUT];
  array indices = counted_part(&c->arrays[INDICES]);
  indices.shape.lengths[0] = counted(&c->arrays[IN], indices.shape.lengths[0]);
  int64_t count = count_of(&indices.shape), kept = 0, first_bad = NO_ERROR;
  ranked *targets = zeroed((size_t)count, sizeof *targets);
  for (int64_t i = 0; i < count; i++) {
    int64_t row = named_row(&indices, i, out->shape.lengths[0], c->mode);
    if (row >= 0) targets[kept++] = (ranked){(uint64_t)row, i};
    if (row < 0 && first_bad == NO_ERROR) first_bad = i;
  }
  update_rows(out, &c->arrays[IN], c->op, targets, kept);
  free(targets);
  return c->mode == SB_INDEX_ERROR ? first_bad : NO_ERROR;
}

static void draw_types(dice *d, family *f) {
  draw_combining_family(d, f);
  if (!one_in(d, 4)) return;
  f->op = SB_ASSIGN;
  f->out_type = f->in_type = draw_moved_type(d);
}

/* The index that is drawn for a row. Some are out of range, but none names another row. */
static int64_t disguise(dice *d, int64_t row, int64_t rows, sb_index_mode mode) {
  if (mode == SB_INDEX_CLAMP) return row == 0 ? -below(d, 9) : row == rows - 1 ? row + below(d, 9) : row;
  return row + rows * between(d, -2, 2);
}

static void draw_unique_indices(dice *d, const array *indices, int64_t rows, sb_index_mode mode) {
  int64_t count = count_of(&indices->shape), *free_rows = zeroed((size_t)rows, sizeof *free_rows);
  int64_t odds = one_in(d, 3) ? length_up_to(d, count) : 0;
  for (int64_t row = 0; row < rows; row++) free_rows[row] = row;
  for (int64_t i = 0; i < count; i++) {
    int64_t pick = between(d, i, rows - 1), row = free_rows[pick];
    free_rows[pick] = free_rows[i];
    set_number(indices, i, odds && one_in(d, odds) ? disguise(d, row, rows, mode) : row);
  }
  free(free_rows);
}

/* Good indices become all equal, sorted, or as frequent as 1 / rank. */
static void skew_indices(dice *d, const array *indices, int64_t rows) {
  int64_t count = count_of(&indices->shape), kind = below(d, 4), favorite = below(d, rows);
  for (int64_t i = 0; i < count; i++) {
    if (named_row(indices, i, rows, SB_INDEX_ZERO) < 0) continue;
    int64_t rank = kind == 0 ? 0 : below(d, rows >> below(d, 64 - __builtin_clzll((uint64_t)rows)));
    set_number(indices, i, kind == 1 ? i * rows / count : (favorite + rank * 7919) % rows);
  }
}

static void draw_data(dice *d, const call *c) {
  const array *indices = &c->arrays[INDICES];
  int64_t rows = c->arrays[OUT].shape.lengths[0];
  if (c->flags & SB_UNIQUE_INDICES) {
    draw_unique_indices(d, indices, rows, c->mode);
    return;
  }
  draw_indices(d, indices, rows);
  if (one_in(d, 2)) skew_indices(d, indices, rows);
}

static extents draw_index_shape(dice *d, int64_t most) {
  extents shape = SCALAR;
  if (one_in(d, 30)) return one_in(d, 2) ? shape : SHAPE(0);
  if (one_in(d, 4)) most /= append_axes(d, &shape, (int)between(d, 1, 2), most);
  append_axis(&shape, length_near(d, most));
  return shape;
}

static void draw_lengths(draft *t) {
  call *c = &t->call;
  if (!c->arrays[INDICES].shape.rank) return;
  maybe_limit(t, one_in(t->d, 3) ? IN : INDICES);
  if (c->arrays[INDICES].length) maybe_follow(t, IN, c->arrays[INDICES].length);
}

static void draw_scatter(draft *t) {
  call *c = &t->call;
  extents row = draw_row_shape(t->d, t->elements);
  int64_t width = count_of(&row) ? count_of(&row) : 1;
  extents index_shape = draw_index_shape(t->d, t->elements / width), update_shape = index_shape;
  int64_t count = count_of(&index_shape), rows = one_in(t->d, 30) ? 0 : length_up_to(t->d, 4 * count);
  bool unique = one_in(t->d, 5);
  if (unique) rows = count + rows / 4;
  c->flags = unique ? SB_UNIQUE_INDICES : 0;
  c->mode = (sb_index_mode)below(t->d, rows ? 4 : 2);
  extents out_shape = SHAPE(rows);
  append_all(&out_shape, &row);
  append_all(&update_shape, &row);

  sb_op op = c->op == SB_ASSIGN ? 0 : c->op;
  draw_values(t->d, t->mood, add_output(t, out_shape), op, UNORDERED);
  array *updates = put_drawn(t, IN, t->f->in_type, update_shape);
  if (one_in(t->d, 10)) {
    updates->omits_strides = false;
    memset(updates->strides, 0, (size_t)(one_in(t->d, 2) ? index_shape.rank : update_shape.rank) * sizeof(int64_t));
  }
  draw_values(t->d, t->mood, updates, op, (line_order){0, width, 1 + count});
  /* Laid out as an output, unique indices cannot be broadcast. */
  put_array(c, INDICES, draw_array(t->d, &t->plan, t->f->second_type, index_shape, unique));
  draw_lengths(t);
  draw_data(t->d, c);
}

const definition scatter_definition = {
    .names = {"out", "updates", "indices"},
    .with_length = AT(IN) | AT(INDICES),
    .scratch_bytes = promises_nothing,
    .issue = issue,
    .reference = reference,
    .example = {{SB_F32, {5, 6}}, {SB_F32, {ANY_ROWS, 6}}, {SB_I32, {ANY_ROWS}}},
    .usual = {SCATTER, SB_SUM, SB_F32, SB_F32, SB_I32},
    .draw_family = draw_types,
    .draw_call = draw_scatter,
    .draw_data = draw_data,
};
