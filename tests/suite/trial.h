/* Bad arguments get the right status and a message that names the cause. Nothing is written, and the context goes on.
 */
#ifndef SB_SUITE_TRIAL_H
#define SB_SUITE_TRIAL_H

#include "suite/groups.h"

/* A valid call, and copies of it and of its tensors that a test spoils. */
typedef struct trial {
  sb_context *ctx;
  call valid, call;
  sb_tensor tensors[MOST_PLACES];
} trial;

/* Of example_call() with 4 rows. */
trial begin_trial(const target *where, operation o);
void end_trial(trial *t);

/* `t` is the trial. After the change `spoil`, its call is refused. */
#define REFUSED(spoil, status, words) \
  check_refusal(__FILE__, __LINE__, &t, ((spoil), issue_with(t.ctx, &t.call, t.tensors)), SB_ERROR_##status, words)
#define CALL_REFUSED(call, words) check_refusal(__FILE__, __LINE__, &t, call, SB_ERROR_ARGUMENT, words)
#define PAST_I32 (((int64_t)1 << 31) + 1)
#define NUMBERS(...) ((const int64_t[]){__VA_ARGS__})

void check_refusal(const char *file, int line, trial *t, sb_status got, sb_status expected, const char *words);

/* With strides of 0, so that a wider type or a longer axis does not reach out of its buffer and into another. */
void retype(sb_tensor *in, sb_dtype type);
void broadcast(sb_tensor *in, int rank, const int64_t *shape);

#endif
