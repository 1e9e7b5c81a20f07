/* What the first call of a GPU kernel costs in a new process, with the disk cache cold, then warm, and from a pack. */
#ifndef SB_BENCH_FIRST_CALL_H
#define SB_BENCH_FIRST_CALL_H

#define FIRST_CALL_OPTION "--first-call"

/* Runs this program three times with FIRST_CALL_OPTION and an empty cache. */
void measure_first_calls(void);

/* What those runs do: `which` is "cold", "warm" or "packed". Returns the exit status, 0 if the target was reached. */
int time_first_call(const char *which);

#endif
