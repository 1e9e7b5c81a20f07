/* What the planner of formulas and its kernel agree on. */
#ifndef SB_KERNELS_FORMULA_ARGUMENTS_H
#define SB_KERNELS_FORMULA_ARGUMENTS_H

#include "element/formula.h"
#include "gpu/kernels/arguments.h"

typedef struct formula_arguments {
  formula f;
  i64 count;
  size_limit limit;
  i64 items; /* indices that a thread does in one step */
  report_arguments report;
} formula_arguments;

#endif
