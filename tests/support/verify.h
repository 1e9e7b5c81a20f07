/* Holds the library to the reference. These print the call and what is wrong with it, and then return false. */
#ifndef SB_TESTS_VERIFY_H
#define SB_TESTS_VERIFY_H

#include "support/call.h"

/* Uploads, issues, and does as verify_outcome. */
bool verify_call(sb_context *ctx, const call *c);

/* For a call that returned `issued`: waits, runs the reference on the host's buffers, and compares the status and
   every byte of every buffer. So guard bytes, gaps and inputs must be as they were. */
bool verify_outcome(sb_context *ctx, const call *c, sb_status issued);

/* Whether the device's buffers equal the host's. */
bool verify_buffers(const call *c);

#endif
