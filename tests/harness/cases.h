/* Random valid calls of every operation. */
#ifndef SB_HARNESS_CASES_H
#define SB_HARNESS_CASES_H

#include "support/call.h"
#include "support/random.h"

/* The choices for which a GPU compiles kernels of their own; several cases share them, to share the kernels. */
typedef struct family {
  operation operation;
  sb_op op;
  sb_dtype out_type, in_type;
  sb_dtype second_type; /* of indices, offsets or a mask, and of some of add_n's inputs */
  uint64_t maps;        /* 0 for none, or the seed of their functions and types */
} family;

/* Sums, and f32 where that is allowed. */
family usual_family(operation o);
family draw_family(dice *d, operation o);

/* A call of about `elements` elements, with its data. */
call draw_call(dice *d, const family *f, int64_t elements);

/* A dense call with no lengths and no bad index, whose inputs are mostly f32 (rows, 6). It sums, and works along axis
   1; but a gather wraps and has one batch axis, and a histogram counts along axis 0 in 5 bins from -1 to 1. */
call example_call(operation o, int64_t rows);

/* Other data and lengths in the same arrays. A call with maps keeps its offsets and indices. */
void renew_inputs(dice *d, const call *c);

#endif
