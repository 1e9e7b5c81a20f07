/* Random inputs in the host's memory, and a check of results against the definition. */
#ifndef SB_BENCH_DATA_H
#define SB_BENCH_DATA_H

#include "cases.h"

/* Makes b->in hold the case's input, and says whether it had to change. Floats are uniform in [-1, 1). */
bool make_input(const bench_case *c, const buffers *b);
void make_indices(const bench_case *c, const buffers *b);

/* Recomputes some outputs, spread from the first to the last, in the plainest way, and compares their bits. */
bool samples_agree(const bench_case *c, const buffers *b);

#endif
