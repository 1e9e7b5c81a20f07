#include "run.h"

#include "contexts.h"
#include "errors.h"
#include "loan.h"

enum { OPERATION, OUT, INPUTS, PARAMETERS, STREAM, EXPORT_STREAM, ALLOCATE, WAITS, ARGUMENTS };
enum { ARRAYS_ON_STACK = 12, MOST_BLOCKS = 8 };

/* Scratch from a Python function. It is called, and its arrays dropped, with the GIL taken back for the moment. */
typedef struct python_scratch {
  PyObject *allocate, *export_stream;
  PyThreadState *thread;
  PyObject *failure[3]; /* the function's exception */
  loan loans[MOST_BLOCKS];
  void *blocks[MOST_BLOCKS];
} python_scratch;

static int find_block(const python_scratch *s, const void *data) {
  int i = 0;
  while (i < MOST_BLOCKS && s->blocks[i] != data) i++;
  return i;
}

static void *allocate_block(void *user, size_t bytes, void *stream) {
  (void)stream;
  python_scratch *s = user;
  int i = find_block(s, NULL);
  if (i == MOST_BLOCKS) return NULL;
  PyEval_RestoreThread(s->thread);
  sb_tensor tensor;
  PyObject *array = PyObject_CallFunction(s->allocate, "n", (Py_ssize_t)bytes);
  if (array && borrow(array, s->export_stream, &s->loans[i], &tensor)) s->blocks[i] = tensor.data;
  Py_XDECREF(array);
  if (PyErr_Occurred()) PyErr_Fetch(&s->failure[0], &s->failure[1], &s->failure[2]);
  s->thread = PyEval_SaveThread();
  return s->blocks[i];
}

static void release_block(void *user, void *data, size_t bytes, void *stream) {
  (void)bytes, (void)stream;
  python_scratch *s = user;
  int i = find_block(s, data);
  PyEval_RestoreThread(s->thread);
  give_back(&s->loans[i]);
  s->blocks[i] = NULL;
  s->thread = PyEval_SaveThread();
}

/* `scratch` is NULL on the CPU. */
static sb_status perform_on(int device, const request *r, void *stream, python_scratch *scratch, bool waits) {
  sb_context *ctx = NULL;
  sb_status status = take_context(device, &ctx);
  if (status != SB_OK) return status;
  if (scratch) {
    sb_set_stream(ctx, stream);
    if (scratch->allocate != Py_None) sb_set_allocator(ctx, &(sb_allocator){allocate_block, release_block, scratch});
    status = sb_poll(ctx);
  }
  if (status == SB_OK) status = perform(ctx, r);
  if (status == SB_OK && waits) status = sb_sync(ctx);
  return_context(device, ctx);
  return status;
}

static PyObject *name_device(int device) {
  return device == CPU ? PyUnicode_FromString("cpu") : PyUnicode_FromFormat("cuda:%d", device);
}

/* loans[0] is the output's. */
static bool check_loans(const loan *loans, Py_ssize_t count) {
  for (Py_ssize_t i = 1; i < count; i++) {
    if (loans[i].device == loans[0].device) continue;
    PyObject *one = name_device(loans[0].device), *other = name_device(loans[i].device);
    if (one && other) PyErr_Format(PyExc_ValueError, "the arrays are on different devices: %U and %U", one, other);
    Py_XDECREF(one);
    Py_XDECREF(other);
    return false;
  }
  if (loans[0].read_only)
    PyErr_SetString(PyExc_ValueError, "out is read-only, but must be an array that can be written");
  return !loans[0].read_only;
}

PyObject *run_on_cpu(const request *r) {
  PyThreadState *thread = PyEval_SaveThread();
  sb_status status = perform_on(CPU, r, NULL, NULL, false);
  PyEval_RestoreThread(thread);
  return none_or_raise(status);
}

