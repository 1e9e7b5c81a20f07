/* Takes the checked tensors of a sort, in any layout and with values of any size, to the back end's dense rows. */
#ifndef SB_OPS_SORT_ROWS_H
#define SB_OPS_SORT_ROWS_H

#include "core/context.h"
#include "core/view.h"

/* `task` has the type, the order and the segments. The views are the keys, which are not empty and have a settled
   length, and then three that may be NULL: the sorted keys, the moved values or positions, and the values. */
sb_status sort_views(sb_context *ctx, const sort_task *task, const view *const views[4], int axis);

#endif
