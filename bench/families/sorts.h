#ifndef SB_BENCH_SORTS_H
#define SB_BENCH_SORTS_H

#include "../cases.h"

enum { KEYS, PAIRS, POSITIONS, IN_CAPACITY };

/* They follow the keys. */
static inline char *values_out(const workload *w, const buffers *b) { return b->out + w->c->length * 4; }

#endif
