#include "support/map.h"

#include <stdlib.h>

#include "support/check.h"

map *add_map(array *a, sb_function function, sb_dtype type) {
  map *m = zeroed(1, sizeof *m);
  *m = (map){{function, type}, .first = a->map, .users = 1};
  return a->map = m;
}

sb_dtype value_type(const array *a) { return a->map ? a->map->given.dtype : a->type; }

void visit_sources(const array *a, void (*visit)(const array *source, void *context), void *context) {
  if (a->buffer) visit(a, context);
  for (const map *m = a->map; m; m = m->first) {
    for (int k = 0; k < MOST_OPERANDS; k++) visit_sources(&m->operands[k], visit, context);
  }
}

const sb_map *given_map(map *m) {
  if (!m) return NULL;
  for (int k = 0; k < MOST_OPERANDS; k++) {
    m->tensors[k] = tensor_of(&m->operands[k]);
    m->given.operands[k] = m->operands[k].type ? &m->tensors[k] : NULL;
  }
  m->given.first = given_map(m->first);
  return &m->given;
}

void drop_map(map *m) {
  if (!m || --m->users) return;
  for (int k = 0; k < MOST_OPERANDS; k++) free_array(&m->operands[k]);
  drop_map(m->first);
  free(m);
}
