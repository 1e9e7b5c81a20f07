/* What the planner and the kernel of scan_slabs.c agree on. */
#ifndef SB_KERNELS_SLAB_ARGUMENTS_H
#define SB_KERNELS_SLAB_ARGUMENTS_H

#include "gpu/kernels/arguments.h"

typedef struct slab_arguments {
  char *out; /* the lowest addresses */
  const char *in;
  i64 slabs;
  divisor width;
  u32 slabs_each; /* of a block */
  u32 slab_bytes, first_row;
  i32 step, length;
} slab_arguments;

#endif
