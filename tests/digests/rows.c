#include "digests/rows.h"

#include <math.h>
#include <stdlib.h>

#include "core/dtype.h"
#include "digests/mapped.h"
#include "digests/ordered.h"
#include "reference/number.h"
#include "support/check.h"
#include "support/random.h"

static sb_dtype parse_type(const char *word) {
  for (sb_dtype type = SB_BOOL; type <= SB_C128; type++) {
    if (strcmp(word, dtype_text(type).text) == 0) return type;
  }
  STOP("the table has the unknown type \"%s\"", word);
}

/* "3,1000", or "-" for none. */
static extents parse_numbers(char *word) {
  extents numbers = SCALAR;
  for (; *word && *word != '-'; word += *word == ',') append_axis(&numbers, strtoll(word, &word, 10));
  return numbers;
}

/* Each of these completes a call that has its first input, and returns the shape of its output. */

static extents read_scan(call *c, const row *r) {
  extents out = r->shape;
  c->op = parse_op(r);
  c->flags = (uint32_t)r->extra.lengths[0];
  c->axis = (int)r->axes.lengths[0];
  out.lengths[c->axis] += (c->flags & SB_INCLUDE_INITIAL) != 0;
  return out;
}

static extents read_reduction(call *c, const row *r) {
  extents out = SCALAR;
  if (c->operation == REDUCE) c->op = parse_op(r);
  for (; c->axis_count < r->axes.rank; c->axis_count++) c->axes[c->axis_count] = (int)r->axes.lengths[c->axis_count];
  for (int a = 0; a < r->shape.rank; a++) {
    if (!reduces_axis(c, r->shape.rank, a)) append_axis(&out, r->shape.lengths[a]);
  }
  return out;
}

static extents read_elementwise(call *c, const row *r) {
  for (int k = 1; c->operation == ADD_N && k < r->extra.lengths[0]; k++)
    generate(c, IN + k, k, r->in_type, r->data, r->shape);
  return c->operation == FILL ? r->extra : r->shape;
}

static extents read_gather(call *c, const row *r) {
  extents out = SCALAR;
  c->mode = (sb_index_mode)CHOICE(r->variant, "error", "zero", "clamp", "wrap");
  c->axis = (int)r->axes.lengths[0];
  c->batch_dims = (int)r->axes.lengths[1];
  generate_indices(c, INDICES, 1, r->extra, -2, r->shape.lengths[c->axis] + 4);
  for (int a = 0; a < c->axis; a++) append_axis(&out, r->shape.lengths[a]);
  for (int a = c->batch_dims; a < r->extra.rank; a++) append_axis(&out, r->extra.lengths[a]);
  for (int a = c->axis + 1; a < r->shape.rank; a++) append_axis(&out, r->shape.lengths[a]);
  return out;
}

static extents read_segments(call *c, const row *r) {
  extents out = r->shape;
  if (c->operation != SEGMENT_ARGMAX) c->op = parse_op(r);
  c->flags = (uint32_t)r->extra.lengths[2];
  generate_offsets(c, OFFSETS, r);
  if (c->operation != SEGMENT_SCAN) out.lengths[0] = r->extra.lengths[0];
  return out;
}

static extents read_selection(call *c, const row *r) {
  extents mask = r->shape;
  mask.rank = (int)r->axes.lengths[0];
  generate(c, MASK, 1, SB_BOOL, WIDE, mask);
  if (c->operation == SELECT) put_dense(c, COUNT, SB_I64, SCALAR);
  extents out = SHAPE(count_of(&mask));
  for (int a = mask.rank; a < r->shape.rank; a++) append_axis(&out, r->shape.lengths[a]);
  return out;
}

static extents read_nonzero(call *c, const row *r) {
  put_dense(c, COUNT, SB_I64, SCALAR);
  return SHAPE(count_of(&r->shape), r->shape.rank);
}

static extents read_runs(call *c, const row *r) {
  put_dense(c, OFFSETS, SB_I64, SHAPE(r->shape.lengths[0] + 1));
  put_dense(c, COUNT, SB_I64, SCALAR);
  return r->shape;
}

