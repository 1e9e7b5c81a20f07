#include "harness/cases.h"

#include "operations/definition.h"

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
  return t.call;
}

void renew_inputs(dice *d, const call *c) {
  for (int i = IN; i < c->count; i++) {
    array *a = &c->arrays[i];
    if (is_output(c, i) || !has_array(c, i)) continue;
    dice mood = {roll(d)};
    draw_values(d, mood, a, SB_SUM, UNORDERED);
    if (a->length) set_length(a, draw_length(d, a->shape.lengths[0]));
  }
  if (definitions[c->operation]->draw_data) definitions[c->operation]->draw_data(d, c);
}
