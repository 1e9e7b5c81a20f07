/* What operations made of several tasks share: vectors and counts in scratch, and formulas over them. */
#ifndef SB_OPS_STEPS_H
#define SB_OPS_STEPS_H

#include "core/context.h"
#include "core/view.h"

/* A task refuses memory that its GPU cannot reach, but by then an earlier one may have written. Views may be NULL. */
sb_status check_all_in_reach(sb_context *ctx, const view *const *views, int count);

/* The narrowest type of index that holds `most`. */
static inline sb_dtype index_type_for(int64_t most) { return most > INT32_MAX ? SB_I64 : SB_I32; }

/* A dense vector that keeps its own shape. It takes no scratch if it is empty. */
sb_status make_vector(sb_context *ctx, sb_dtype type, int64_t length, view *made);

/* One i64 on the device. */
sb_status make_count(sb_context *ctx, int64_t **count);

/* Brings a count from scratch to the caller's scalar, which is empty if there is none. */
sb_status give_count(sb_context *ctx, const view *counted, int64_t *count);

/* Cuts a size to a count that an earlier step has left on the device. */
static inline size_limit up_to(const int64_t *count, int64_t size) { return (size_limit){count, size, 1}; }

static inline formula_vector vector_of(const view *vector) {
  return (formula_vector){vector->data, vector->count, vector->strides[0], vector->type};
}

/* Lets a formula move elements from the vector `in` to `values`. */
void set_moved_values(formula *f, const view *values, const view *in);

static inline sb_status run_formula(sb_context *ctx, const formula_task *task) {
  return task->count ? ctx->backend->formula(ctx, task) : SB_OK;
}

/* out[i] = in[positions[i]], as far as the vector `out` and `count` reach. The positions are in range. */
sb_status gather_front(sb_context *ctx, const view *out, const view *in, const view *positions, const int64_t *count);

#endif