static PyObject *run_on_gpu(PyObject *const *arguments, Py_ssize_t count, const request *r, int device) {
  void *stream = count > STREAM ? PyLong_AsVoidPtr(arguments[STREAM]) : NULL;
  if (!stream && PyErr_Occurred()) return NULL;
  python_scratch scratch = {count > ALLOCATE ? arguments[ALLOCATE] : Py_None,
                            count > EXPORT_STREAM ? arguments[EXPORT_STREAM] : Py_None};
  bool waits = count > WAITS && arguments[WAITS] == Py_True;
  scratch.thread = PyEval_SaveThread();
  sb_status status = perform_on(device, r, stream, &scratch, waits);
  PyEval_RestoreThread(scratch.thread);
  if (!scratch.failure[0]) return none_or_raise(status);
  PyErr_Restore(scratch.failure[0], scratch.failure[1], scratch.failure[2]);
  return NULL;
}

static PyObject *run_arrays(PyObject *const *arguments, Py_ssize_t count, request *r, loan *loans, sb_tensor *tensors) {
  PyObject *export_stream = count > EXPORT_STREAM ? arguments[EXPORT_STREAM] : Py_None, *result = NULL;
  Py_ssize_t arrays = 1 + r->input_count, borrowed = 0;
  for (; borrowed < arrays; borrowed++) {
    PyObject *array = borrowed ? PyTuple_GetItem(arguments[INPUTS], borrowed - 1) : arguments[OUT];
    if (!borrow(array, export_stream, &loans[borrowed], &tensors[borrowed])) break;
  }
  r->out = tensors;
  r->inputs = tensors + 1;
  if (borrowed && borrowed == arrays && check_loans(loans, arrays)) {
    result = loans[0].device == CPU ? run_on_cpu(r) : run_on_gpu(arguments, count, r, loans[0].device);
  }
  while (borrowed) give_back(&loans[--borrowed]);
  return result;
}

bool read_operation(PyObject *number, PyObject *tuple, request *r, int64_t *parameters) {
  r->operation = (int)PyLong_AsLong(number);
  r->parameters = parameters;
  r->parameter_count = PyTuple_Size(tuple);
  for (int64_t i = 0; i < r->parameter_count && i < MOST_PARAMETERS; i++) {
    parameters[i] = PyLong_AsLongLong(PyTuple_GetItem(tuple, i));
  }
  if (PyErr_Occurred()) return false;
  if (r->parameter_count <= MOST_PARAMETERS && is_well_formed(r)) return true;
  PyErr_Format(PyExc_ValueError, "operation %R does not take %zd inputs and the parameters %R", number,
               (Py_ssize_t)r->input_count, tuple);
  return false;
}

PyObject *run(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  if (count < STREAM || count > ARGUMENTS || !PyTuple_Check(arguments[INPUTS]) ||
      !PyTuple_Check(arguments[PARAMETERS])) {
    return PyErr_Format(PyExc_TypeError,
                        "run takes an operation, an output, a tuple of inputs and a tuple of parameters");
  }
  request r = {.input_count = PyTuple_Size(arguments[INPUTS])};
  int64_t parameters[MOST_PARAMETERS];
  if (!read_operation(arguments[OPERATION], arguments[PARAMETERS], &r, parameters)) return NULL;
  if (r.input_count < ARRAYS_ON_STACK) {
    loan loans[ARRAYS_ON_STACK];
    sb_tensor tensors[ARRAYS_ON_STACK];
    return run_arrays(arguments, count, &r, loans, tensors);
  }
  loan *loans = PyMem_New(loan, (size_t)r.input_count + 1);
  sb_tensor *tensors = PyMem_New(sb_tensor, (size_t)r.input_count + 1);
  PyObject *result = loans && tensors ? run_arrays(arguments, count, &r, loans, tensors) : PyErr_NoMemory();
  PyMem_Free(loans);
  PyMem_Free(tensors);
  return result;
}
