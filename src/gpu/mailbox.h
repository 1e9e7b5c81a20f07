/* How a bad index gets from a kernel to sb_poll without a wait: through memory of the host that the GPU can write. */
#ifndef SB_GPU_MAILBOX_H
#define SB_GPU_MAILBOX_H

#include "gpu/queue.h"

/* The context's box. It is never reused, since unfinished work or a graph may write to it after sb_close. */
sb_status get_mailbox(sb_context *ctx, mailbox **box);

sb_status poll_mailbox(sb_context *ctx);

#endif
