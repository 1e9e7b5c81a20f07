/* From the steps of samebits/_steps.py to tensors with maps. Needs no Python. */
#ifndef SB_PYTHON_MAPS_H
#define SB_PYTHON_MAPS_H

#include "operations.h"

/* A step's words, which that file explains. Its numbers follow. */
enum { STEP_FUNCTION, STEP_TYPE, STEP_ARGUMENTS, STEP_NUMBERS, STEP_WORDS };

/* What a step may be besides an sb_function. A user's function that still lacks its value is FIRST_DEFINED or less. */
enum { STEP_READ = 0, STEP_NUMBER = -1, STEP_SHAPE = -2, STEP_INPUT = -3, STEP_SKIP = -4, FIRST_DEFINED = -16 };

/* Replaces the request's inputs by the values that the steps leave, followed by the inputs that they did not read.
   An output of structs replaces its carrier. All point into the steps, the old inputs and `*memory`, which is for
   free(), even after a failure. Gives SB_ERROR_ARGUMENT for malformed steps or SB_ERROR_MEMORY, with no message. */
sb_status apply_steps(request *r, const int64_t *steps, int64_t word_count, void **memory);

#endif
