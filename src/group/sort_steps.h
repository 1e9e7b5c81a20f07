/* What sort and top-k across ranks share: columns in scratch, and local steps that cannot run out of memory. */
#ifndef SB_GROUP_SORT_STEPS_H
#define SB_GROUP_SORT_STEPS_H

#include "core/reserve.h"
#include "group/call.h"

/* The lines along axis 0. Only if the whole is not empty has some rank checked that they can be counted. */
int64_t count_columns(const view *slice);

/* A tensor whose columns are dense and follow each other. It points into itself. */
typedef struct column_tensor {
  sb_tensor tensor;
  int64_t shape[MAX_RANK], strides[MAX_RANK];
} column_tensor;

/* With the trailing shape of `like`, and columns of `length`. */
void lay_out_columns(column_tensor *t, void *data, sb_dtype type, const view *like, int64_t length);

/* A step that writes the caller's tensors is rehearsed first. That compiles its kernels, and adds its scratch to a
   reserve, which is then held before a round. So when one rank begins to write, no other can still refuse the call. */
#define REHEARSE(g, r, call) widen_reserve(g, r, DRY(g, call))
#define DRAWING_ON(g, r, call) ((g)->ctx->reserve = (r), leave_reserve(g, call))

sb_status widen_reserve(group_call *g, reserve *r, sb_status rehearsed);
sb_status hold_reserve(group_call *g, reserve *r);
static inline sb_status leave_reserve(group_call *g, sb_status status) {
  g->ctx->reserve = NULL;
  return status;
}

/* For a check of the whole, which fails alike on every rank. */
static inline sb_status check_together(group_call *g, sb_status status) {
  note_failure(g, status, NO_CULPRIT);
  return status;
}

#endif
