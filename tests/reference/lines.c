#include "reference/lines.h"

#include <math.h>
#include <stdlib.h>

#include "support/check.h"

/* The largest power of two below n. */
static int64_t left_size(int64_t n) {
  int64_t p = 1;
  while (2 * p < n) p *= 2;
  return p;
}

number tree(sb_dtype type, sb_op op, const number *x, int64_t n) {
  if (n <= 1) return n ? x[0] : identity_of(type, op);
  int64_t p = left_size(n);
  return combine_numbers(type, op, tree(type, op, x, p), tree(type, op, x + p, n - p));
}

/* x[i] becomes tree(x[0..i]). Every prefix that is longer than p splits at p. */
static void prefix_trees(sb_dtype type, sb_op op, number *x, int64_t n) {
  if (n <= 1) return;
  int64_t p = left_size(n);
  prefix_trees(type, op, x, p);
  prefix_trees(type, op, x + p, n - p);
  for (int64_t i = p; i < n; i++) x[i] = combine_numbers(type, op, x[p - 1], x[i]);
}

number load_number(sb_dtype accumulator, const array *a, int64_t position) {
  number x = {{0}};
  convert_at(accumulator, &x, a->type, element_at(a, position));
  return x;
}

void store_number(const array *a, int64_t position, number x) {
  convert_at(a->type, element_at(a, position), accumulator_type(a->type), &x);
}

by_lines split_lines(const call *c, const array *a) {
  by_lines result = {*a, 1, 1};
  int rank = a->shape.rank, place = 0;
  for (int along = 0; along < 2; along++) {
    for (int axis = 0; axis < rank; axis++) {
      if (reduces_axis(c, rank, axis) != along) continue;
      result.array.shape.lengths[place] = a->shape.lengths[axis];
      result.array.strides[place++] = a->strides[axis];
      *(along ? &result.length : &result.count) *= a->shape.lengths[axis];
    }
  }
  return result;
}

by_lines lines_along(const array *a, int axis) { return split_lines(&(call){.axis_count = 1, .axes = {axis}}, a); }

static int64_t position_in(line l, int64_t place, bool from_end) {
  return l.first + (from_end ? l.length - 1 - place : place) * l.step;
}

/* The empty result, and then the line. From malloc. */
static number *load_line(sb_dtype type, sb_op op, line in, bool from_end) {
  number *x = zeroed((size_t)in.length + 1, sizeof *x);
  x[0] = identity_of(type, op);
  for (int64_t i = 0; i < in.length; i++) x[1 + i] = load_number(type, in.array, position_in(in, i, from_end));
  return x;
}

void scan_line(line out, line in, sb_op op, uint32_t flags) {
  sb_dtype type = accumulator_type(out.array->type);
  bool reverse = flags & SB_REVERSE, from_identity = flags & (SB_EXCLUSIVE | SB_INCLUDE_INITIAL);
  number *x = load_line(type, op, in, reverse);
  prefix_trees(type, op, x + 1, in.length);
  for (int64_t i = 0; i < out.length; i++) {
    store_number(out.array, position_in(out, i, reverse), finished(type, op, x[i + !from_identity]));
  }
  free(x);
}

void reduce_line(const array *out, int64_t position, line in, sb_op op) {
  sb_dtype type = accumulator_type(out->type);
  number *x = load_line(type, op, in, false);
  store_number(out, position, finished(type, op, tree(type, op, x + 1, in.length)));
  free(x);
}

int64_t best_in_line(line in, sb_op op) {
  int64_t place = -1;
  long double best = 0;
  for (int64_t i = 0; i < in.length && !isnan(best); i++) {
    long double x = number_at(in.array, position_in(in, i, false));
    if (i == 0 || isnan(x) || (op == SB_MIN ? x < best : x > best)) {
      best = x;
      place = i;
    }
  }
  return place;
}
