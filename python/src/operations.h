/* The operations as data, so that one entry serves Python's calls and XLA's. Needs no Python. */
#ifndef SB_PYTHON_OPERATIONS_H
#define SB_PYTHON_OPERATIONS_H

#include <samebits.h>
#include <stdbool.h>

/* samebits/_operations.py has the same numbers. Each has one output unless it says otherwise, and one that counts may
   have the count as one more. */
typedef enum operation {
  SCAN,               /* x; axis, op, flags */
  REDUCE,             /* x; op, axes... */
  ARGMIN,             /* x; axes... */
  ARGMAX,             /* the same */
  ADD_N,              /* any inputs; no parameters */
  FILL,               /* no inputs; the value's low and high 8 bytes */
  COPY,               /* x; no parameters */
  FLATTEN,            /* x; no parameters: copies into a dense vector */
  GATHER,             /* params, indices; axis, batch_dims, mode */
  TAKE_ALONG_AXIS,    /* x, indices; axis */
  SEGMENT_REDUCE,     /* x, offsets; op */
  SEGMENT_ARGMIN,     /* x, offsets; no parameters */
  SEGMENT_ARGMAX,     /* the same */
  SEGMENT_SCAN,       /* x, offsets; op, flags */
  SELECT,             /* x, mask; no parameters. Counts. */
  PARTITION,          /* the same */
  NONZERO,            /* x; no parameters. Counts. */
  RUNS,               /* x; whether lengths follow values and offsets, whether the last offset pads the rest. Counts. */
  HISTOGRAM,          /* x; flags, axes...; the reals are the range */
  HISTOGRAM_EDGES,    /* the same, but the reals are the edges */
  BINCOUNT,           /* x; no parameters. Counts. */
  SEARCHSORTED,       /* sorted, queries; side */
  SORT,               /* x; axis, flags */
  ARGSORT,            /* the same */
  SORT_PAIRS,         /* keys, values; axis, flags. Two outputs. */
  TOP_K,              /* x; axis, flags. Values and positions. */
  SEGMENT_SORT,       /* x, offsets; flags */
  SEGMENT_ARGSORT,    /* x, offsets; flags, whether what lies in no segment gets its own position */
  SEGMENT_SORT_PAIRS, /* keys, offsets, values; flags. Two outputs. */
  UNIQUE,             /* x; flags, whether each of first, inverse and counts follows the values. Counts. */
  SCATTER,            /* indices, updates; op, mode, flags */
  BINCOUNT_WEIGHTED,  /* x, weights; no parameters. Counts. */
  COO_TO_CSR,         /* rows, columns; whether values follow those and the outputs, how many columns. Counts. */
  CSR_TO_COO,         /* offsets, columns; no parameters */
  CSR_TRANSPOSE,      /* offsets, columns; whether values follow those and the outputs */
  FRONT,              /* a vector; no parameters: copies as much as the output holds */
  OPERATIONS,
} operation;

enum { MOST_AXES = 64, MOST_PARAMETERS = MOST_AXES + 1, MOST_OUTPUTS = 5 };

/* What an output holds before an operation that may not write all of it. FROM_INPUT + i is a copy of input i. */
enum { UNSET, KEPT, ZEROS, FROM_INPUT };

/* The operation's own inputs come first, then any that outputs start from, and last the length, if `limited` is not 0.
   A length or a count is an i64 of rank 0 or, for a framework that has no i64, its two halves as i32. */
typedef struct request {
  int operation;
  sb_tensor *outputs, *inputs;
  int64_t output_count, input_count;
  const int64_t *parameters;
  int64_t parameter_count;
  const double *reals;
  int64_t real_count;
  int64_t limited; /* bit i: input i has the length */
  int64_t starts[MOST_OUTPUTS];
  sb_status (*instead)(sb_context *ctx, const struct request *r); /* NULL, or what replaces the operation's own call */
  void *state;                                                    /* for that */
} request;

/* The parameters as ints, of which the first four are always set, and their count. */
static inline int narrow_parameters(const request *r, int p[MOST_PARAMETERS]) {
  p[0] = p[1] = p[2] = p[3] = 0;
  for (int i = 0; i < r->parameter_count; i++) p[i] = (int)r->parameters[i];
  return (int)r->parameter_count;
}

/* For a request that is well formed (forms.h). `on_cpu` says that its tensors can be read here. */
sb_status perform(sb_context *ctx, const request *r, bool on_cpu);

/* The same as a dry run, which adds to the thread's peak (contexts.h). */
sb_status perform_dry(sb_context *ctx, const request *r, bool on_cpu);

#endif
