/* The operations as data, so that one entry serves Python's calls and XLA's. Needs no Python. */
#ifndef SB_PYTHON_OPERATIONS_H
#define SB_PYTHON_OPERATIONS_H

#include <samebits.h>

/* samebits/_operations.py has the same numbers. */
typedef enum operation {
  SCAN,            /* x; axis, op, flags */
  REDUCE,          /* x; op, axes... */
  ARGMIN,          /* x; axes... */
  ARGMAX,          /* the same */
  ADD_N,           /* any inputs; no parameters */
  FILL,            /* no inputs; the value's low and high 8 bytes */
  COPY,            /* x; no parameters */
  FLATTEN,         /* x; no parameters: copies into a dense vector */
  GATHER,          /* params, indices; axis, batch_dims, mode */
  TAKE_ALONG_AXIS, /* x, indices; axis */
  OPERATIONS,
} operation;

enum { MOST_AXES = 64, MOST_PARAMETERS = MOST_AXES + 1 };

typedef struct request {
  int operation;
  const sb_tensor *out, *inputs;
  int64_t input_count;
  const int64_t *parameters;
  int64_t parameter_count;
} request;

/* Whether the operation exists and has its number of inputs and parameters. */
int is_well_formed(const request *r);

/* For a request that is well formed. */
sb_status perform(sb_context *ctx, const request *r);

#endif
