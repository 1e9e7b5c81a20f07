#include "harness/cases.h"

#include "harness/maps.h"
#include "operations/definition.h"
#include "support/check.h"

family usual_family(operation o) { return definitions[o]->usual; }

family draw_family(dice *d, operation o) {
  family f = usual_family(o);
  definitions[o]->draw_family(d, &f);
  return f;
}

call draw_call(dice *d, const family *f, int64_t elements) {
  draft t = {
      .d = d, .f = f, .elements = f->out_type > SB_C128 ? 1 + elements / (1 + bytes_of(f->out_type) / 4) : elements};
  t.plan = draw_layout_plan(d);
  t.mood.state = roll(d);
  t.call = (call){.operation = f->operation, .op = f->op};
  definitions[f->operation]->draw_call(&t);
  if (f->maps) map_inputs(&t);
  return t.call;
}

static void renew_source(const array *source, void *d) {
  dice mood = {roll(d)};
  draw_values(d, mood, source, SB_SUM, UNORDERED);
}

void renew_inputs(dice *d, const call *c) {
  for (int i = IN; i < c->count; i++) {
    array *a = &c->arrays[i];
    if (is_output(c, i) || !has_array(c, i)) continue;
    if (!has_maps(c) || !has_meaning(c, i)) visit_sources(a, renew_source, d);
    if (a->length) set_length(a, draw_length(d, a->shape.lengths[0]));
  }
  if (definitions[c->operation]->draw_data && !has_maps(c)) definitions[c->operation]->draw_data(d, c);
}

static call draw_example(operation o, int64_t rows, uint64_t seed) {
  static const double edges[] = {-1, -0.5, 0, 0.125, 0.25, 1};
  call c = {o, SB_SUM, .axis = 1, .batch_dims = 1, .mode = SB_INDEX_WRAP};
  bool has_bins = o == HISTOGRAM || o == HISTOGRAM_EDGES;
  c.axes[c.axis_count++] = !has_bins;
  c.low = has_bins ? -1 : 0;
  c.high = -c.low;
  c.column_count = o == COO_TO_CSR ? 6 : 0;
  if (o == HISTOGRAM_EDGES) c.edges = memcpy(zeroed(1, sizeof edges), edges, sizeof edges);
  for (int place = 0; place < MOST_PLACES; place++) {
    const example_array *e = &definitions[o]->example[place];
    extents shape = SCALAR;
    for (const int64_t *n = e->lengths; *n; n++) append_axis(&shape, *n < ANY_ROWS ? *n : *n - ANY_ROWS + rows);
    if (e->type) put_dense(&c, place, e->type, shape);
  }
  renew_inputs(&(dice){seed}, &c);
  return c;
}

call example_call(operation o, int64_t rows) {
  for (uint64_t seed = 0;; seed++) {
    call tried = draw_example(o, rows, seed);
    bool is_good = run_reference(&tried) == NO_ERROR;
    free_call(&tried);
    if (is_good) return draw_example(o, rows, seed); /* anew, so that its outputs hold junk */
  }
}
