/* Operations across ranks, over the methods of a Ranks of samebits/_ranks.py. */
#ifndef SB_PYTHON_GROUP_H
#define SB_PYTHON_GROUP_H

#include <Python.h>
#include <samebits/group.h>

#include "operations.h"

typedef struct ranks_call {
  sb_group group;
  PyObject *ranks;
  int device;
  sb_status status;     /* the library's */
  PyObject *failure[3]; /* a method's exception */
} ranks_call;

/* Redirects the request to the group. False means that an exception is set. */
bool begin_ranks_call(PyObject *ranks, int device, request *r, ranks_call *call);

/* Takes what running the request gave, and returns that or NULL. */
PyObject *end_ranks_call(ranks_call *call, PyObject *outcome);

/* samebits/_core.pyi says what it takes. */
PyObject *refuse_in_group(PyObject *module, PyObject *arguments);

#endif
