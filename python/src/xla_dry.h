/* Dry runs that go by number, for calls that XLA makes on threads of its own. Needs no Python. */
#ifndef SB_PYTHON_XLA_DRY_H
#define SB_PYTHON_XLA_DRY_H

#include "operations.h"

/* A number that no run has had, or 0 for want of memory. */
int64_t open_dry_run(void);

/* Returns the most scratch that any of the run's calls has reported. */
int64_t close_dry_run(int64_t number);

/* Like perform, but dry if the run with this number is open. */
sb_status perform_in(int64_t number, sb_context *ctx, const request *r, bool on_cpu);

#endif
