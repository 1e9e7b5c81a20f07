#include "loan.h"

#include "contexts.h"

static const dl_type types[] = {
    [SB_BOOL] = {DL_BOOL, 8, 1},  [SB_I8] = {DL_INT, 8, 1},       [SB_I16] = {DL_INT, 16, 1},
    [SB_I32] = {DL_INT, 32, 1},   [SB_I64] = {DL_INT, 64, 1},     [SB_U8] = {DL_UINT, 8, 1},
    [SB_U16] = {DL_UINT, 16, 1},  [SB_U32] = {DL_UINT, 32, 1},    [SB_U64] = {DL_UINT, 64, 1},
    [SB_F16] = {DL_FLOAT, 16, 1}, [SB_BF16] = {DL_BFLOAT, 16, 1}, [SB_F32] = {DL_FLOAT, 32, 1},
    [SB_F64] = {DL_FLOAT, 64, 1}, [SB_C64] = {DL_COMPLEX, 64, 1}, [SB_C128] = {DL_COMPLEX, 128, 1},
};

static PyObject *method_name, *no_arguments, *versioned_keywords;
static PyObject *tables; /* for each type seen, its exchange table's capsule or None; a failed look-up is slow */

bool prepare_loans(void) {
  method_name = PyUnicode_InternFromString("__dlpack__");
  no_arguments = PyTuple_New(0);
  PyObject *keyword = PyUnicode_InternFromString("max_version");
  versioned_keywords = keyword ? Py_BuildValue("{N(ii)}", keyword, DLPACK_MAJOR, DLPACK_MINOR) : NULL;
  tables = PyDict_New();
  return method_name && no_arguments && versioned_keywords && tables;
}

dl_type dl_type_of(sb_dtype type) { return type >= SB_BOOL && type <= SB_C128 ? types[type] : (dl_type){0}; }

PyObject *shape_tuple(const int64_t *lengths, int rank) {
  PyObject *shape = PyTuple_New(rank);
  for (int a = 0; shape && a < rank; a++) {
    PyObject *length = PyLong_FromLongLong(lengths[a]);
    if (!length || PyTuple_SetItem(shape, a, length) != 0) Py_CLEAR(shape);
  }
  return shape;
}

/* NULL if the array's type has none that we can read. */
static const dl_exchange *table_of(PyObject *array) {
  PyObject *type = (PyObject *)Py_TYPE(array), *capsule = PyDict_GetItem(tables, type);
  if (!capsule) {
    PyObject *found = PyObject_GetAttrString(type, "__dlpack_c_exchange_api__");
    PyErr_Clear();
    capsule = found && PyCapsule_IsValid(found, "dlpack_exchange_api") ? found : Py_None;
    if (PyDict_SetItem(tables, type, capsule) != 0) capsule = Py_None;
    PyErr_Clear();
    Py_XDECREF(found);
  }
  const dl_exchange *table = capsule == Py_None ? NULL : PyCapsule_GetPointer(capsule, "dlpack_exchange_api");
  while (table && table->version.major != DLPACK_MAJOR) table = table->older;
  return table;
}

PyObject *current_stream(PyObject *array, int gpu) {
  const dl_exchange *table = table_of(array);
  void *stream = NULL;
  if (!table) Py_RETURN_NONE;
  dl_device place = dl_device_of(gpu);
  return table->current_stream(place.type, place.id, &stream) == 0 ? PyLong_FromVoidPtr(stream) : NULL;
}

static PyObject *call_with(PyObject *method, PyObject *keywords, PyObject *stream) {
  if (stream == Py_None) return PyObject_Call(method, no_arguments, keywords);
  PyObject *all = keywords ? PyDict_Copy(keywords) : PyDict_New(), *capsule = NULL;
  if (all && PyDict_SetItemString(all, "stream", stream) == 0) capsule = PyObject_Call(method, no_arguments, all);
  Py_XDECREF(all);
  return capsule;
}

static PyObject *capsule_of(PyObject *array, PyObject *stream) {
  if (PyCapsule_CheckExact(array)) return Py_NewRef(array);
  PyObject *method = PyObject_GetAttr(array, method_name);
  if (!method) return NULL;
  PyObject *capsule = call_with(method, versioned_keywords, stream);
  if (!capsule && PyErr_ExceptionMatches(PyExc_TypeError)) { /* a producer from before DLPack 1.0 */
    PyErr_Clear();
    capsule = call_with(method, NULL, stream);
  }
  Py_DECREF(method);
  return capsule;
}

