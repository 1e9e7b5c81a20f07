/* Dry runs and packs. */
#ifndef SB_PYTHON_SHIPPING_H
#define SB_PYTHON_SHIPPING_H

#include "errors.h"

PyObject *swap_dry_run(PyObject *module, PyObject *arguments);
PyObject *open_xla_run(PyObject *module, PyObject *unused);
PyObject *close_xla_run(PyObject *module, PyObject *arguments);
PyObject *load_pack(PyObject *module, PyObject *arguments);
PyObject *write_pack(PyObject *module, PyObject *arguments);

#endif
