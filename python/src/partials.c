#include "partials.h"

#include "contexts.h"
#include "errors.h"
#include "loan.h"
#include "structs.h"

static sb_partial partial_in(PyObject *bytes) {
  return (sb_partial){PyBytes_AsString(bytes), (size_t)PyBytes_Size(bytes)};
}

static PyObject *bytes_of(const sb_partial *partial) {
  return PyBytes_FromStringAndSize(partial->data, (Py_ssize_t)partial->size);
}

static sb_status reduce_slice(sb_context *ctx, const request *r) {
  partial_call *call = r->state;
  int p[MOST_PARAMETERS], n = narrow_parameters(r, p);
  uint32_t flags = call->reverse ? SB_REVERSE : 0;
  return sb_partial_reduce(ctx, &call->made, r->outputs->dtype, r->inputs, p + 1, n - 1, call->position, p[0], flags);
}

static sb_status scan_slice(sb_context *ctx, const request *r) {
  partial_call *call = r->state;
  const sb_tensor *out = r->outputs, *in = r->inputs;
  const sb_partial *before = call->given.size ? &call->given : NULL;
  int axis = (int)r->parameters[0];
  sb_op op = (sb_op)r->parameters[1];
  uint32_t flags = (uint32_t)r->parameters[2];
  if (call->results == Py_None) return sb_partial_scan(ctx, out, in, axis, op, flags, before, NULL);
  /* First, since the scan may overwrite the slice. */
  sb_partial *own = &call->made;
  sb_status status = sb_partial_reduce(ctx, own, out->dtype, in, &axis, 1, call->position, op, flags & SB_REVERSE);
  if (status == SB_OK) status = sb_partial_scan(ctx, out, in, axis, op, flags, before, own);
  return status == SB_OK && before ? sb_partial_merge(ctx, own, before, own) : status;
}

static sb_status finish(sb_context *ctx, const request *r) {
  const partial_call *call = r->state;
  sb_partial_info info = {0};
  structs carried;
  bool is_carrier = sb_partial_inspect(&info, &call->given) == SB_OK && is_struct(info.dtype) &&
                    find_structs(&carried, r->outputs, info.dtype);
  return sb_partial_finish(ctx, is_carrier ? &carried.tensor : r->outputs, &call->given);
}

bool begin_partial_call(PyObject *link, request *r, partial_call *call) {
  PyObject *given = NULL;
  *call = (partial_call){0};
  if (!PyArg_ParseTuple(link, "SLpO", &given, &call->position, &call->reverse, &call->results)) return false;
  call->given = partial_in(given);
  r->state = call;
  r->instead = r->operation == REDUCE ? reduce_slice : r->operation == SCAN ? scan_slice : finish;
  if (r->operation == REDUCE || r->operation == SCAN || r->operation == FILL) return true;
  PyErr_Format(PyExc_ValueError, "operation %d takes no partial", r->operation);
  return false;
}

PyObject *end_partial_call(partial_call *call, PyObject *outcome) {
  if (outcome && call->results != Py_None) {
    PyObject *bytes = bytes_of(&call->made);
    if (!bytes || PyList_Append(call->results, bytes) != 0) Py_CLEAR(outcome);
    Py_XDECREF(bytes);
  }
  sb_partial_release(&call->made);
  return outcome;
}

static sb_status merge_on_cpu(sb_partial *merged, sb_partial first, sb_partial second) {
  sb_context *ctx = NULL;
  sb_status status = take_context(CPU, &ctx);
  if (status != SB_OK) return status;
  status = sb_partial_merge(ctx, merged, &first, &second);
  return_context(CPU, ctx);
  return status;
}

PyObject *merge_partials(PyObject *module, PyObject *arguments) {
  (void)module;
  PyObject *first = NULL, *second = NULL;
  if (!PyArg_ParseTuple(arguments, "SS", &first, &second)) return NULL;
  sb_partial left = partial_in(first), right = partial_in(second), merged = {0};
  PyThreadState *thread = PyEval_SaveThread();
  sb_status status = merge_on_cpu(&merged, left, right);
  PyEval_RestoreThread(thread);
  PyObject *bytes = status == SB_OK ? bytes_of(&merged) : raise_failure(status, sb_last_error());
  sb_partial_release(&merged);
  return bytes;
}

PyObject *inspect_partial(PyObject *module, PyObject *arguments) {
  (void)module;
  PyObject *bytes = NULL;
  if (!PyArg_ParseTuple(arguments, "S", &bytes)) return NULL;
  sb_partial partial = partial_in(bytes);
  sb_partial_info info = {0};
  sb_status status = sb_partial_inspect(&info, &partial);
  if (status != SB_OK) return raise_failure(status, sb_last_error());
  PyObject *shape = shape_tuple(info.shape, info.rank);
  if (!shape) return NULL;
  return Py_BuildValue("(LLNiiI)", (long long)info.begin, (long long)info.end, shape, info.dtype, info.op, info.flags);
}
