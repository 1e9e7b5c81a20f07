/* The memory through which a launch's blocks talk to each other.

   Clearing it would cost a small call as much as the call itself. So each stream has some that stays valid: kernels
   leave its counters at zero, and tag its slots with an epoch that is new for each launch. A graph can be replayed on
   any stream, so under capture, and where that memory is too small, a launch gets cleared scratch instead. */
#ifndef SB_GPU_STATE_H
#define SB_GPU_STATE_H

#include "gpu/queue.h"

typedef struct state_sizes {
  size_t counters, slots, plain; /* bytes */
} state_sizes;

typedef struct launch_state {
  void *counters; /* zeros, to be left as zeros by the last launch that uses them */
  u64 *slots;     /* no word has `epoch` in its high half */
  char *plain;    /* any content */
  uint32_t epoch;
} launch_state;

sb_status take_state(sb_context *ctx, state_sizes sizes, launch_state *state);

/* Must follow the last launch that uses the state, with none of the caller's code in between: a lock may be held.
   Returns `launched`, the status of those launches. */
sb_status release_state(sb_context *ctx, sb_status launched);

#endif
