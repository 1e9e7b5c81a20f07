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

/* Runs a task that finds bad positions, and keeps the lowest in scratch. `first_bad` gets NULL if the task is empty. */
sb_status find_first_bad(sb_context *ctx, formula_task *task, const int64_t **first_bad);

/* Follows the last step that may fail for lack of memory, so that a call has one error. The CPU's goes to `found`, for
   the caller to return when it has finished. */
sb_status report_first_bad(sb_context *ctx, const int64_t *first_bad, explanation *explain, int64_t bound,
                           sb_status *found);

/* The task that writes where each row begins among sorted `keys`, whose rows lie above `shift` bits. */
formula_task row_bounds(const view *offsets_out, const view *keys, int shift);

/* Of such a task's results, writes only the last, to `kept`. */
sb_status count_kept(sb_context *ctx, const formula_task *bounds, int64_t *kept);

#endif
