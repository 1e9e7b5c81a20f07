#include "plan.h"

/* The tuple's whole length, though no more than `room` are read. */
static Py_ssize_t read_integers(PyObject *tuple, int64_t *integers, Py_ssize_t room) {
  Py_ssize_t count = PyTuple_Size(tuple);
  for (Py_ssize_t i = 0; i < count && i < room; i++) integers[i] = PyLong_AsLongLong(PyTuple_GetItem(tuple, i));
  return count;
}

static void read_reals(PyObject *tuple, request *r, plan_numbers *numbers) {
  r->real_count = PyTuple_Size(tuple);
  if (r->real_count <= 0) return;
  r->reals = numbers->reals = PyMem_New(double, (size_t)r->real_count);
  if (!numbers->reals) PyErr_NoMemory();
  for (int64_t i = 0; numbers->reals && i < r->real_count; i++) {
    numbers->reals[i] = PyFloat_AsDouble(PyTuple_GetItem(tuple, i));
  }
}

bool read_plan(PyObject *plan, request *r, plan_numbers *numbers) {
  numbers->reals = NULL;
  if (PyTuple_Size(plan) != PLAN_PARTS) {
    PyErr_SetString(PyExc_TypeError, "the plan must be a Plan");
    return false;
  }
  r->operation = (int)PyLong_AsLong(PyTuple_GetItem(plan, PLAN_OPERATION));
  r->limited = PyLong_AsLong(PyTuple_GetItem(plan, PLAN_LIMITED));
  r->parameters = numbers->parameters;
  r->parameter_count = read_integers(PyTuple_GetItem(plan, PLAN_PARAMETERS), numbers->parameters, MOST_PARAMETERS);
  read_integers(PyTuple_GetItem(plan, PLAN_STARTS), r->starts, MOST_OUTPUTS);
  read_reals(PyTuple_GetItem(plan, PLAN_REALS), r, numbers);
  if (PyErr_Occurred()) return false;
  if (is_well_formed(r)) return true;
  PyErr_Format(PyExc_ValueError, "operation %d does not take these %zd outputs, %zd inputs and the parameters %R",
               r->operation, (Py_ssize_t)r->output_count, (Py_ssize_t)r->input_count,
               PyTuple_GetItem(plan, PLAN_PARAMETERS));
  return false;
}
