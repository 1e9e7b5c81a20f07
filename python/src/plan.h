/* From a Plan of samebits/_kind.py to a request. */
#ifndef SB_PYTHON_PLAN_H
#define SB_PYTHON_PLAN_H

#include <Python.h>

#include "operations.h"

enum { PLAN_OPERATION, PLAN_INPUTS, PLAN_PARAMETERS, PLAN_RESULTS, PLAN_REALS, PLAN_STARTS, PLAN_LIMITED, PLAN_PARTS };

/* What a request points to. */
typedef struct plan_numbers {
  int64_t parameters[MOST_PARAMETERS];
  double *reals; /* for PyMem_Free, even after a failure */
} plan_numbers;

/* Completes a request that has its tensors, and checks it. False means that an exception is set. */
bool read_plan(PyObject *plan, request *r, plan_numbers *numbers);

#endif
