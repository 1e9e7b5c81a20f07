/* What the planner and the kernels of scatter agree on. */
#ifndef SB_KERNELS_SCATTER_ARGUMENTS_H
#define SB_KERNELS_SCATTER_ARGUMENTS_H

#include "gpu/kernels/arguments.h"

typedef struct scatter_findings {
  report_arguments report;
  u64 *most_bins; /* NULL, or starts at 0 and gets the largest bins_needed(), */
  i64 *count;     /* which ends here */
} scatter_findings;

typedef struct scatter_keys_arguments {
  const char *indices;
  char *keys;
  i64 count, step, rows;
  size_limit count_limit;
  scatter_findings findings;
} scatter_keys_arguments;

/* Axis 0 runs through the indices, and has no strides of its own. */
enum { SCATTER_OUT, SCATTER_IN, SCATTER_OPERANDS };
typedef struct scatter_rows_arguments {
  char *out;
  const char *in, *indices, *positions;
  i64 items, count, rows, out_step, in_step, index_step;
  size_limit items_limit, count_limit;
  report_arguments report;
  walk_axis axes[WALK_AXES];
} scatter_rows_arguments;

#endif
