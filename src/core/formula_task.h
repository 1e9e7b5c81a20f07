/* The task that evaluates a formula at each index below `count`. The rules at the top of task.h hold, but the CPU's
   tasks have limits too, since these are mostly the counts of earlier steps. ops/ has checked that a GPU can reach
   all of its memory. */
#ifndef SB_CORE_FORMULA_TASK_H
#define SB_CORE_FORMULA_TASK_H

#include "core/task.h"
#include "element/formula.h"

typedef struct formula_task {
  int kind;
  int64_t count;
  size_limit limit;
  formula formula; /* its team_log is the back end's to set */

  /* For the kinds that find bad indices. When all are done, the lowest goes to one of these two. */
  int64_t *first_bad;   /* on the device; gets -1 for none */
  explanation *explain; /* with `bound` */
  int64_t bound;
} formula_task;

#endif
