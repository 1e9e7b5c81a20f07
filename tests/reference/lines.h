/* The contract's order of combination, on lines of arrays. */
#ifndef SB_REFERENCE_LINES_H
#define SB_REFERENCE_LINES_H

#include "reference/number.h"
#include "support/call.h"

/* `length` elements of an array, at row-major positions that are `step` apart. */
typedef struct line {
  const array *array;
  int64_t first, step, length;
} line;

/* An array with some axes moved to the end, so that line k is the `length` positions from k * length on. */
typedef struct by_lines {
  array array;
  int64_t count, length;
} by_lines;

/* Along the call's reduced axes. */
by_lines split_lines(const call *c, const array *a);
by_lines lines_along(const array *a, int axis);
static inline line line_at(const by_lines *b, int64_t k) { return (line){&b->array, k * b->length, 1, b->length}; }

/* Gives `out` as many elements as it has. `flags` are those of sb_scan. */
void scan_line(line out, line in, sb_op op, uint32_t flags);
void reduce_line(const array *out, int64_t position, line in, sb_op op);

/* The place of the first NaN or else the first best element, by SB_MIN or SB_MAX; or -1. */
int64_t best_in_line(line in, sb_op op);

/* An element as a number of an accumulator type, and back. */
number load_number(sb_dtype accumulator, const array *a, int64_t position);
void store_number(const array *a, int64_t position, number x);
number tree(sb_dtype type, sb_op op, const number *x, int64_t n);

#endif
