/* Stacks that take turns on one thread. A switch saves only the registers that a call must keep, which makes it some
   forty times quicker than swapcontext. */
#ifndef SB_EMULATOR_FIBER_H
#define SB_EMULATOR_FIBER_H

#include <stdbool.h>

typedef struct fiber {
  void *saved; /* the stack pointer, while it is not running */
  char *stack; /* NULL until first prepared, and for the thread's own */
} fiber;

/* The next switch to `f` calls `entry`, which must not return. Stacks are kept for reuse. False without memory. */
bool prepare_fiber(fiber *f, void (*entry)(void));
void switch_fiber(fiber *from, fiber *to);
bool is_on_stack(const fiber *f, const void *at);

#endif
