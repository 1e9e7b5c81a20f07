#include "digests/mapped.h"

#include <string.h>

#include "reference/functions.h"
#include "support/check.h"
#include "support/functions.h"
#include "support/map.h"
#include "support/operators.h"

sb_op parse_op(const row *r) {
  for (int i = SB_SUM; i <= SB_LOGSUMEXP + OWN_OPERATORS; i++) {
    sb_op op = i <= SB_LOGSUMEXP ? i : own_op(i - SB_LOGSUMEXP - 1);
    if (strcmp(r->variant, operator_name(op)) == 0) return op;
  }
  STOP("the table has the unknown operator \"%s\"", r->variant);
}

static sb_function parse_function(const char *word, size_t length) {
  for (int i = SB_MAP_CONVERT; i <= SB_MAP_LOG + 1; i++) {
    sb_function function = i <= SB_MAP_LOG ? i : own_function(PAIR);
    if (strlen(map_name(function)) == length && strncmp(word, map_name(function), length) == 0) return function;
  }
  STOP("the table has an unknown map at \"%s\"", word);
}

/* Takes the one array of a call that was made to hold it. */
static array take_array(call *holder) {
  array a = share_array(&holder->arrays[IN]);
  free_call(holder);
  return a;
}

static void read_through_indices(array *in, const row *r, int k) {
  call holder = {0};
  generate_indices(&holder, IN, k, SHAPE(r->shape.lengths[0]), -2, r->shape.lengths[0] + 4);
  array table = *in;
  *in = take_array(&holder);
  in->shape = r->shape;
  map *m = add_map(in, SB_MAP_ROWS, r->out_type);
  m->given.mode = SB_INDEX_WRAP;
  m->operands[0] = table;
}

static void read_map(array *in, row *r, sb_function function, int k) {
  if (function == SB_MAP_ROWS) {
    read_through_indices(in, r, k);
    return;
  }
  if (is_own_function(function)) r->out_type = own_map_of(function)->result.dtype;
  map *m = add_map(in, function, r->out_type);
  for (int j = 0; j < (is_own_function(function) ? 1 : operands_of(function)); j++) {
    call holder = {0};
    generate(&holder, IN, k + j, r->in_type, r->data, r->shape);
    m->operands[j] = take_array(&holder);
  }
}

void read_maps(call *c, row *r) {
  const char *comma = NULL;
  for (int k = 3; (comma = strchr(r->variant, ',')); k += 2, r->variant = comma + 1) {
    read_map(&c->arrays[IN], r, parse_function(r->variant, (size_t)(comma - r->variant)), k);
  }
}
