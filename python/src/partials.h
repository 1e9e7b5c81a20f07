/* Partial results, which Python holds as bytes. */
#ifndef SB_PYTHON_PARTIALS_H
#define SB_PYTHON_PARTIALS_H

#include <Python.h>
#include <samebits/partial.h>

#include "operations.h"

typedef struct partial_call {
  sb_partial given, made;
  long long position;
  int reverse;
  PyObject *results; /* a list for what is made, or None */
} partial_call;

/* Redirects the request as the PartialLink of samebits/_partial.py says. False means that an exception is set. */
bool begin_partial_call(PyObject *link, request *r, partial_call *call);

/* Takes what running the request gave, and returns that or NULL. */
PyObject *end_partial_call(partial_call *call, PyObject *outcome);

/* samebits/_core.pyi says what these take. */
PyObject *merge_partials(PyObject *module, PyObject *arguments);
PyObject *inspect_partial(PyObject *module, PyObject *arguments);

#endif
