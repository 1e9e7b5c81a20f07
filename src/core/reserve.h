/* Scratch that is taken ahead, for a call that writes before its last task has begun. A call that runs out of memory
   has written nothing, so such a call takes all that its tasks may need, and they are then served from that. */
#ifndef SB_CORE_RESERVE_H
#define SB_CORE_RESERVE_H

#include "core/context.h"

typedef struct reserve {
  sb_context *ctx;
  sb_allocator callers; /* all NULL unless there is one */
  char *data;
  size_t bytes, used;
  int kept; /* the blocks of scratch before it */
} reserve;

/* Until it is closed, take_scratch draws on it, and goes to its usual source only for what does not fit. */
sb_status open_reserve(sb_context *ctx, size_t bytes, reserve *r);

/* Releases it, and all that was taken since. */
void close_reserve(const reserve *r);

/* Whether scratch comes from the caller's allocator, through a reserve or not. */
bool has_callers_scratch(const sb_context *ctx);

#endif
