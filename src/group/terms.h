/* Terms that several operations have. Their arguments have passed the local call's checks. */
#ifndef SB_GROUP_TERMS_H
#define SB_GROUP_TERMS_H

#include "core/fold.h"
#include "group/call.h"

void add_operator_term(group_call *g, sb_op op);

/* In whatever order and with whatever signs they are given. */
sb_status add_axes_term(group_call *g, const view *in, const int *axes, int count, axis_set *along);

#endif
