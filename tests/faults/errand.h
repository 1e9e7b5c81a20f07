/* A call to be made many times, whose results the reference works out once. */
#ifndef SB_FAULTS_ERRAND_H
#define SB_FAULTS_ERRAND_H

#include "harness/cases.h"
#include "support/check.h"
#include "support/runner.h"
#include "support/verify.h"

typedef struct errand {
  call call;                    /* its host's buffers hold the results, for verify_buffers */
  uint8_t *before[MOST_PLACES]; /* what its outputs held */
} errand;

/* Takes over a call that has no bad index, and whose outputs have buffers of their own. */
errand make_errand(call c);
void free_errand(errand *e);

/* Uploads all as it was before the call. */
void reset_errand(sb_context *ctx, errand *e);
bool is_untouched(errand *e);

#endif
