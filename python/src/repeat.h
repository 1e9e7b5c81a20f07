/* Repeats a call on NumPy's arrays from its remembered plan, with no Python code in between. */
#ifndef SB_PYTHON_REPEAT_H
#define SB_PYTHON_REPEAT_H

#include <Python.h>

/* samebits/_core.pyi says what it takes. */
PyObject *repeat(PyObject *module, PyObject *const *arguments, Py_ssize_t count);

#endif
