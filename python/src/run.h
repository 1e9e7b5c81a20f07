/* One operation on Python's arrays. */
#ifndef SB_PYTHON_RUN_H
#define SB_PYTHON_RUN_H

#include <Python.h>
#include <stdbool.h>

#include "operations.h"

/* samebits/_core.pyi says what it takes. */
PyObject *run(PyObject *module, PyObject *const *arguments, Py_ssize_t count);

/* Completes a request that has its count of inputs. `parameters` has room for MOST_PARAMETERS. False means that an
   exception is set. */
bool read_operation(PyObject *number, PyObject *tuple, request *r, int64_t *parameters);

/* Without the GIL. Gives None, or NULL with an exception. */
PyObject *run_on_cpu(const request *r);

#endif
