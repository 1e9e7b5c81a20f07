#include "repeat.h"

#include "loan.h"
#include "run.h"

enum { PLANS, PLANNER, ARRAYS, OUT, OPTIONS, TAG, ARGUMENTS };
enum { OPERATION, PARAMETERS, HAS_INPUTS, ALLOCATE, SHAPE_AND_TYPE, PLAN_PARTS };
enum { MOST_ARRAYS = 10, HIGHEST_RANK = 8 }; /* larger calls take the usual way */

/* Place 0 is the output's. */
typedef struct operands {
  loan loans[1 + MOST_ARRAYS];
  sb_tensor tensors[1 + MOST_ARRAYS];
  int first, end; /* of those that are borrowed */
} operands;

static bool is_ndarray(PyObject *array) {
  static PyObject *ndarray;
  PyObject *numpy = ndarray ? NULL : PyDict_GetItemString(PyImport_GetModuleDict(), "numpy");
  if (numpy && !(ndarray = PyObject_GetAttrString(numpy, "ndarray"))) PyErr_Clear();
  return (PyObject *)Py_TYPE(array) == ndarray;
}

static bool borrow_all(PyObject *arrays, PyObject *out, operands *o) {
  Py_ssize_t count = PyTuple_Size(arrays);
  o->first = o->end = out == Py_None;
  for (; count <= MOST_ARRAYS && o->end <= count; o->end++) {
    PyObject *array = o->end ? PyTuple_GetItem(arrays, o->end - 1) : out;
    if (!is_ndarray(array) || !borrow(array, Py_None, &o->loans[o->end], &o->tensors[o->end])) return false;
  }
  return count > 0 && count <= MOST_ARRAYS && (out == Py_None || !o->loans[0].read_only);
}

/* The planner and its options, with the type and the shape of each array. */
static PyObject *key_of(PyObject *const *arguments, const operands *o) {
  int64_t words[(1 + MOST_ARRAYS) * (1 + HIGHEST_RANK)], *next = words;
  for (const sb_tensor *t = o->tensors + o->first; t < o->tensors + o->end; t++) {
    if (t->rank > HIGHEST_RANK) return NULL;
    *next++ = (t->dtype * 256 + t->rank) * 2 + o->first;
    for (int a = 0; a < t->rank; a++) *next++ = t->shape[a];
  }
  PyObject *shapes = PyBytes_FromStringAndSize((const char *)words, (next - words) * (Py_ssize_t)sizeof *words);
  PyObject *key = shapes ? PyTuple_Pack(4, shapes, arguments[PLANNER], arguments[OPTIONS], arguments[TAG]) : NULL;
  Py_XDECREF(shapes);
  return key;
}

static PyObject *follow(PyObject *plan, PyObject *out, operands *o) {
  int64_t parameters[MOST_PARAMETERS];
  request r = {.out = o->tensors, .inputs = o->tensors + 1};
  r.input_count = PyTuple_GetItem(plan, HAS_INPUTS) == Py_True ? o->end - 1 : 0;
  if (!read_operation(PyTuple_GetItem(plan, OPERATION), PyTuple_GetItem(plan, PARAMETERS), &r, parameters)) return NULL;
  PyObject *result = out != Py_None
                         ? Py_NewRef(out)
                         : PyObject_Call(PyTuple_GetItem(plan, ALLOCATE), PyTuple_GetItem(plan, SHAPE_AND_TYPE), NULL);
  if (result && o->first && borrow(result, Py_None, o->loans, o->tensors)) o->first = 0;
  PyObject *done = result && !o->first ? run_on_cpu(&r) : NULL;
  if (!done) Py_CLEAR(result);
  Py_XDECREF(done);
  return result;
}

PyObject *repeat(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  if (count != ARGUMENTS || !PyDict_Check(arguments[PLANS]) || !PyTuple_Check(arguments[ARRAYS])) {
    return PyErr_Format(PyExc_TypeError, "repeat takes a dict, a planner, a tuple of arrays, out, options and a tag");
  }
  operands o;
  PyObject *key = borrow_all(arguments[ARRAYS], arguments[OUT], &o) ? key_of(arguments, &o) : NULL, *result = NULL;
  PyObject *plan = key ? Py_XNewRef(PyDict_GetItemWithError(arguments[PLANS], key)) : NULL;
  if (plan && PyTuple_Check(plan) && PyTuple_Size(plan) == PLAN_PARTS) {
    result = follow(plan, arguments[OUT], &o);
  } else if (key && !PyErr_Occurred()) {
    result = Py_NewRef(key);
  }
  Py_XDECREF(plan);
  Py_XDECREF(key);
  while (o.end > o.first) give_back(&o.loans[--o.end]);
  /* A refusal has written nothing. The usual way mends what it can, such as an array that is not aligned. */
  if (result || (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_BufferError) &&
                 !PyErr_ExceptionMatches(PyExc_ValueError) && !PyErr_ExceptionMatches(PyExc_TypeError))) {
    return result;
  }
  PyErr_Clear();
  Py_RETURN_NONE;
}
