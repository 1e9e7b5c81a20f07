/* Users' maps and operators. */
#ifndef SB_PYTHON_DEFINE_H
#define SB_PYTHON_DEFINE_H

#include <Python.h>

PyObject *define(PyObject *module, PyObject *arguments);

#endif
