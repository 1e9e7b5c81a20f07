/* The tests of each file here, and what they share. */
#ifndef SB_PARTIALS_GROUPS_H
#define SB_PARTIALS_GROUPS_H

#include "partials/format.h"
#include "reference/number.h"
#include "support/check.h"
#include "support/operators.h"
#include "support/random.h"
#include "support/runner.h"
#include "support/verify.h"

extern const test cut_tests[], more_cut_tests[], damage_tests[], example_tests[], operator_tests[], refusal_tests[],
    sample_tests[], stream_tests[], value_tests[];

static inline bool are_equal(const sb_partial *a, const sb_partial *b) {
  return a->size == b->size && memcmp(a->data, b->data, a->size) == 0;
}

/* Of an uploaded call's entries from `begin` to `end`, along its input's first axis, for an output of its type. */
static inline sb_status reduce_entries(sb_context *ctx, sb_partial *result, const call *c, int64_t begin, int64_t end) {
  array slice = c->arrays[IN];
  slice.offset += begin * slice.strides[0] * bytes_of(slice.type);
  slice.shape.lengths[0] = end - begin;
  sb_tensor in = tensor_of(&slice);
  return sb_partial_reduce(ctx, result, c->arrays[OUT].type, &in, c->axes, c->axis_count, begin, c->op, 0);
}

static inline sb_partial partial_of(sb_context *ctx, const call *c, int64_t begin, int64_t end) {
  sb_partial p = {0};
  CHECK_OK(reduce_entries(ctx, &p, c, begin, end));
  return p;
}

static inline sb_status finish_call(sb_context *ctx, const call *c, const sb_partial *whole) {
  sb_tensor out = tensor_of(&c->arrays[OUT]);
  return sb_partial_finish(ctx, &out, whole);
}

#endif
