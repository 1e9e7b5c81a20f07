#include "shipping.h"

#include "contexts.h"
#include "xla_dry.h"

PyObject *swap_dry_run(PyObject *module, PyObject *arguments) {
  (void)module;
  long long peak = 0;
  return PyArg_ParseTuple(arguments, "L", &peak) ? PyLong_FromLongLong(swap_dry_peak(peak)) : NULL;
}

PyObject *open_xla_run(PyObject *module, PyObject *unused) {
  (void)module, (void)unused;
  int64_t number = open_dry_run();
  return number ? PyLong_FromLongLong(number) : PyErr_NoMemory();
}

PyObject *close_xla_run(PyObject *module, PyObject *arguments) {
  (void)module;
  long long number = 0;
  return PyArg_ParseTuple(arguments, "L", &number) ? PyLong_FromLongLong(close_dry_run(number)) : NULL;
}

PyObject *load_pack(PyObject *module, PyObject *arguments) {
  (void)module;
  const char *path = NULL;
  if (!PyArg_ParseTuple(arguments, "y", &path)) return NULL;
  PyThreadState *thread = PyEval_SaveThread();
  sb_status status = sb_load_pack(path);
  PyEval_RestoreThread(thread);
  return none_or_raise(status);
}

PyObject *write_pack(PyObject *module, PyObject *arguments) {
  (void)module;
  const char *path = NULL, *gpus = NULL, *summary = NULL;
  PyObject *listed = NULL, *result = NULL;
  if (!PyArg_ParseTuple(arguments, "yO!z", &path, &PyTuple_Type, &listed, &gpus)) return NULL;
  int count = (int)PyTuple_Size(listed), taken = 0;
  const char **records = PyMem_New(const char *, (size_t)count + 1);
  if (!records) return PyErr_NoMemory();
  while (taken < count && PyArg_Parse(PyTuple_GetItem(listed, taken), "y", &records[taken])) taken++;
  if (taken == count) {
    PyThreadState *thread = PyEval_SaveThread();
    sb_status status = sb_write_pack(path, records, count, gpus, &summary);
    PyEval_RestoreThread(thread);
    result = status == SB_OK ? PyUnicode_FromFormat("%s", summary) : none_or_raise(status);
  }
  PyMem_Free((void *)records);
  return result;
}
