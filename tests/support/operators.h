/* The tests' own operators, as a user would define them, and the names of all operators. */
#ifndef SB_TESTS_OPERATORS_H
#define SB_TESTS_OPERATORS_H

#include <stdbool.h>

#include "samebits/define.h"

enum {
  PLUS,
  BLEND,
  STIR8,
  STIR16,
  STIR64,
  COLORS,
  TAGS,
  COMPOSE,
  TRIPLES,
  PADS,
  WIDES,
  TINIES,
  COUPLES,
  OWN_OPERATORS
};

typedef struct own_operator {
  const sb_operator_definition *definition;
  const void *identity;
} own_operator;

sb_op own_op(int which);
static inline bool is_own_op(sb_op op) { return op > SB_LOGSUMEXP; }
const own_operator *own_operator_of(sb_op op);

const char *operator_name(sb_op op); /* "sum", "compose" */

#endif
