#ifndef SB_TESTS_DEVICE_ROUTINES_H
#define SB_TESTS_DEVICE_ROUTINES_H

#include "gpu/queue.h"

/* Compares all that kernel.cu can do with the reference, in the cases that it has by its EVERY. Frees `binary`. */
void check_routines(sb_context *ctx, blob binary, int every);

#endif
