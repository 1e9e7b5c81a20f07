/* The benchmark's own threads, one a core, for its data, its checks and the CPU's floor. */
#ifndef SB_BENCH_TEAM_H
#define SB_BENCH_TEAM_H

#include <stdint.h>

void start_team(void);
int team_size(void);

/* Gives each thread an equal part of [0, count), and returns when all are done. */
void share_out(int64_t count, void (*work)(void *shared, int64_t begin, int64_t end), void *shared);

void threaded_memcpy(void *to, const void *from, int64_t bytes);

#endif
