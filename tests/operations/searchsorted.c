#include <math.h>
#include <stdlib.h>

#include "operations/definition.h"
#include "support/check.h"

static sb_status issue(sb_context *ctx, const call *c, const sb_tensor *t) {
  return sb_searchsorted(ctx, &t[OUT], &t[IN], &t[QUERIES], c->side);
}

static bool is_below(long double a, long double b) { return isnan(b) ? !isnan(a) : a < b; }

static int64_t row_length(const array *a) { return a->shape.lengths[a->shape.rank - 1]; }

/* The row of `sorted` that serves a query. */
static int64_t row_for(const call *c, int64_t query) {
  return c->arrays[IN].shape.rank == 1 ? 0 : query / row_length(&c->arrays[QUERIES]);
}

/* Probes in the order that all devices share, which shows only in rows that are not sorted. */
static int64_t place_in(const long double *row, int64_t length, long double query, sb_side side) {
  int64_t place = 0, step = 1;
  while (2 * step <= length) step *= 2;
  for (; step > 0; step /= 2) {
    if (place + step > length) continue;
    long double value = row[place + step - 1];
    if (side == SB_SIDE_RIGHT ? !is_below(query, value) : is_below(value, query)) place += step;
  }
  return place;
}

static int64_t reference(const call *c) {
  array sorted = counted_part(&c->arrays[IN]), queries = counted_part(&c->arrays[QUERIES]);
  int64_t length = row_length(&sorted), count = count_of(&sorted.shape);
  long double *values = zeroed((size_t)count, sizeof *values);
  for (int64_t i = 0; i < count; i++) values[i] = number_at(&sorted, i);
  for (int64_t i = count_of(&queries.shape) - 1; i >= 0; i--) {
    set_number(&c->arrays[OUT], i, place_in(values + row_for(c, i) * length, length, number_at(&queries, i), c->side));
  }
  free(values);
  return NO_ERROR;
}

/* The position breaks ties, so that every qsort gives one order. */
typedef struct sort_item {
  long double value;
  int64_t position;
  uint64_t bits;
} sort_item;

static int compare_items(const void *left, const void *right) {
  const sort_item *a = left, *b = right;
  if (is_below(a->value, b->value)) return -1;
  return is_below(b->value, a->value) || a->position > b->position;
}

static void sort_rows(const array *a) {
  int64_t count = count_of(&a->shape), length = count && a->shape.rank ? row_length(a) : 1;
  size_t size = (size_t)bytes_of(a->type);
  sort_item *items = zeroed((size_t)length, sizeof *items);
  for (int64_t first = 0; first < count; first += length) {
    for (int64_t i = 0; i < length; i++) {
      items[i] = (sort_item){number_at(a, first + i), i};
      memcpy(&items[i].bits, element_at(a, first + i), size);
    }
    qsort(items, (size_t)length, sizeof *items, compare_items);
    for (int64_t i = 0; i < length; i++) memcpy(element_at(a, first + i), &items[i].bits, size);
  }
  free(items);
}

/* Half of the queries are values of their row, or next to one. */
static void draw_data(dice *d, const call *c) {
  const array *sorted = &c->arrays[IN], *queries = &c->arrays[QUERIES];
  array counted_sorted = counted_part(sorted);
  dice mood = {roll(d)};
  sb_op op = one_in(d, 2) ? SB_SUM : 0;
  draw_values(d, mood, sorted, op, UNORDERED);
  draw_values(d, mood, queries, op, UNORDERED);
  if (!one_in(d, 8)) sort_rows(&counted_sorted);
  for (int64_t i = count_of(&queries->shape) - 1, length = row_length(sorted); length && i >= 0; i--) {
    if (one_in(d, 2)) continue;
    uint8_t *at = element_at(queries, i);
    memcpy(at, element_at(sorted, row_for(c, i) * length + below(d, length)), (size_t)bytes_of(sorted->type));
    if (one_in(d, 3)) nudge(d, sorted->type, at);
  }
  if (one_in(d, 8)) sort_rows(queries);
}

static void draw_search(draft *t) {
  int axis = 0;
  extents sorted = SCALAR;
  int64_t rows = one_in(t->d, 2) ? 1 : append_axes(t->d, &sorted, (int)between(t->d, 1, 3), t->elements / 2);
  extents queries = sorted;
  if (sorted.rank) {
    append_axis(&queries, one_in(t->d, 30) ? 0 : length_up_to(t->d, t->elements / rows));
  } else {
    queries = draw_any_shape(t, &axis);
  }
  int64_t most = t->elements / rows / 2;
  append_axis(&sorted, one_in(t->d, 20) ? 0 : one_in(t->d, 2) ? length_near(t->d, most) : length_up_to(t->d, most));
  add_output(t, queries);
  put_drawn(t, IN, t->f->in_type, sorted);
  put_drawn(t, QUERIES, t->f->in_type, queries);
  if (sorted.rank == 1) maybe_limit(t, IN);
  maybe_limit(t, QUERIES);
  maybe_follow(t, OUT, t->call.arrays[QUERIES].length);
  t->call.side = one_in(t->d, 2) ? SB_SIDE_LEFT : SB_SIDE_RIGHT;
  draw_data(t->d, &t->call);
}

const definition searchsorted_definition = {
    .names = {"out", "sorted", "queries"},
    .with_length = AT(IN) | AT(QUERIES),
    .scratch_percent = 10,
    .issue = issue,
    .reference = reference,
    .example = {{SB_I64, {ANY_ROWS, 6}}, {SB_F32, {ANY_ROWS}}, {SB_F32, {ANY_ROWS, 6}}},
    .usual = {SEARCHSORTED, 0, SB_I64, SB_F32},
    .draw_family = draw_finding_family,
    .draw_call = draw_search,
    .draw_data = draw_data,
};
