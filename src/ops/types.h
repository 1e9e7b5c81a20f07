/* Which element types an operation takes. */
#ifndef SB_OPS_TYPES_H
#define SB_OPS_TYPES_H

#include "core/view.h"

/* What sb_copy converts. */
sb_status check_conversion(const view *out, const view *in);

/* Elements of `in` combined by a caller's `op` into `out`. */
sb_status check_combination(const view *out, const view *in, sb_op op);

/* Elements that can be compared; `purpose` is "min", "argmax" and so on. */
sb_status check_ordered(const view *v, const char *purpose);

/* Indices or positions. */
sb_status check_index_type(const view *v);

#endif
