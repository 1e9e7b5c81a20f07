/* What the conversions of sparse matrices share. They sort entries by a key that begins with the row of the result. An
   entry that is dropped gets the row after the last, so that it ends up behind all others. */
#ifndef SB_OPS_SPARSE_H
#define SB_OPS_SPARSE_H

#include "core/context.h"
#include "core/view.h"

/* A vector of i32 or i64. */
sb_status check_index_vector(const view *v);

/* The same with at least one entry. */
sb_status check_row_offsets(const view *offsets);

sb_status check_both_or_neither(const sb_tensor *values_out, const sb_tensor *values);

static inline sb_dtype key_type_for(int bits) { return bits > 32 ? SB_U64 : SB_U32; }

/* Runs a task that finds bad entries. The CPU's error goes to `found`, for the caller to return when it has finished.
 */
sb_status find_bad_entries(sb_context *ctx, const formula_task *task, sb_status *found);

/* The task that writes where each row begins among sorted `keys`, whose rows lie above `shift` bits. */
formula_task row_bounds(const view *offsets_out, const view *keys, int shift);

/* Of such a task's results, writes only the last, to `kept`. */
sb_status count_kept(sb_context *ctx, const formula_task *bounds, int64_t *kept);

#endif
