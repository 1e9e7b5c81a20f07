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
sb_status check_index_type(const view *v);

/* The same for an output whose values may reach `most`; `what` is "positions", "counts" and so on. */
sb_status check_index_range(const view *v, int64_t most, const char *what);

/* Of any width, or bools. */
sb_status check_integers(const view *v);

/* Elements that can be tested for zero and for equality. */
sb_status check_number(const view *v);

sb_status check_same_type(const view *v, const view *other);

/* "sum", for an operator that a reduction takes. */
const char *built_in_operator_name(sb_op op);

#endif
