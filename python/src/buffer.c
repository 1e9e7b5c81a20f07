#include "buffer.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "contexts.h"
#include "errors.h"
#include "loan.h"
#include "operations.h"

/* Consumers release it from any thread, with or without the GIL, so it is no Python object. */
typedef struct buffer {
  atomic_int users;
  int device;
  bool is_view; /* of memory that is not its own */
  dl_tensor tensor;
  int64_t shape[MOST_AXES], strides[MOST_AXES];
} buffer;

static const char buffer_name[] = "samebits.buffer";

static void release_buffer(buffer *b) {
  if (atomic_fetch_sub(&b->users, 1) > 1) return;
  sb_context *ctx = NULL;
  if (b->tensor.data && !b->is_view && take_context(b->device, &ctx) == SB_OK) {
    sb_free(ctx, b->tensor.data);
    return_context(b->device, ctx);
  }
  free(b);
}

static void drop_buffer(PyObject *capsule) { release_buffer(PyCapsule_GetPointer(capsule, buffer_name)); }

static bool lay_out(buffer *b, PyObject *shape, int64_t *bytes) {
  int64_t count = 1;
  bool overflows = false, empty = false;
  for (int a = b->tensor.rank - 1; a >= 0; a--) {
    b->shape[a] = PyLong_AsLongLong(PyTuple_GetItem(shape, a));
    b->strides[a] = count;
    empty |= b->shape[a] == 0;
    overflows |= b->shape[a] < 0 || __builtin_mul_overflow(count, b->shape[a] ? b->shape[a] : 1, &count);
  }
  if (PyErr_Occurred()) return false;
  /* Some consumers refuse a null address even for an empty array. */
  if (!overflows && !__builtin_mul_overflow(empty ? 1 : count, b->tensor.type.bits / 8, bytes)) return true;
  PyErr_Format(PyExc_MemoryError, "an array of shape %R is too large", shape);
  return false;
}

static bool take_memory(buffer *b, int64_t bytes) {
  sb_context *ctx = NULL;
  sb_status status = take_context(b->device, &ctx);
  if (status == SB_OK) {
    status = sb_alloc(ctx, &b->tensor.data, (size_t)bytes);
    return_context(b->device, ctx);
  }
  return status == SB_OK || raise_failure(status, sb_last_error());
}

PyObject *allocate_buffer(PyObject *module, PyObject *arguments) {
  (void)module;
  PyObject *shape = NULL;
  int type = 0, device = CPU;
  if (!PyArg_ParseTuple(arguments, "O!ii", &PyTuple_Type, &shape, &type, &device)) return NULL;
  if (PyTuple_Size(shape) > MOST_AXES || !dl_type_of(type).bits) {
    return PyErr_Format(PyExc_ValueError, "there is no array of shape %R and type %d; the highest rank is 64", shape,
                        type);
  }
  buffer *b = calloc(1, sizeof *b);
  if (!b) return PyErr_NoMemory();
  atomic_init(&b->users, 1);
  b->device = device;
  dl_device place = dl_device_of(device);
  b->tensor = (dl_tensor){NULL, place, (int32_t)PyTuple_Size(shape), dl_type_of(type), b->shape, b->strides};
  int64_t bytes = 0;
  PyObject *capsule =
      lay_out(b, shape, &bytes) && take_memory(b, bytes) ? PyCapsule_New(b, buffer_name, drop_buffer) : NULL;
  if (!capsule) release_buffer(b);
  return capsule;
}

PyObject *view_bytes(PyObject *module, PyObject *arguments) {
  (void)module;
  PyObject *address = NULL;
  long long size = 0;
  int device = CPU;
  void *data = PyArg_ParseTuple(arguments, "OLi", &address, &size, &device) ? PyLong_AsVoidPtr(address) : NULL;
  if (PyErr_Occurred()) return NULL;
  buffer *b = malloc(sizeof *b);
  if (!b) return PyErr_NoMemory();
  dl_tensor tensor = {data, dl_device_of(device), 1, dl_type_of(SB_U8), b->shape, b->strides};
  *b = (buffer){1, device, true, tensor, {size}, {1}};
  PyObject *capsule = PyCapsule_New(b, buffer_name, drop_buffer);
  if (!capsule) free(b);
  return capsule;
}

static void release_managed(dl_managed *managed) {
  release_buffer(managed->owner);
  free(managed);
}

static void release_versioned(dl_versioned *managed) {
  release_buffer(managed->owner);
  free(managed);
}

/* A consumer renames the capsule when it takes over the release. */
static void drop_export(PyObject *capsule) {
  if (PyCapsule_IsValid(capsule, "dltensor")) release_managed(PyCapsule_GetPointer(capsule, "dltensor"));
  if (PyCapsule_IsValid(capsule, "dltensor_versioned")) {
    release_versioned(PyCapsule_GetPointer(capsule, "dltensor_versioned"));
  }
}

PyObject *export_buffer(PyObject *module, PyObject *arguments) {
  (void)module;
  PyObject *handle = NULL;
  int versioned = 0;
  buffer *b = PyArg_ParseTuple(arguments, "Op", &handle, &versioned) ? PyCapsule_GetPointer(handle, buffer_name) : NULL;
  if (!b) return NULL;
  void *managed = malloc(sizeof(dl_versioned));
  if (!managed) return PyErr_NoMemory();
  if (versioned) {
    *(dl_versioned *)managed = (dl_versioned){{DLPACK_MAJOR, DLPACK_MINOR}, b, release_versioned, 0, b->tensor};
  } else {
    *(dl_managed *)managed = (dl_managed){b->tensor, b, release_managed};
  }
  PyObject *capsule = PyCapsule_New(managed, versioned ? "dltensor_versioned" : "dltensor", drop_export);
  if (capsule) {
    atomic_fetch_add(&b->users, 1);
  } else {
    free(managed);
  }
  return capsule;
}
