#ifndef SB_BENCH_RUNS_H
#define SB_BENCH_RUNS_H

#include "../cases.h"

enum { ENCODE, REDUCE_BY_KEY };

/* The lengths or the sums. They follow the keys, and both have room for the most runs that there could be. */
static inline char *second_output(const workload *w, const buffers *b) { return b->out + w->c->length * 4; }

#endif
