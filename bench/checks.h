/* What the families' checks of results share. */
#ifndef SB_BENCH_CHECKS_H
#define SB_BENCH_CHECKS_H

#include "data.h"

/* The sum of `count` > 0 elements in the contract's order, in their type. */
element tree_sum(sb_dtype type, const char *data, int64_t first, int64_t step, int64_t count);

/* Whether `holds` is true of some positions, spread from the first to the last of `count`. */
typedef bool sample_check(const workload *w, const buffers *host, int64_t i);
bool samples_hold(const workload *w, const buffers *host, int64_t count, sample_check *holds);

/* Adds up `part` over [0, count) on all threads. */
typedef int64_t partial_count(const workload *w, const buffers *host, int64_t begin, int64_t end);
int64_t total_of(const workload *w, const buffers *host, int64_t count, partial_count *part);

#endif
