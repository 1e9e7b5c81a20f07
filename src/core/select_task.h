/* The tasks whose results have unknown lengths. The rules at the top of task.h hold, but inputs may be empty. */
#ifndef SB_CORE_SELECT_TASK_H
#define SB_CORE_SELECT_TASK_H

#include "core/task.h"

/* `length` things, `step` bytes apart. With a length of 0, `data` may be NULL. */
typedef struct strand {
  char *data;
  sb_dtype type;
  int64_t length, step;
} strand;

/* Element c of the entry for flag a * shape[1] + b is at the offset of (a, b, c). */
typedef struct entry_grid {
  int64_t shape[3], strides[3];
} entry_grid;

/* Finds the flags that are not zero, and writes one entry of `out` for each, as far as out.length reaches. */
typedef struct select_task {
  strand flags; /* of any number's type */
  size_limit flags_limit;
  bool partition; /* entries for the other flags follow; then `rank` is at most 1 */
  strand out;
  int64_t *count; /* NULL, or on the device */

  /* If `width` is not 0, the entry for flag p is that many adjacent bytes, at most WIDEST_SELECTED, from
     in + p * in_step. Addresses and steps may then have any alignment. */
  const char *in;
  int64_t in_step, width;
  const entry_grid *grid; /* NULL, or on the CPU replaces `in_step`: then the entries have any width, and out.type */

  /* Otherwise it is p's `rank` row-major coordinates in `shape`: integers of out.type, `coordinate_step` bytes apart.
     shape[0] is never read, and with a rank of 0 the flags are only counted. */
  int rank;
  const int64_t *shape;
  int64_t coordinate_step;
} select_task;

enum { WIDEST_SELECTED = 80 }; /* wider rows are gathered, since their positions take at most a tenth as much room */

/* An output that the caller did not give has length 0. */
typedef struct runs_task {
  strand in; /* of any number's type */
  size_limit in_limit;
  strand values, offsets, lengths; /* the last two are i32 or i64, and wide enough */
  int64_t *count;                  /* NULL, or on the device */
} runs_task;

#endif
