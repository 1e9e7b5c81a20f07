#include "repeat.h"

#include "loan.h"
#include "plan.h"
#include "run.h"

enum { PLANS, PLANNER, ARRAYS, OUT, OPTIONS, TAG, ARGUMENTS };
enum { PLAN, HAS_INPUTS, ALLOCATE, MEMORY_PARTS };
enum { MOST_ARRAYS = 10, HIGHEST_RANK = 8 }; /* larger calls take the usual way */

/* The arrays, and then the outputs. */
typedef struct operands {
  loan loans[MOST_ARRAYS + MOST_OUTPUTS];
  sb_tensor tensors[MOST_ARRAYS + MOST_OUTPUTS];
  int arrays, borrowed;
} operands;

static bool is_ndarray(PyObject *array) {
  static PyObject *ndarray;
  PyObject *numpy = ndarray ? NULL : PyDict_GetItemString(PyImport_GetModuleDict(), "numpy");
  if (numpy && !(ndarray = PyObject_GetAttrString(numpy, "ndarray"))) PyErr_Clear();
  return (PyObject *)Py_TYPE(array) == ndarray;
}

static bool borrow_next(PyObject *array, operands *o) {
  if (!is_ndarray(array) || !borrow(array, Py_None, &o->loans[o->borrowed], &o->tensors[o->borrowed])) return false;
  o->borrowed++;
  return true;
}

static bool borrow_all(PyObject *arrays, PyObject *out, operands *o) {
  Py_ssize_t count = PyTuple_Size(arrays);
  o->borrowed = 0;
  if (count < 1 || count > MOST_ARRAYS) return false;
  for (o->arrays = 0; o->arrays < count; o->arrays++) {
    if (!borrow_next(PyTuple_GetItem(arrays, o->arrays), o)) return false;
  }
  return out == Py_None || (borrow_next(out, o) && !o->loans[count].read_only);
}

/* The planner and its options, with the type and the shape of each array. */
static PyObject *key_of(PyObject *const *arguments, const operands *o) {
  int64_t words[(1 + MOST_ARRAYS) * (1 + HIGHEST_RANK)], *next = words;
  for (int i = 0; i < o->borrowed; i++) {
    const sb_tensor *t = &o->tensors[i];
    if (t->rank > HIGHEST_RANK) return NULL;
    *next++ = (t->dtype * 256 + t->rank) * 2 + (i < o->arrays);
    for (int a = 0; a < t->rank; a++) *next++ = t->shape[a];
  }
  PyObject *shapes = PyBytes_FromStringAndSize((const char *)words, (next - words) * (Py_ssize_t)sizeof *words);
  PyObject *key = shapes ? PyTuple_Pack(4, shapes, arguments[PLANNER], arguments[OPTIONS], arguments[TAG]) : NULL;
  Py_XDECREF(shapes);
  return key;
}

/* `out`, or else a new array, borrowed either way. */
static PyObject *take_output(PyObject *memory, Py_ssize_t i, PyObject *out, operands *o) {
  if (i == 0 && out != Py_None) return Py_NewRef(out);
  PyObject *results = PyTuple_GetItem(PyTuple_GetItem(memory, PLAN), PLAN_RESULTS);
  PyObject *array = PyObject_Call(PyTuple_GetItem(memory, ALLOCATE), PyTuple_GetItem(results, i), NULL);
  if (array && !borrow_next(array, o)) Py_CLEAR(array);
  return array;
}

/* One array, or a tuple of several. */
static PyObject *take_outputs(PyObject *memory, Py_ssize_t count, PyObject *out, operands *o) {
  if (count == 1) return take_output(memory, 0, out, o);
  PyObject *all = count <= MOST_OUTPUTS ? PyTuple_New(count) : NULL;
  for (Py_ssize_t i = 0; all && i < count; i++) {
    PyObject *array = take_output(memory, i, out, o);
    if (!array || PyTuple_SetItem(all, i, array) != 0) Py_CLEAR(all);
  }
  return all;
}

static PyObject *follow(PyObject *memory, PyObject *out, operands *o) {
  PyObject *plan = PyTuple_GetItem(memory, PLAN);
  request r = {.outputs = o->tensors + o->arrays, .inputs = o->tensors};
  r.output_count = PyTuple_Size(PyTuple_GetItem(plan, PLAN_RESULTS));
  r.input_count = PyTuple_GetItem(memory, HAS_INPUTS) == Py_True ? o->arrays : 0;
  PyObject *result = take_outputs(memory, r.output_count, out, o);
  if (!result) return NULL;
  plan_numbers numbers;
  PyObject *done = read_plan(plan, true, &r, &numbers) ? run_on_cpu(&r) : NULL;
  release_plan(&numbers);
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
  PyObject *memory = key ? Py_XNewRef(PyDict_GetItemWithError(arguments[PLANS], key)) : NULL;
  if (memory && PyTuple_Check(memory) && PyTuple_Size(memory) == MEMORY_PARTS) {
    result = follow(memory, arguments[OUT], &o);
  } else if (key && !PyErr_Occurred()) {
    result = Py_BuildValue("[O]", key);
  }
  Py_XDECREF(memory);
  Py_XDECREF(key);
  while (o.borrowed) give_back(&o.loans[--o.borrowed]);
  /* A refusal has written nothing. The usual way mends what it can, such as an array that is not aligned. */
  if (result || (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_BufferError) &&
                 !PyErr_ExceptionMatches(PyExc_ValueError) && !PyErr_ExceptionMatches(PyExc_TypeError))) {
    return result;
  }
  PyErr_Clear();
  Py_RETURN_NONE;
}
