/* What must hold in the code that hiprtc makes, which no test of ours can run. */
#ifndef SB_TOOLCHAIN_AMD_CHECKS_H
#define SB_TOOLCHAIN_AMD_CHECKS_H

#include "toolchain/amd_code.h"

/* What a kernel's text means to do. */
typedef struct kernel_intent {
  int lanes;
  bool waits;    /* for totals that other blocks publish */
  bool hands_in; /* partial results, to the block or warp that arrives last */
  bool fuses;    /* f32 multiplies and adds */
} kernel_intent;

/* The first breach in words, or NULL. */
const char *find_breach(const amd_code *code, kernel_intent intent);

/* Fails the test unless find_breach names the fault in each of some faulty kernels. */
void check_that_breaches_show(const char *architecture, int lanes);

#endif
