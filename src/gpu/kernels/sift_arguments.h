/* What the planner and the kernels of select and runs agree on. */
#ifndef SB_KERNELS_SIFT_ARGUMENTS_H
#define SB_KERNELS_SIFT_ARGUMENTS_H

#include "gpu/kernels/arguments.h"

#define THREAD_FLAGS 32
#define FEW_TILES 8 /* of a select whose blocks need not talk */

typedef struct strand_argument {
  char *data;
  i64 length, step;
} strand_argument;

typedef struct sift_arguments {
  MAP_FIELD
  strand_argument source; /* what the flags are made from */
  size_limit source_limit;
  i64 *count;
  u32 *tickets, epoch;
  u64 *slots;
} sift_arguments;

#ifdef RANK
#define SELECT_AXES RANK
#else
#define SELECT_AXES 64
#endif

typedef struct select_arguments {
  sift_arguments sift;
  strand_argument out;
  const char *in;
  i64 in_step, coordinate_step;
  divisor words;       /* in a row */
  const i64 *selected; /* for a partition: the count, from an earlier launch */
  divisor shape[SELECT_AXES];
} select_arguments;

typedef struct runs_arguments {
  sift_arguments sift;
  strand_argument values, offsets, lengths;
} runs_arguments;

#endif
