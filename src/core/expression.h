/* An input's maps after their checks: the steps of a mapping, and its sources before their axes are folded. */
#ifndef SB_CORE_EXPRESSION_H
#define SB_CORE_EXPRESSION_H

#include "core/mapping.h"
#include "core/view.h"

typedef struct expression_source {
  view stored;               /* as the caller gave it; empty for a position */
  int64_t strides[MAX_RANK]; /* along the input's axes */
  enum { SOURCE_ELEMENTS, SOURCE_POSITIONS, SOURCE_TABLE } role;
  bool finds_rows; /* it is a table, or an index depends on it */
} expression_source;

/* The steps from `first` up to `end` give indices that must lie in [0, rows). */
typedef struct checked_indices {
  int first, end;
  int64_t rows;
} checked_indices;

typedef struct expression {
  mapping mapping; /* first, so that the context frees both as one */
  expression_source sources[MOST_SOURCES];
  int checked_count;
  checked_indices checked[MOST_MAPS];
  char operand_name[64];
} expression;

#endif
