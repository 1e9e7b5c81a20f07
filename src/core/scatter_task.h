#ifndef SB_CORE_SCATTER_TASK_H
#define SB_CORE_SCATTER_TASK_H

#include "core/task.h"

typedef struct scatter_task {
  int64_t count;
} scatter_task;

#endif
