/* The sort of a batch that is one row, in pieces; see pieces.h. */
#ifndef SB_OPS_SORT_HALVES_H
#define SB_OPS_SORT_HALVES_H

#include "ops/pieces.h"

enum { KEYS, SORTED, MOVED, VALUES }; /* among the views of a sort's batch */

static inline int64_t size_of(const view *v) { return v ? dtype_size(v->type) : 0; }

/* `whole` is the `need` and `run` of a batch that is taken whole, and their argument is a sort_task. */
int64_t need_in_halves(const batch *row, int64_t copy, const batched_work *whole);
sb_status sort_in_halves(sb_context *ctx, const batch *row, const batched_work *whole);

#endif
