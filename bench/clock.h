/* What the benchmark's programs share: the time, a median, and ending on a failure. */
#ifndef SB_BENCH_CLOCK_H
#define SB_BENCH_CLOCK_H

#include "samebits.h"

double now(void);

/* Sorts them. */
double median_of(double *values, int count);

/* These two end the program on a failure. */
void must(sb_status status);
void *must_allocate(size_t bytes);

#endif
