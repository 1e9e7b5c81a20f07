/* From a Plan of samebits/_kind.py to a request. */
#ifndef SB_PYTHON_PLAN_H
#define SB_PYTHON_PLAN_H

#include <Python.h>

#include "operations.h"

enum {
  PLAN_OPERATION,
  PLAN_INPUTS,
  PLAN_PARAMETERS,
  PLAN_RESULTS,
  PLAN_REALS,
  PLAN_STARTS,
  PLAN_LIMITED,
  PLAN_STEPS,
  PLAN_LINK,
  PLAN_PARTS,
};

/* What a request points to. */
typedef struct plan_numbers {
  int64_t parameters[MOST_PARAMETERS];
  double *reals;
  int64_t *steps;
  void *maps;
} plan_numbers;

/* Completes a request that has its tensors, and checks it. False means that an exception is set. */
bool read_plan(PyObject *plan, bool on_cpu, request *r, plan_numbers *numbers);

/* After every read_plan, even one that failed. */
void release_plan(plan_numbers *numbers);

#endif
