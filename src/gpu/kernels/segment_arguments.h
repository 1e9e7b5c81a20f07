/* What the planner and the kernels of segmented reduce and scan agree on; segment_walk.h explains the words. */
#ifndef SB_KERNELS_SEGMENT_ARGUMENTS_H
#define SB_KERNELS_SEGMENT_ARGUMENTS_H

#include "gpu/kernels/arguments.h"

/* Values of the setting SPREAD, other than 0. */
#define SPREAD_DENSE 1 /* columns are adjacent on both sides */
#define SPREAD_ANY 2

/* Slots that the survey tags with the launch's epoch. */
#define FOUND_BAD 0
#define FOUND_PIECES 1 /* some segment has several */
#define FINDINGS 2

typedef struct segment_arguments {
  MAP_FIELD
  const char *begins, *ends;
  i64 step, count, rows, width;
  size_limit count_limit;
  line_side in, out; /* `axis` and `inner` alone */
  divisor strips;
  u32 shares, step_log, epoch;
  i64 most_pieces; /* that all rows make; if it is above 1, there are twice as many slots of partials and arrivals */
  u64 *findings;
  u32 *arrivals;
  char *partials;
  report_arguments report;         /* its rows_limit is always set */
  const char *targets, *positions; /* as in core/segment_task.h */
  i64 target_rows;
} segment_arguments;

#endif
