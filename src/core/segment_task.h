/* The task of the segmented operations. The rules at the top of task.h hold, but see the sizes below. */
#ifndef SB_CORE_SEGMENT_TASK_H
#define SB_CORE_SEGMENT_TASK_H

#include "core/task.h"

/* Segment s is rows [begins[s], ends[s]), both read at s * step. Their values are not checked yet: before it writes
   anything, the back end makes sure that begins[0], ends[0], begins[1], ... never fall and lie in [0, rows]. If not, it
   reports the lowest bad position to fail_bad_offset(): s or s + 1, or 2s or 2s + 1 if `paired`. */
typedef struct segments {
  const char *begins, *ends;
  int64_t step;
  sb_dtype type; /* SB_I32 or SB_I64 */
  bool paired;   /* false if ends[s] is begins[s + 1] */
  int64_t count; /* at least 1 */
  size_limit count_limit;
} segments;

/* Both sides are matrices of `width` columns with strides `axis` and `inner`, of any size and sign; `outer` is 0. A
   reduction's `out` has a row for each segment, and OP_ARGMIN and OP_ARGMAX give a row of `in`, or -1. A scan's `out`
   may be `in`. If `rows` is 0, in.data may be NULL. If `width` is 0 both may, and the offsets are only checked. */
typedef struct segment_task {
  segments segments;
  int64_t rows, width;
  size_limit rows_limit;
  side out, in;
  int op;
  bool exclusive, reverse; /* for a scan */

  /* NULL, or the scatter that this reduction finishes. Then the offsets are good, no segment is empty, and the total of
     segment s joins row targets[s] of `out`, unless that is scatter->rows. If there are `positions`, row r of the
     segments is row positions[r] of `in`. Both are dense arrays of the offsets' type; see scatter_order.h. */
  const struct scatter_task *scatter;
  const char *targets, *positions;
} segment_task;

#endif
