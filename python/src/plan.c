#include "plan.h"

#include "forms.h"
#include "maps.h"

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

/* A user's map or operator has one value for the CPU and one for GPUs, and Python makes each on first use. */
static int64_t value_of_defined(int64_t function, bool on_cpu) {
  static PyObject *module;
  if (!module) module = PyImport_ImportModule("samebits._steps");
  PyObject *where = on_cpu ? Py_True : Py_False;
  PyObject *found = module ? PyObject_CallMethod(module, "value_of", "LO", (long long)function, where) : NULL;
  int64_t value = found ? PyLong_AsLongLong(found) : -1;
  Py_XDECREF(found);
  return value;
}

static bool read_words(PyObject *tuple, bool on_cpu, int64_t *words, Py_ssize_t count) {
  for (Py_ssize_t i = 0, step = 0; i < count; i++) {
    PyObject *item = PyTuple_GetItem(tuple, i);
    if (PyFloat_Check(item)) {
      memcpy(&words[i], &(double){PyFloat_AsDouble(item)}, sizeof(double));
    } else {
      words[i] = PyLong_AsLongLong(item);
    }
    if (i == step + STEP_FUNCTION && words[i] <= FIRST_DEFINED) words[i] = value_of_defined(words[i], on_cpu);
    if (words[i] == -1 && PyErr_Occurred()) return false;
    if (i == step + STEP_NUMBERS && words[i] >= 0 && words[i] < count) step += STEP_WORDS + words[i];
  }
  return true;
}

static bool read_steps(PyObject *tuple, bool on_cpu, request *r, plan_numbers *numbers) {
  Py_ssize_t count = PyTuple_Size(tuple);
  if (count <= 0) return count == 0;
  numbers->steps = PyMem_New(int64_t, (size_t)count);
  if (numbers->steps && !read_words(tuple, on_cpu, numbers->steps, count)) return false;
  sb_status status = numbers->steps ? apply_steps(r, numbers->steps, count, &numbers->maps) : SB_ERROR_MEMORY;
  if (status == SB_ERROR_MEMORY) PyErr_NoMemory();
  if (status == SB_ERROR_ARGUMENT) {
    PyErr_SetString(PyExc_ValueError, "a Lazy does not fit its arrays; has one of them changed its shape?");
  }
  return status == SB_OK;
}

/* Where the request's sb_op is, as in samebits/_operations.py. */
static int64_t *operator_in(const request *r, int64_t *parameters) {
  int o = r->operation, place = o == SCAN ? 1 : 0;
  bool combines = o == SCAN || o == REDUCE || o == SEGMENT_REDUCE || o == SEGMENT_SCAN || o == SCATTER;
  return combines && place < r->parameter_count ? &parameters[place] : NULL;
}

void release_plan(plan_numbers *numbers) {
  PyMem_Free(numbers->reals);
  if (!numbers->steps) return;
  PyMem_Free(numbers->steps);
  free(numbers->maps);
}

bool read_plan(PyObject *plan, bool on_cpu, request *r, plan_numbers *numbers) {
  numbers->reals = NULL;
  numbers->steps = NULL;
  numbers->maps = NULL;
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
  int64_t *op = operator_in(r, numbers->parameters);
  if (op && *op <= FIRST_DEFINED && !PyErr_Occurred()) *op = value_of_defined(*op, on_cpu);
  if (PyErr_Occurred() || !read_steps(PyTuple_GetItem(plan, PLAN_STEPS), on_cpu, r, numbers)) return false;
  if (is_well_formed(r)) return true;
  PyErr_Format(PyExc_ValueError, "operation %d does not take these %zd outputs, %zd inputs and the parameters %R",
               r->operation, (Py_ssize_t)r->output_count, (Py_ssize_t)r->input_count,
               PyTuple_GetItem(plan, PLAN_PARAMETERS));
  return false;
}
