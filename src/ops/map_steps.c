#include "ops/map_steps.h"

#include <stdio.h>
#include <string.h>

void begin_steps(step_list *l) {
  mapping *m = &l->e->mapping;
  m->source_count = m->step_count = m->depth = l->e->checked_count = l->height = 0;
  m->ends_with_tidying = false;
  snprintf(l->e->operand_name, sizeof l->e->operand_name, "an operand in the map of %s", l->name);
}

map_step *push_step(step_list *l, sb_function function, sb_dtype type, int arguments) {
  mapping *m = &l->e->mapping;
  sb_dtype from = arguments ? top_type(l) : type;
  map_step *step = memset(&m->steps[m->step_count++], 0, sizeof *step);
  step->function = function;
  step->type = m->type = type;
  step->from = from;
  step->arguments = arguments;
  l->height += 1 - arguments;
  m->depth = (int)greater(m->depth, l->height);
  return step;
}

static sb_function top_function(const step_list *l) {
  return l->e->mapping.steps[l->e->mapping.step_count - 1].function;
}

void convert_top(step_list *l, sb_dtype type) {
  bool is_stored_bool = type == SB_BOOL && (top_function(l) == MAP_READ || top_function(l) == MAP_ROWS);
  if (top_type(l) != type || is_stored_bool) push_step(l, MAP_CONVERT, type, 1);
}

bool tidy_top(step_list *l) {
  sb_function last = top_function(l);
  bool is_tidy = last == MAP_CONVERT || last == MAP_CONSTANT || last >= FIRST_DEFINED;
  if (is_tidy || !(IS_FLOAT(top_type(l)) || IS_COMPLEX(top_type(l)))) return false;
  push_step(l, MAP_CONVERT, top_type(l), 1);
  return true;
}

static void describe_source(const step_list *l, const view *stored, int role, expression_source *s) {
  int added = l->rank - stored->rank;
  s->stored = *stored;
  s->role = role;
  s->finds_rows = role == SOURCE_TABLE;
  int64_t positions = 1;
  for (int a = l->rank - 1; a >= 0; a--) {
    bool moves = stored->count && a >= added + (role == SOURCE_TABLE) && stored->shape[a - added] > 1;
    s->strides[a] = !moves ? 0 : role == SOURCE_POSITIONS ? positions : stored->strides[a - added];
    if (moves) positions *= stored->shape[a - added];
  }
  if (role == SOURCE_POSITIONS) s->stored = (view){.name = stored->name, .type = SB_I64};
}

static bool is_same_source(const expression_source *a, const expression_source *b, int rank) {
  return a->role == b->role && a->stored.data == b->stored.data && a->stored.type == b->stored.type &&
         a->stored.count == b->stored.count && a->stored.low == b->stored.low && a->stored.high == b->stored.high &&
         memcmp(a->strides, b->strides, (size_t)rank * sizeof *a->strides) == 0;
}

sb_status push_source(step_list *l, const view *stored, int role) {
  expression *e = l->e;
  expression_source source;
  describe_source(l, stored, role, &source);
  int number = 0;
  while (number < e->mapping.source_count && !is_same_source(&e->sources[number], &source, l->rank)) number++;
  if (number == MOST_SOURCES) {
    return FAIL(SB_ERROR_ARGUMENT, "the maps of %s read more than %d tensors and positions; sb_copy a part first",
                l->name, MOST_SOURCES);
  }
  if (number == e->mapping.source_count) e->sources[e->mapping.source_count++] = source;
  sb_function function = role == SOURCE_TABLE ? MAP_ROWS : role == SOURCE_POSITIONS ? MAP_POSITION : MAP_READ;
  push_step(l, function, source.stored.type, role == SOURCE_TABLE)->source = number;
  return SB_OK;
}
