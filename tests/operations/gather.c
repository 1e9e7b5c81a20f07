#include "operations/definition.h"
#include "reference/indices.h"

static sb_status issue(sb_context *ctx, const call *c, const sb_tensor *t) {
  return sb_gather(ctx, &t[OUT], &t[IN], &t[INDICES], c->axis, c->batch_dims, c->mode, count_at(c, t, FIRST_BAD));
}

static int64_t gathered_rows(const call *c) { return counted(&c->arrays[IN], c->arrays[IN].shape.lengths[axis_of(c)]); }

/* params is (batches, outer, rows, inner), indices (batches, picks), and out (batches, outer, picks, inner). */
static void gather(const call *c, int64_t counted_indices) {
  const array *out = &c->arrays[OUT], *params = &c->arrays[IN], *indices = &c->arrays[INDICES];
  int axis = axis_of(c);
  int64_t outer = count_between(&params->shape, c->batch_dims, axis), rows = params->shape.lengths[axis];
  int64_t inner = count_between(&params->shape, axis + 1, params->shape.rank);
  int64_t picks = count_between(&indices->shape, c->batch_dims, indices->shape.rank);
  size_t size = (size_t)bytes_of(out->type);
  for (int64_t k = 0, count = count_of(&out->shape); k * inner < count; k++) {
    int64_t table = k / picks, position = table / outer * picks + k % picks;
    if (position >= counted_indices) continue;
    int64_t row = named_row(indices, position, gathered_rows(c), c->mode);
    for (int64_t i = 0; i < inner; i++) {
      if (row < 0) {
        memset(element_at(out, k * inner + i), 0, size);
      } else {
        memcpy(element_at(out, k * inner + i), element_at(params, (table * rows + row) * inner + i), size);
      }
    }
  }
}

static int64_t reference(const call *c) {
  array indices = counted_part(&c->arrays[INDICES]);
  gather(c, count_of(&indices.shape));
  int64_t first_bad = -1;
  for (int64_t i = count_of(&indices.shape) - 1; i >= 0; i--) {
    if (named_row(&indices, i, gathered_rows(c), SB_INDEX_ZERO) < 0) first_bad = i;
  }
  if (has_array(c, FIRST_BAD)) set_number(&c->arrays[FIRST_BAD], 0, first_bad);
  return c->mode == SB_INDEX_ERROR ? first_bad : NO_ERROR;
}

static void draw_data(dice *d, const call *c) { draw_indices(d, &c->arrays[INDICES], gathered_rows(c)); }

/* The groups of axes in a gather: params is (BATCH, OUTER, ROWS, INNER), and PICKS takes the place of ROWS in out. */
enum { BATCH, OUTER, ROWS, PICKS, INNER, GROUPS };

static void draw_gather_groups(dice *d, int64_t elements, extents *groups) {
  static const int few_axes[] = {0, 0, 0, 0, 1, 1, 2};
  int64_t rest = elements;
  if (one_in(d, 4)) append_axis(&groups[INNER], between(d, 2, 5));
  if (!groups[INNER].rank && !one_in(d, 3)) append_axes(d, &groups[INNER], 1 + one_in(d, 4), rest < 4096 ? rest : 4096);
  rest /= count_of(&groups[INNER]);
  for (int g = BATCH; g <= OUTER; g++) rest /= append_axes(d, &groups[g], PICK(d, few_axes), rest / 8);
  append_axis(&groups[ROWS], length_up_to(d, rest));
  if (!one_in(d, 12)) {
    rest /= append_axes(d, &groups[PICKS], PICK(d, few_axes), rest);
    append_axis(&groups[PICKS], length_near(d, rest));
  }
  extents *odd = &groups[below(d, GROUPS)];
  if (odd->rank && one_in(d, 8)) odd->lengths[0] = 0;
  if (odd == &groups[ROWS] || !one_in(d, 16)) return;
  int others = groups[BATCH].rank + groups[OUTER].rank + groups[INNER].rank;
  for (int rank = others + (groups[PICKS].rank ? groups[PICKS].rank : 1); rank < MOST_AXES; rank++) append_axis(odd, 1);
}

static void draw_gather(draft *t) {
  extents groups[GROUPS] = {0}, out = SCALAR, params = SCALAR, indices = SCALAR;
  draw_gather_groups(t->d, t->elements, groups);
  for (int g = 0; g < GROUPS; g++) {
    if (g != ROWS) append_all(&out, &groups[g]);
    if (g != PICKS) append_all(&params, &groups[g]);
    if (g == BATCH || g == PICKS) append_all(&indices, &groups[g]);
  }
  int64_t rows = groups[ROWS].lengths[0];
  t->call.batch_dims = groups[BATCH].rank;
  t->call.axis = either_sign(t->d, groups[BATCH].rank + groups[OUTER].rank, params.rank);
  t->call.mode = (sb_index_mode)below(t->d, rows ? 4 : 2);
  add_output(t, out);
  add_input(t, t->f->in_type, params, UNORDERED, false);
  put_drawn(t, INDICES, t->f->second_type, indices);
  bool gathers_axis_0 = axis_of(&t->call) == 0;
  if (gathers_axis_0) maybe_limit(t, IN);
  maybe_limit(t, INDICES);
  if (gathers_axis_0 || t->call.batch_dims) maybe_follow(t, OUT, t->call.arrays[INDICES].length);
  draw_data(t->d, &t->call);
  if (one_in(t->d, 2)) add_dense(&t->call, SB_I64, SCALAR);
}

const definition gather_definition = {
    .names = {"out", "params", "indices", "first_bad"},
    .more_outputs = AT(FIRST_BAD),
    .with_length = AT(IN) | AT(INDICES),
    .scratch_percent = 10,
    .issue = issue,
    .reference = reference,
    .example = {{SB_F32, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS, 6}}, {SB_I32, {ANY_ROWS, 6}}, {SB_I64}},
    .usual = {GATHER, 0, SB_F32, SB_F32, SB_I32},
    .draw_family = draw_moved_types,
    .draw_call = draw_gather,
    .draw_data = draw_data,
};