/* From -1 to 1 as k goes from 0 to n. */
static double ramp(int64_t k, int64_t n) { return (double)(2 * k - n) / (double)n; }

static extents read_histogram(call *c, const row *r) {
  int64_t bins = r->extra.lengths[0];
  double reach = (double)r->extra.lengths[1];
  c->flags = CHOICE(r->variant, "drop", "clamp") ? SB_CLAMP : 0;
  c->axis_count = -1;
  c->low = -0.7 * reach;
  c->high = 0.9 * reach;
  if (c->operation == HISTOGRAM_EDGES) c->edges = zeroed((size_t)bins + 1, sizeof(double));
  for (int64_t k = 0; c->edges && k <= bins; k++) c->edges[k] = ramp(k, bins) * fabs(ramp(k, bins)) * reach;
  return SHAPE(bins);
}

static extents read_bincount(call *c, const row *r) {
  put_dense(c, COUNT, SB_I64, SCALAR);
  return SHAPE((int64_t)1 << 8 * bytes_of(r->in_type));
}

/* The first input is the queries. */
static extents read_search(call *c, const row *r) {
  int64_t length = r->extra.lengths[0];
  c->side = (sb_side)CHOICE(r->variant, "left", "right");
  put_array(c, QUERIES, share_array(&c->arrays[IN]));
  free_array(&c->arrays[IN]);
  const array *sorted = put_dense(c, IN, r->in_type, SHAPE(length));
  for (int64_t i = 0; i < length; i++) set_number(sorted, i, ramp(i - i % 2, length) * (double)r->extra.lengths[1]);
  return r->shape;
}

call parse_call(char **columns) {
  static extents (*const readers[OPERATIONS])(call *, const row *) = {
      [SCAN] = read_scan,
      [REDUCE] = read_reduction,
      [ARGMIN] = read_reduction,
      [ARGMAX] = read_reduction,
      [ADD_N] = read_elementwise,
      [FILL] = read_elementwise,
      [COPY] = read_elementwise,
      [GATHER] = read_gather,
      [SEGMENT_REDUCE] = read_segments,
      [SEGMENT_ARGMAX] = read_segments,
      [SEGMENT_SCAN] = read_segments,
      [SELECT] = read_selection,
      [PARTITION] = read_selection,
      [NONZERO] = read_nonzero,
      [RUNS] = read_runs,
      [HISTOGRAM] = read_histogram,
      [HISTOGRAM_EDGES] = read_histogram,
      [BINCOUNT] = read_bincount,
      [SEARCHSORTED] = read_search,
      [SORT] = read_sort,
      [ARGSORT] = read_sort,
      [SORT_PAIRS] = read_sort,
      [SEGMENT_ARGSORT] = read_sort,
      [TOP_K] = read_top_k,
      [UNIQUE] = read_unique,
      [SCATTER] = read_scatter,
      [BINCOUNT_WEIGHTED] = read_weighted,
      [COO_TO_CSR] = read_coo,
      [CSR_TO_COO] = read_csr,
      [CSR_TRANSPOSE] = read_csr,
  };
  call c = {0};
  while (c.operation < OPERATIONS && strcmp(columns[OPERATION], operation_name(c.operation)) != 0) c.operation++;
  if (c.operation == OPERATIONS || !readers[c.operation]) STOP("no row can be of \"%s\"", columns[OPERATION]);
  row r = {columns[VARIANT],
           parse_type(columns[IN_TYPE]),
           parse_type(columns[OUT_TYPE]),
           CHOICE(columns[DATA], "wide", "unit", "few", "bits"),
           parse_numbers(columns[IN_SHAPE]),
           parse_numbers(columns[AXES]),
           parse_numbers(columns[EXTRA])};
  generate(&c, IN, 0, r.in_type, r.data, r.shape);
  read_maps(&c, &r);
  extents out = readers[c.operation](&c, &r);
  if (!has_array(&c, OUT)) put_dense(&c, OUT, r.out_type, out);
  return c;
}
