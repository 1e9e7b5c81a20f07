/* What each operation must give, one element at a time. tests/digests/ shows that this agrees with reference.py. */
#ifndef SB_REFERENCE_OPERATIONS_H
#define SB_REFERENCE_OPERATIONS_H

#include "support/call.h"

/* Carries out a valid call on the host's buffers. Returns the first position of a bad index, or -1. */
int64_t run_reference(const call *c);

#endif
