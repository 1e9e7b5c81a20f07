/* From the library's statuses to Python's exceptions. */
#ifndef SB_PYTHON_ERRORS_H
#define SB_PYTHON_ERRORS_H

#include <Python.h>
#include <samebits.h>

/* Raises the exception for a failure with this message, and returns NULL. */
static inline PyObject *raise_failure(sb_status status, const char *message) {
  PyObject *kind = status == SB_ERROR_ARGUMENT ? PyExc_ValueError
                   : status == SB_ERROR_TYPE   ? PyExc_TypeError
                   : status == SB_ERROR_INDEX  ? PyExc_IndexError
                   : status == SB_ERROR_MEMORY ? PyExc_MemoryError
                                               : PyExc_RuntimeError;
  return PyErr_Format(kind, "%s", message);
}

/* The status for which raise_failure raises the most similar exception. */
static inline sb_status status_of_exception(PyObject *error) {
  return PyErr_GivenExceptionMatches(error, PyExc_ValueError)    ? SB_ERROR_ARGUMENT
         : PyErr_GivenExceptionMatches(error, PyExc_TypeError)   ? SB_ERROR_TYPE
         : PyErr_GivenExceptionMatches(error, PyExc_IndexError)  ? SB_ERROR_INDEX
         : PyErr_GivenExceptionMatches(error, PyExc_MemoryError) ? SB_ERROR_MEMORY
                                                                 : SB_ERROR_DEVICE;
}

/* None, or NULL with the exception for this thread's latest failure. */
static inline PyObject *none_or_raise(sb_status status) {
  return status == SB_OK ? Py_NewRef(Py_None) : raise_failure(status, sb_last_error());
}

#endif
