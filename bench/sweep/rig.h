/* A device with the sweep's buffers, on which cases are timed. */
#ifndef SB_BENCH_SWEEP_RIG_H
#define SB_BENCH_SWEEP_RIG_H

#include "operations.h"

typedef struct rig {
  const char *name;    /* for sb_open */
  const char *changes; /* to a GPU's tuning */
  sb_context *ctx;
  pools pools;  /* `in` has evenly random values */
  char *skewed; /* the input of the other cases */
  double floor; /* bytes a second, read and written */
} rig;

typedef struct outcome {
  double share; /* of floor speed */
  double gaps;  /* how many times its own bytes a view makes the memory move */
  double seconds, scratch_bytes;
  uint32_t digest; /* of the output */
} outcome;

/* For inputs of up to so many elements and bytes, gaps included. Says why if it cannot. */
bool open_rig(rig *r, const char *name, const char *changes, int64_t elements, int64_t bytes);
void close_rig(rig *r);

/* Gives `bytes` of such values to each rig. */
void send_values(rig *rigs, int count, sb_dtype type, distribution values, int64_t bytes);

void measure_floor(rig *r);

/* Compiles on all cores at once. */
void compile_cases(const rig *r, const sweep_case *cases, int64_t count);

/* The median of `batches`, which is odd and at most 5. */
sb_status time_case(const rig *r, const sweep_case *c, int batches, bool digests, outcome *result);

#endif
