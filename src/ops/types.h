/* Which element types an operation takes. */
#ifndef SB_OPS_TYPES_H
#define SB_OPS_TYPES_H

#include "core/context.h"
#include "core/view.h"

/* What sb_copy converts. */
sb_status check_conversion(const view *out, const view *in);

/* Elements of `in` combined by the built-in `op` into `out`. */
sb_status check_combination(const view *out, const view *in, sb_op op);

/* The same for a caller's `op`, which may be a user's own, or no operator at all. */
sb_status check_operator(const sb_context *ctx, const view *out, const view *in, sb_op op);

/* Elements that can be compared; `purpose` is "min", "argmax" and so on. */
sb_status check_ordered(const view *v, const char *purpose);

/* Indices or positions. */
static inline sb_status check_index_type(const view *v) {
  if (v->type == SB_I32 || v->type == SB_I64) return SB_OK;
  return FAIL(SB_ERROR_TYPE, "%s has type %s, but must be i32 or i64", v->name, dtype_text(v->type).text);
}

/* The same for an output whose values may reach `most`; `what` is "positions", "counts" and so on. */
sb_status check_index_range(const view *v, int64_t most, const char *what);

/* Of any width, or bools. */
sb_status check_integers(const view *v);

/* Elements that can be tested for zero and for equality. */
sb_status check_number(const view *v);

static inline sb_status check_same_type(const view *v, const view *other) {
  if (v->type == other->type) return SB_OK;
  return FAIL(SB_ERROR_TYPE, "%s has type %s, but must have the type of %s, %s", v->name, dtype_text(v->type).text,
              other->name, dtype_text(other->type).text);
}

/* "sum", for an operator that a reduction takes. */
const char *built_in_operator_name(sb_op op);

#endif
