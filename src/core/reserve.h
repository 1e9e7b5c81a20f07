/* Scratch that is taken ahead, for a call that writes before its last task has begun. A call that runs out of memory
   has written nothing, so such a call takes all that its tasks may need, and they are then served from that. */
#ifndef SB_CORE_RESERVE_H
#define SB_CORE_RESERVE_H

#include "core/context.h"

typedef struct reserve {
  sb_context *ctx;
  struct reserve *outer; /* the one that was open before it */
  char *data;
  size_t bytes, used;
  int kept; /* the blocks of scratch before it */
} reserve;

/* Until it is closed, take_scratch draws on it, and goes to its usual source only for what does not fit. */
sb_status open_reserve(sb_context *ctx, size_t bytes, reserve *r);

/* Releases it, and all that was taken since. */
void close_reserve(const reserve *r);

/* For take_scratch and release_scratch. False if it does not fit in `r` or an outer one, or is not theirs. */
bool draw_on_reserve(reserve *r, size_t bytes, void **data);
bool return_to_reserve(reserve *r, const void *data);

#endif
