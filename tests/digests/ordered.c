#include "digests/ordered.h"

#include "digests/mapped.h"
#include "reference/number.h"

extents read_sort(call *c, const row *r) {
  c->flags = CHOICE(r->variant, "up", "down") ? SB_DESCENDING : 0;
  c->axis = (int)r->axes.lengths[0];
  if (c->operation == SEGMENT_ARGSORT) generate_offsets(c, OFFSETS, r);
  if (c->operation == SORT_PAIRS) {
    generate(c, VALUES, 1, r->out_type, BITS, r->shape);
    put_dense(c, SORTED, r->in_type, r->shape);
  }
  return r->shape;
}

extents read_top_k(call *c, const row *r) {
  extents out = r->shape;
  c->flags = CHOICE(r->variant, "up", "down") ? 0 : SB_SMALLEST;
  c->axis = (int)r->axes.lengths[0];
  out.lengths[c->axis] = r->extra.lengths[0];
  put_dense(c, POSITIONS, SB_I64, out);
  return out;
}

extents read_unique(call *c, const row *r) {
  extents out = SHAPE(count_of(&r->shape));
  c->flags = CHOICE(r->variant, "sorted", "met") ? SB_BY_APPEARANCE : 0;
  put_dense(c, FIRST, SB_I64, out);
  put_dense(c, INVERSE, SB_I64, r->shape);
  put_dense(c, COUNTS, SB_I64, out);
  put_dense(c, COUNT, SB_I64, SCALAR);
  return out;
}

/* The first input is the updates. */
extents read_scatter(call *c, const row *r) {
  extents out = r->shape;
  out.lengths[0] = r->extra.lengths[0];
  c->op = parse_op(r);
  c->mode = SB_INDEX_ZERO;
  generate_indices(c, INDICES, 1, SHAPE(r->shape.lengths[0]), -2, out.lengths[0] + 4);
  generate(c, OUT, 2, r->out_type, r->data, out);
  return out;
}

extents read_weighted(call *c, const row *r) {
  generate(c, WEIGHTS, 1, r->out_type, r->data, r->shape);
  put_dense(c, COUNT, SB_I64, SCALAR);
  return SHAPE((int64_t)1 << 8 * bytes_of(r->in_type));
}

/* The first input is the values. */
static void put_entries(call *c, const row *r, int64_t columns) {
  put_array(c, VALUES, share_array(&c->arrays[IN]));
  free_array(&c->arrays[IN]);
  generate_indices(c, COLUMNS, 2, r->shape, 0, columns);
  put_dense(c, COLUMNS_OUT, r->out_type, r->shape);
  put_dense(c, VALUES_OUT, r->in_type, r->shape);
}

extents read_coo(call *c, const row *r) {
  c->column_count = r->extra.lengths[1];
  put_entries(c, r, c->column_count);
  generate_indices(c, IN, 1, r->shape, 0, r->extra.lengths[0]);
  put_dense(c, COUNT, SB_I64, SCALAR);
  return SHAPE(r->extra.lengths[0] + 1);
}

extents read_csr(call *c, const row *r) {
  bool transposes = c->operation == CSR_TRANSPOSE;
  if (transposes) put_entries(c, r, r->extra.lengths[2]);
  free_array(&c->arrays[IN]);
  generate_offsets(c, IN, r);
  return transposes ? SHAPE(r->extra.lengths[2] + 1) : r->shape;
}
