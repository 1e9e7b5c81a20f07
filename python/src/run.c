#include "run.h"

#include "contexts.h"
#include "errors.h"
#include "group.h"
#include "loan.h"
#include "partials.h"
#include "plan.h"

enum { PLAN, OUTPUTS, INPUTS, STREAM, EXPORT_STREAM, ALLOCATE, WAITS, ARGUMENTS };
enum { ARRAYS_ON_STACK = 12, MOST_BLOCKS = 24 };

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
  if (status == SB_OK) status = (is_dry() ? perform_dry : perform)(ctx, r, device == CPU);
  if (status == SB_OK && waits) status = sb_sync(ctx);
  return_context(device, ctx);
  return status;
}

/* The outputs' come first. */
static bool check_loans(const loan *loans, Py_ssize_t outputs, Py_ssize_t count) {
  for (Py_ssize_t i = 1; i < count; i++) {
    if (loans[i].device == loans[0].device) continue;
    device_name one = name_of_device(loans[0].device), other = name_of_device(loans[i].device);
    PyErr_Format(PyExc_ValueError, "the arrays are on different devices: %s and %s", one.text, other.text);
    return false;
  }
  for (Py_ssize_t i = 0; i < outputs; i++) {
    if (!loans[i].read_only) continue;
    PyErr_SetString(PyExc_ValueError, "out is read-only, but must be an array that can be written");
    return false;
  }
  return true;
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

static PyObject *run_on(PyObject *const *arguments, Py_ssize_t count, const request *r, int device) {
  return device == CPU ? run_on_cpu(r) : run_on_gpu(arguments, count, r, device);
}

static PyObject *run_request(PyObject *const *arguments, Py_ssize_t count, const request *r, int device) {
  PyObject *link = PyTuple_GetItem(arguments[PLAN], PLAN_LINK);
  if (link == Py_None) return run_on(arguments, count, r, device);
  request linked = *r;
  if (PyTuple_Check(link)) {
    partial_call call;
    if (!begin_partial_call(link, &linked, &call)) return NULL;
    return end_partial_call(&call, run_on(arguments, count, &linked, device));
  }
  ranks_call call;
  if (!begin_ranks_call(link, device, &linked, &call)) return NULL;
  return end_ranks_call(&call, run_on(arguments, count, &linked, device));
}

static PyObject *run_arrays(PyObject *const *arguments, Py_ssize_t count, request *r, loan *loans, sb_tensor *tensors) {
  PyObject *export_stream = count > EXPORT_STREAM ? arguments[EXPORT_STREAM] : Py_None, *result = NULL;
  Py_ssize_t arrays = r->output_count + r->input_count, borrowed = 0;
  for (; borrowed < arrays; borrowed++) {
    PyObject *array = borrowed < r->output_count ? PyTuple_GetItem(arguments[OUTPUTS], borrowed)
                                                 : PyTuple_GetItem(arguments[INPUTS], borrowed - r->output_count);
    if (!borrow(array, export_stream, &loans[borrowed], &tensors[borrowed])) break;
  }
  r->outputs = tensors;
  r->inputs = tensors + r->output_count;
  if (borrowed && borrowed == arrays && check_loans(loans, r->output_count, arrays)) {
    plan_numbers numbers;
    if (read_plan(arguments[PLAN], loans[0].device == CPU, r, &numbers)) {
      result = run_request(arguments, count, r, loans[0].device);
    }
    release_plan(&numbers);
  }
  while (borrowed) give_back(&loans[--borrowed]);
  return result;
}

PyObject *run(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  if (count < STREAM || count > ARGUMENTS || !PyTuple_Check(arguments[OUTPUTS]) || !PyTuple_Size(arguments[OUTPUTS]) ||
      !PyTuple_Check(arguments[INPUTS])) {
    return PyErr_Format(PyExc_TypeError, "run takes a plan, a tuple of outputs and a tuple of inputs");
  }
  request r = {.output_count = PyTuple_Size(arguments[OUTPUTS]), .input_count = PyTuple_Size(arguments[INPUTS])};
  size_t arrays = (size_t)(r.output_count + r.input_count);
  if (arrays <= ARRAYS_ON_STACK) {
    loan loans[ARRAYS_ON_STACK];
    sb_tensor tensors[ARRAYS_ON_STACK];
    return run_arrays(arguments, count, &r, loans, tensors);
  }
  loan *loans = PyMem_New(loan, arrays);
  sb_tensor *tensors = PyMem_New(sb_tensor, arrays);
  PyObject *result = loans && tensors ? run_arrays(arguments, count, &r, loans, tensors) : PyErr_NoMemory();
  PyMem_Free(loans);
  PyMem_Free(tensors);
  return result;
}
