/* How a bad index gets from a kernel to sb_poll without a wait: through memory of the host that the GPU can write. */
#ifndef SB_GPU_MAILBOX_H
#define SB_GPU_MAILBOX_H

#include "gpu/kernel.h"

/* Gives `a` the context's box, and the call its number. A box is never reused, since unfinished work or a graph may
   write to it after sb_close. */
sb_status address_report(sb_context *ctx, explanation *explain, report_arguments *a);

/* The kernel that reports after a launch of several blocks. */
sb_status get_report_kernel(sb_context *ctx, kernel *found);

/* Around a launch whose only state is its lowest bad position. Without `explain`, that goes to a->first_bad alone.
   `second` starts as zeros, and stays so if it is not needed or the first of these is skipped. */
sb_status begin_report(sb_context *ctx, explanation *explain, bool needs_second, report_arguments *a, kernel *second);
sb_status end_report(sb_context *ctx, sb_status launched, const report_arguments *a, const kernel *second);

sb_status poll_mailbox(sb_context *ctx);

#endif
