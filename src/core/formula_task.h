#ifndef SB_CORE_FORMULA_TASK_H
#define SB_CORE_FORMULA_TASK_H

#include "core/task.h"

typedef struct formula_task {
  int64_t count;
} formula_task;

#endif
