/* Running an agenda on each device. */
#ifndef SB_BENCH_STANDS_H
#define SB_BENCH_STANDS_H

#include "measure.h"

/* b.count has room for one count for each of the team's threads. */
void allocate_buffers(stand *s);

sb_status fill_bytes(const stand *s, void *data, int64_t bytes, uint8_t value);

/* Fills the output and the count with junk. */
sb_status spoil_outputs(const stand *s, const workload *w);

/* Runs the case once over such junk, and waits. */
failure run_fresh(const stand *s, const workload *w);

stand open_cpu(void);
void run_on_cpu(const stand *cpu, agenda *a);

/* Says so if there is no GPU. It must come before any other use of make_input, whose changes it uploads. */
void run_on_gpu(const stand *cpu, agenda *a, bool with_first_calls);

#endif