static const dl_tensor *open_versioned(const dl_versioned *managed, loan *l) {
  if (managed->version.major != DLPACK_MAJOR) {
    PyErr_Format(PyExc_TypeError, "the array uses DLPack %u, but samebits reads %d", managed->version.major,
                 DLPACK_MAJOR);
    return NULL;
  }
  l->read_only = managed->flags & (DL_READ_ONLY | DL_IS_COPIED); /* nobody would see a write to a copy */
  return &managed->tensor;
}

/* The capsule is never renamed as used, so its own destructor gives the memory back. */
static const dl_tensor *open_array(PyObject *array, PyObject *stream, loan *l) {
  const dl_exchange *table = table_of(array);
  if (table) return table->borrow(array, &l->from_table) == 0 ? open_versioned(l->from_table, l) : NULL;
  l->capsule = capsule_of(array, stream);
  if (!l->capsule) return NULL;
  if (PyCapsule_IsValid(l->capsule, "dltensor_versioned")) {
    return open_versioned(PyCapsule_GetPointer(l->capsule, "dltensor_versioned"), l);
  }
  if (PyCapsule_IsValid(l->capsule, "dltensor")) return PyCapsule_GetPointer(l->capsule, "dltensor");
  PyErr_Format(PyExc_TypeError, "__dlpack__ gave %R, which is not an unused DLPack capsule", l->capsule);
  return NULL;
}

static bool read_device(dl_device place, int *device) {
  *device = CPU;
  if (place.type == DL_CPU || place.type == DL_CUDA_HOST || place.type == DL_ROCM_HOST) return true;
  bool is_gpu = place.type == DL_CUDA || place.type == DL_CUDA_MANAGED || place.type == DL_ROCM;
  if (is_gpu && place.id >= 0 && place.id < GPUS_PER_VENDOR) {
    *device = place.type == DL_ROCM ? FIRST_HIP + place.id : place.id;
    return true;
  }
  PyErr_Format(PyExc_ValueError,
               "the array is on DLPack's device (%d, %d), but samebits runs on CPUs and on CUDA and ROCm GPUs 0 to %d",
               place.type, place.id, GPUS_PER_VENDOR - 1);
  return false;
}

static bool read_tensor(const dl_tensor *t, loan *l, sb_tensor *tensor) {
  sb_dtype type = SB_C128;
  while (type && memcmp(&types[type], &t->type, sizeof t->type) != 0) type--;
  if (!type) {
    PyErr_Format(PyExc_TypeError, "samebits has no type for DLPack's code %d with %d bits and %d lanes", t->type.code,
                 t->type.bits, t->type.lanes);
    return false;
  }
  if (!read_device(t->device, &l->device)) return false;
  *tensor = (sb_tensor){t->data ? (char *)t->data + t->byte_offset : NULL, type, t->rank, t->shape, t->strides};
  return true;
}

static bool retype(PyObject *code, sb_tensor *tensor) {
  long type = PyLong_AsLong(code);
  if (type < SB_BOOL || type > SB_C128 || types[type].bits != types[tensor->dtype].bits) {
    PyErr_Format(PyExc_TypeError, "%R is not a type of the array's size", code);
    return false;
  }
  tensor->dtype = (sb_dtype)type;
  return true;
}

bool borrow(PyObject *array, PyObject *stream, loan *l, sb_tensor *tensor) {
  bool is_pair = PyTuple_CheckExact(array) && PyTuple_Size(array) == 2;
  *l = (loan){CPU};
  const dl_tensor *t = open_array(is_pair ? PyTuple_GetItem(array, 0) : array, stream, l);
  if (t && read_tensor(t, l, tensor) && (!is_pair || retype(PyTuple_GetItem(array, 1), tensor))) return true;
  give_back(l);
  return false;
}

void give_back(loan *l) {
  /* A producer's own code runs here, and must not find an exception pending. */
  PyObject *kind = NULL, *value = NULL, *traceback = NULL;
  if (PyErr_Occurred()) PyErr_Fetch(&kind, &value, &traceback);
  if (l->from_table && l->from_table->release) l->from_table->release(l->from_table);
  Py_XDECREF(l->capsule);
  if (kind) PyErr_Restore(kind, value, traceback);
  l->from_table = NULL;
  l->capsule = NULL;
}
