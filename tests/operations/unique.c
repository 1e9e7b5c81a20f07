#include <stdlib.h>

#include "harness/keys.h"
#include "operations/definition.h"
#include "reference/order.h"
#include "support/check.h"

static sb_status issue(sb_context *ctx, const call *c, const sb_tensor *t) {
  return sb_unique(ctx, tensor_at(c, t, OUT), tensor_at(c, t, FIRST), tensor_at(c, t, INVERSE), tensor_at(c, t, COUNTS),
                   count_at(c, t, COUNT), &t[IN], c->flags);
}

/* The sorted elements, and for each distinct value its first position and where it begins among them. */
typedef struct groups {
  ranked *order, *heads; /* from malloc */
  int64_t elements, count;
} groups;

static groups find_groups(const call *c) {
  array in = counted_part(&c->arrays[IN]);
  groups g = {.elements = count_of(&in.shape)};
  g.order = sorted_order(&in, 0, g.elements, 0);
  g.heads = zeroed((size_t)g.elements, sizeof *g.heads);
  for (int64_t begin = 0; begin < g.elements; begin = end_of_equals(g.order, begin, g.elements)) {
    g.heads[g.count++] = (ranked){(uint64_t)g.order[begin].position, begin};
  }
  if (c->flags & SB_BY_APPEARANCE) merge_sort(g.heads, g.count);
  return g;
}

static void free_groups(groups *g) {
  free(g->order);
  free(g->heads);
}

static int64_t reference(const call *c) {
  groups g = find_groups(c);
  for (int64_t k = 0; k < g.count; k++) {
    int64_t first = (int64_t)g.heads[k].key, begin = g.heads[k].position;
    int64_t end = end_of_equals(g.order, begin, g.elements);
    if (reaches(c, OUT, k)) copy_element(&c->arrays[OUT], k, &c->arrays[IN], first);
    if (reaches(c, FIRST, k)) set_number(&c->arrays[FIRST], k, first);
    if (reaches(c, COUNTS, k)) set_number(&c->arrays[COUNTS], k, end - begin);
    for (int64_t i = begin; has_array(c, INVERSE) && i < end; i++)
      set_number(&c->arrays[INVERSE], g.order[i].position, k);
  }
  if (has_array(c, COUNT)) set_number(&c->arrays[COUNT], 0, g.count);
  free_groups(&g);
  return NO_ERROR;
}

static void draw_data(dice *d, const call *c) { draw_keys(d, &c->arrays[IN]); }

static void draw_unique(draft *t) {
  static const int outputs[] = {OUT, FIRST, INVERSE, COUNTS};
  int axis = 0;
  extents shape = one_in(t->d, 2) ? SHAPE(length_near(t->d, t->elements)) : draw_any_shape(t, &axis);
  t->call.flags = one_in(t->d, 2) ? SB_BY_APPEARANCE : 0;
  put_drawn(t, IN, t->f->in_type, shape);
  maybe_limit(t, IN);
  draw_data(t->d, &t->call);
  groups g = find_groups(&t->call);
  buffer *count = maybe_count(t);
  for (int k = 0; k < COUNT_OF(outputs); k++) {
    if (one_in(t->d, 3)) continue;
    int place = outputs[k];
    sb_dtype type = place == OUT ? t->f->out_type : one_in(t->d, 8) ? SB_I64 : t->f->second_type;
    int64_t capacity = draw_capacity(t->d, g.count, count_of(&shape));
    put_drawn(t, place, type, place == INVERSE ? shape : SHAPE(capacity));
    maybe_follow(t, place, place == INVERSE ? t->call.arrays[IN].length : count);
  }
  free_groups(&g);
}

const definition unique_definition = {
    .names = {"values", "in", "first", "count", "inverse", "counts"},
    .more_outputs = AT(FIRST) | AT(COUNT) | AT(INVERSE) | AT(COUNTS),
    .with_length = AT(IN),
    .scratch_bytes = promises_nothing,
    .issue = issue,
    .reference = reference,
    .example = {{SB_F32, {ANY_ROWS}},
                {SB_F32, {ANY_ROWS}},
                {SB_I32, {ANY_ROWS}},
                {SB_I64},
                {SB_I32, {ANY_ROWS}},
                {SB_I32, {ANY_ROWS}}},
    .usual = {UNIQUE, 0, SB_F32, SB_F32, SB_I32},
    .draw_family = draw_key_types,
    .draw_call = draw_unique,
    .draw_data = draw_data,
};
