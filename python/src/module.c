/* samebits._core. samebits/_core.pyi says what its functions do. */
#include "buffer.h"
#include "contexts.h"
#include "define.h"
#include "errors.h"
#include "group.h"
#include "loan.h"
#include "partials.h"
#include "repeat.h"
#include "run.h"
#include "shipping.h"
#include "xla.h"

static PyObject *describe_array(PyObject *module, PyObject *arguments) {
  (void)module;
  PyObject *array = NULL, *stream = Py_None;
  loan l;
  sb_tensor tensor;
  if (!PyArg_ParseTuple(arguments, "O|O", &array, &stream) || !borrow(array, stream, &l, &tensor)) return NULL;
  PyObject *shape = shape_tuple(tensor.shape, tensor.rank);
  give_back(&l);
  return shape ? Py_BuildValue("(Nii)", shape, tensor.dtype, l.device) : NULL;
}

static PyObject *stream_of(PyObject *module, PyObject *arguments) {
  (void)module;
  PyObject *array = NULL;
  int gpu = 0;
  return PyArg_ParseTuple(arguments, "Oi", &array, &gpu) ? current_stream(array, gpu) : NULL;
}

static PyObject *describe_device(PyObject *module, PyObject *arguments) {
  (void)module;
  int device = CPU;
  sb_context *ctx = NULL;
  if (!PyArg_ParseTuple(arguments, "i", &device)) return NULL;
  sb_status status = take_context(device, &ctx);
  if (status != SB_OK) return none_or_raise(status);
  PyObject *text = PyUnicode_FromFormat("%s", sb_describe(ctx));
  return_context(device, ctx);
  return text;
}

static PyObject *describe_kernels(PyObject *module, PyObject *unused) {
  (void)module, (void)unused;
  return PyUnicode_FromFormat("%s", sb_describe_kernels());
}

static PyObject *version(PyObject *module, PyObject *unused) {
  (void)module, (void)unused;
  return PyUnicode_FromString(sb_version());
}

static PyObject *poll(PyObject *module, PyObject *unused) {
  (void)module, (void)unused;
  char message[MESSAGE_BYTES];
  sb_status status = poll_xla(message);
  return status == SB_OK ? none_or_raise(poll_contexts()) : raise_failure(status, message);
}

/* ISO C has no cast from a function's pointer to an object's. */
static PyObject *capsule_of(xla_error *(*handler)(xla_frame *)) {
  union {
    xla_error *(*function)(xla_frame *);
    void *object;
  } pointer = {handler};
  return PyCapsule_New(pointer.object, NULL, NULL);
}

static PyObject *xla_handlers(PyObject *module, PyObject *unused) {
  (void)module, (void)unused;
  return Py_BuildValue("{sNsNsN}", "cpu", capsule_of(handle_on_cpu), "CUDA", capsule_of(handle_on_cuda), "ROCM",
                       capsule_of(handle_on_rocm));
}

static PyObject *gpus_in_use(PyObject *module, PyObject *unused) {
  (void)module, (void)unused;
  PyObject *gpus = PyList_New(0);
  for (int gpu = 0; gpus && gpu < MOST_GPUS; gpu++) {
    if (!has_context(gpu)) continue;
    PyObject *number = PyLong_FromLong(gpu);
    if (!number || PyList_Append(gpus, number) != 0) Py_CLEAR(gpus);
    Py_XDECREF(number);
  }
  return gpus;
}

static PyObject *set_thread_limit(PyObject *module, PyObject *arguments) {
  (void)module;
  int threads = 0;
  if (!PyArg_ParseTuple(arguments, "i", &threads)) return NULL;
  limit_threads(threads);
  Py_RETURN_NONE;
}

static PyMethodDef functions[] = {
    {"run", (PyCFunction)(void (*)(void))run, METH_FASTCALL},
    {"repeat", (PyCFunction)(void (*)(void))repeat, METH_FASTCALL},
    {"define", define, METH_VARARGS},
    {"describe_array", describe_array, METH_VARARGS},
    {"stream_of", stream_of, METH_VARARGS},
    {"allocate", allocate_buffer, METH_VARARGS},
    {"export", export_buffer, METH_VARARGS},
    {"view", view_bytes, METH_VARARGS},
    {"merge_partials", merge_partials, METH_VARARGS},
    {"inspect_partial", inspect_partial, METH_VARARGS},
    {"refuse", refuse_in_group, METH_VARARGS},
    {"describe_device", describe_device, METH_VARARGS},
    {"describe_kernels", describe_kernels, METH_NOARGS},
    {"version", version, METH_NOARGS},
    {"poll", poll, METH_NOARGS},
    {"xla_handlers", xla_handlers, METH_NOARGS},
    {"gpus_in_use", gpus_in_use, METH_NOARGS},
    {"limit_threads", set_thread_limit, METH_VARARGS},
    {"swap_dry_run", swap_dry_run, METH_VARARGS},
    {"open_xla_run", open_xla_run, METH_NOARGS},
    {"close_xla_run", close_xla_run, METH_VARARGS},
    {"load_pack", load_pack, METH_VARARGS},
    {"write_pack", write_pack, METH_VARARGS},
    {NULL},
};

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void) {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "samebits._core", NULL, -1, functions};
  return prepare_loans() ? PyModule_Create(&definition) : NULL;
}
