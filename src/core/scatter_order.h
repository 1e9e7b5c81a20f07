/* Brings together the updates of each row of a scatter, in their order, with a back end's own sort and runs. */
#ifndef SB_CORE_SCATTER_ORDER_H
#define SB_CORE_SCATTER_ORDER_H

#include "core/context.h"

enum { POSITIONS_SLACK = 128 }; /* entries after the last position that may be read, and hold anything */

typedef struct scatter_order {
  sb_dtype type;   /* of all the arrays: SB_I32, or SB_I64 if the rows or the indices are too many for that */
  char *keys;      /* each index's row_to_update() */
  char *positions; /* of the sorted keys in `in`; NULL where `in` is in their order, which it never is for SB_ASSIGN */
  side in;
} scatter_order;

/* Takes scratch for the keys, which the back end then writes. */
sb_status begin_order(sb_context *ctx, const scatter_task *task, sb_dtype type, scatter_order *order);

sb_status sort_updates(sb_context *ctx, const scatter_task *task, scatter_order *order);

/* After the sort: the reduction that finishes the scatter. Its last segment may be that of the dropped updates, and the
   number of segments is left in its count_limit, on the CPU too. */
sb_status segment_updates(sb_context *ctx, const scatter_task *task, const scatter_order *order, segment_task *made);

#endif
