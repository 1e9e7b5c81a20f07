/* One operation on Python's arrays. */
#ifndef SB_PYTHON_RUN_H
#define SB_PYTHON_RUN_H

#include <Python.h>

/* samebits/_core.pyi says what it takes. */
PyObject *run(PyObject *module, PyObject *const *arguments, Py_ssize_t count);

#endif
