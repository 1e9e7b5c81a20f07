/* The README's chart: some of the GPU's rows, beside CUB and the floor. */
#ifndef SB_BENCH_CHART_H
#define SB_BENCH_CHART_H

#include "agenda.h"

/* Writes speed.svg beside this program, if all of its rows were timed. `floor` is in bytes a second. */
void draw_chart(const agenda *a, double floor, const char *device);

#endif
