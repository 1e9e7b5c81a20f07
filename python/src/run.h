/* One operation on Python's arrays. */
#ifndef SB_PYTHON_RUN_H
#define SB_PYTHON_RUN_H

#include <Python.h>

#include "operations.h"

/* samebits/_core.pyi says what it takes. */
PyObject *run(PyObject *module, PyObject *const *arguments, Py_ssize_t count);

/* Without the GIL. Gives None, or NULL with an exception. */
PyObject *run_on_cpu(const request *r);

#endif
