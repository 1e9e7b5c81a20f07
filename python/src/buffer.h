/* Results for frameworks that cannot lend us memory to write: arrays of our own, handed over by DLPack. */
#ifndef SB_PYTHON_BUFFER_H
#define SB_PYTHON_BUFFER_H

#include <Python.h>

/* samebits/_core.pyi says what these take. */
PyObject *allocate_buffer(PyObject *module, PyObject *arguments);
PyObject *export_buffer(PyObject *module, PyObject *arguments);
PyObject *view_bytes(PyObject *module, PyObject *arguments);

#endif
