/* The option --tune. */
#ifndef SB_BENCH_TUNE_H
#define SB_BENCH_TUNE_H

#include "samebits.h"

/* Gives a GPU's context its own tuning with `changes`: NULL, or "NAME=VALUE,...". Ends the program on a bad one. */
void tune(sb_context *ctx, const char *changes);

#endif
