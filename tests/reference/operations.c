#include "reference/operations.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "reference/number.h"
#include "support/check.h"

/* The largest power of two below n. */
static int64_t left_size(int64_t n) {
  int64_t p = 1;
  while (2 * p < n) p *= 2;
  return p;
}

static number tree(sb_dtype type, sb_op op, const number *x, int64_t n) {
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

static number load(sb_dtype accumulator, const array *a, int64_t position) {
  number x = {.f64 = {0, 0}};
  convert_at(accumulator, &x, a->type, element_at(a, position));
  return x;
}

static void store(const array *a, int64_t position, number x) {
  convert_at(a->type, element_at(a, position), accumulator_type(a->type), &x);
}

/* An array with the chosen axes moved to the end, so that line k is the `length` positions from k * length on. */
typedef struct by_lines {
  array array;
  int64_t length;
} by_lines;

static by_lines split_lines(const call *c, const array *a) {
  by_lines result = {*a, 1};
  int rank = a->shape.rank, place = 0;
  for (int along = 0; along < 2; along++) {
    for (int axis = 0; axis < rank; axis++) {
      bool chosen = c->operation == SCAN ? axis == (c->axis + rank) % rank : reduces_axis(c, rank, axis);
      if (chosen != along) continue;
      result.array.shape.lengths[place] = a->shape.lengths[axis];
      result.array.strides[place++] = a->strides[axis];
      if (along) result.length *= a->shape.lengths[axis];
    }
  }
  return result;
}

static void scan(const call *c) {
  by_lines out = split_lines(c, &c->arrays[OUT]), in = split_lines(c, &c->arrays[IN]);
  sb_dtype type = accumulator_type(out.array.type);
  bool reverse = c->flags & SB_REVERSE, from_identity = c->flags & (SB_EXCLUSIVE | SB_INCLUDE_INITIAL);
  number *x = zeroed((size_t)in.length + 1, sizeof *x);
  x[0] = identity_of(type, c->op);
  for (int64_t line = 0; line * out.length < count_of(&out.array.shape); line++) {
    for (int64_t i = 0; i < in.length; i++) {
      x[1 + i] = load(type, &in.array, line * in.length + (reverse ? in.length - 1 - i : i));
    }
    prefix_trees(type, c->op, x + 1, in.length);
    for (int64_t i = 0; i < out.length; i++) {
      store(&out.array, line * out.length + (reverse ? out.length - 1 - i : i), x[i + !from_identity]);
    }
  }
  free(x);
}

static void reduce(const call *c) {
  const array *out = &c->arrays[OUT];
  by_lines in = split_lines(c, &c->arrays[IN]);
  sb_dtype type = accumulator_type(out->type);
  number *x = zeroed((size_t)in.length, sizeof *x);
  for (int64_t line = 0, lines = count_of(&out->shape); line < lines; line++) {
    for (int64_t i = 0; i < in.length; i++) x[i] = load(type, &in.array, line * in.length + i);
    store(out, line, tree(type, c->op, x, in.length));
  }
  free(x);
}

static void find_best(const call *c) {
  const array *out = &c->arrays[OUT];
  by_lines in = split_lines(c, &c->arrays[IN]);
  for (int64_t line = 0, lines = count_of(&out->shape); line < lines; line++) {
    int64_t position = 0;
    long double best = 0;
    for (int64_t i = 0; i < in.length && !isnan(best); i++) {
      long double x = number_at(&in.array, line * in.length + i);
      if (i == 0 || isnan(x) || (c->operation == ARGMIN ? x < best : x > best)) {
        best = x;
        position = i;
      }
    }
    set_number(out, line, position);
  }
}

static void add_n(const call *c) {
  const array *out = &c->arrays[OUT];
  sb_dtype type = accumulator_type(out->type);
  int inputs = c->count - IN;
  number *x = zeroed((size_t)inputs, sizeof *x);
  for (int64_t i = 0, count = count_of(&out->shape); i < count; i++) {
    for (int k = 0; k < inputs; k++) x[k] = load(type, &c->arrays[IN + k], i);
    store(out, i, tree(type, SB_SUM, x, inputs));
  }
  free(x);
}

/* Also fill, whose value is an input of rank 0. */
static void copy(const call *c) {
  const array *out = &c->arrays[OUT];
  size_t size = (size_t)bytes_of(out->type);
  int64_t count = count_of(&out->shape);
  if (c->count == IN) {
    for (int64_t i = 0; i < count; i++) memset(element_at(out, i), 0, size);
    return;
  }
  const array *given = &c->arrays[IN];
  array in = *given;
  in.shape = out->shape;
  for (int axis = 0; axis < in.shape.rank; axis++) {
    int own = axis - (in.shape.rank - given->shape.rank);
    in.strides[axis] = own < 0 || given->shape.lengths[own] == 1 ? 0 : given->strides[own];
  }
  for (int64_t i = 0; i < count; i++) {
    if (in.type == out->type) {
      memmove(element_at(out, i), element_at(&in, i), size);
    } else {
      convert_at(out->type, element_at(out, i), in.type, element_at(&in, i));
    }
  }
}

static int64_t product(const extents *shape, int begin, int end) {
  int64_t result = 1;
  for (int axis = begin; axis < end; axis++) result *= shape->lengths[axis];
  return result;
}

static int64_t index_at(const array *indices, int64_t position) { return (int64_t)number_at(indices, position); }

/* -1 for none. */
static int64_t resolve(int64_t index, int64_t rows, sb_index_mode mode) {
  if (index >= 0 && index < rows) return index;
  if (mode == SB_INDEX_CLAMP) return index < 0 ? 0 : rows - 1;
  return mode == SB_INDEX_WRAP && rows ? (index % rows + rows) % rows : -1;
}

/* params is (batches, outer, rows, inner), indices (batches, picks), and out (batches, outer, picks, inner). */
static void gather(const call *c, int axis) {
  const array *out = &c->arrays[OUT], *params = &c->arrays[IN], *indices = &c->arrays[INDICES];
  int64_t outer = product(&params->shape, c->batch_dims, axis), rows = params->shape.lengths[axis];
  int64_t inner = product(&params->shape, axis + 1, params->shape.rank);
  int64_t picks = product(&indices->shape, c->batch_dims, indices->shape.rank);
  size_t size = (size_t)bytes_of(out->type);
  for (int64_t k = 0, count = count_of(&out->shape); k * inner < count; k++) {
    int64_t table = k / picks, row = resolve(index_at(indices, table / outer * picks + k % picks), rows, c->mode);
    for (int64_t i = 0; i < inner; i++) {
      if (row < 0) {
        memset(element_at(out, k * inner + i), 0, size);
      } else {
        memcpy(element_at(out, k * inner + i), element_at(params, (table * rows + row) * inner + i), size);
      }
    }
  }
}

static int64_t gather_and_check(const call *c) {
  const array *params = &c->arrays[IN], *indices = &c->arrays[INDICES];
  int axis = c->axis < 0 ? c->axis + params->shape.rank : c->axis;
  gather(c, axis);
  int64_t first_bad = -1;
  for (int64_t i = count_of(&indices->shape) - 1; i >= 0; i--) {
    if (resolve(index_at(indices, i), params->shape.lengths[axis], SB_INDEX_ZERO) < 0) first_bad = i;
  }
  if (c->count > FIRST_BAD) memcpy(element_at(&c->arrays[FIRST_BAD], 0), &first_bad, sizeof first_bad);
  return first_bad;
}

int64_t run_reference(const call *c) {
  static void (*const plain[])(const call *) = {
      [SCAN] = scan,   [REDUCE] = reduce, [ARGMIN] = find_best, [ARGMAX] = find_best,
      [ADD_N] = add_n, [FILL] = copy,     [COPY] = copy};
  if (c->operation == GATHER) return gather_and_check(c);
  plain[c->operation](c);
  return -1;
}
