#include "ops/map_layout.h"

#include "core/expression.h"
#include "ops/pack.h"

/* Whether a mapping has loops enough for its sources. Leaves only those axes joined that all of them allow. */
static bool fits_mapping(const expression *e, folding *order) {
  for (int i = 0; i < order->count; i++) order->axes[i].joins = i > 0;
  for (int k = 0; k < e->mapping.source_count; k++) admit(order, e->sources[k].strides);
  return count_loops(order) <= MOST_MAP_LOOPS;
}

/* A source that is dense in the order of the walk adds no loop to it. */
static sb_status pack_source(sb_context *ctx, const view *mapped, const folding *order, expression_source *s) {
  view spread = *mapped, packed;
  spread.data = s->stored.data;
  spread.type = s->stored.type;
  spread.expression = NULL;
  for (int a = 0; a < spread.rank; a++) spread.strides[a] = s->strides[a];
  TRY(pack_input(ctx, &spread, order, &(folding){0}, &packed));
  s->stored = packed;
  s->stored.rank = 0; /* the shape is borrowed, and scratch overlaps nothing */
  for (int a = 0; a < spread.rank; a++) s->strides[a] = packed.strides[a];
  return SB_OK;
}

sb_status lay_out_mapped(sb_context *ctx, view *mapped, folding *order) {
  expression *e = mapped->expression;
  mapping *m = &e->mapping;
  for (int k = 0; !fits_mapping(e, order); k++) {
    if (k == m->source_count) {
      return FAIL(SB_ERROR_ARGUMENT, "the positions and rows in the maps of %s need more than %d nested loops",
                  mapped->name, MOST_MAP_LOOPS);
    }
    if (e->sources[k].stored.count && e->sources[k].role == SOURCE_ELEMENTS) {
      TRY(pack_source(ctx, mapped, order, &e->sources[k]));
    }
  }
  m->rank = folded_shape(order, m->shape);
  for (int k = 0; k < m->source_count; k++) {
    const expression_source *s = &e->sources[k];
    m->sources[k].type = s->stored.type;
    m->sources[k].start = (intptr_t)s->stored.data + folded_strides(order, s->strides, m->sources[k].strides);
  }
  mapped->data = e->mapping.origin;
  lay_densely(mapped, order, dtype_size(m->type));
  return SB_OK;
}

/* The order of memory in the first source that has an element for each of the input's; else row-major. */
static void choose_order(const expression *e, const view *mapped, folding *order) {
  for (int k = 0; k < e->mapping.source_count; k++) {
    const expression_source *s = &e->sources[k];
    bool leads = s->role == SOURCE_ELEMENTS;
    for (int a = 0; leads && a < mapped->rank; a++) leads = s->strides[a] || mapped->shape[a] == 1;
    if (!leads) continue;
    order_axes(order, mapped->shape, all_axes(mapped->rank), s->strides);
    if (fits_mapping(e, order)) return;
  }
  order_axes(order, mapped->shape, all_axes(mapped->rank), NULL);
}

sb_status lay_out_as_stored(sb_context *ctx, view *mapped) {
  if (!mapped->count) return SB_OK;
  folding order;
  choose_order(mapped->expression, mapped, &order);
  return lay_out_mapped(ctx, mapped, &order);
}
