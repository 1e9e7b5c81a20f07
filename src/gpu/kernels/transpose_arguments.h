/* What the planner and the kernel of a transpose agree on. */
#ifndef SB_KERNELS_TRANSPOSE_ARGUMENTS_H
#define SB_KERNELS_TRANSPOSE_ARGUMENTS_H

#include "gpu/kernels/arguments.h"

/* One side of the matrix that is turned. It is an axis, or if PAIRED a short axis inside another. */
typedef struct matrix_side {
  i64 length;
  divisor short_length;
  i64 steps[2], outer_steps[2]; /* in the output and the input */
} matrix_side;

/* The last two axes count patches, and have no strides. */
typedef struct transpose_arguments {
  MAP_FIELD
  char *out;
  const char *in;
  matrix_side tall, broad;
  const char *list; /* if LIST_SIZE: the input's place along the tall side, for each of the output's */
  size_limit limit; /* of the list */
  walk_axis axes[WALK_AXES];
} transpose_arguments;

#endif
