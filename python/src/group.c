#include "group.h"

#include "contexts.h"
#include "errors.h"

static const char raised[] = "Python raised an exception";

/* Ends a callback, and keeps its exception for end_ranks_call. */
static const char *leave_python(ranks_call *call, PyGILState_STATE state, PyObject *answer) {
  Py_XDECREF(answer);
  if (PyErr_Occurred()) PyErr_Fetch(&call->failure[0], &call->failure[1], &call->failure[2]);
  PyGILState_Release(state);
  return call->failure[0] ? raised : NULL;
}

static const char *join(void *user, int32_t *rank, int32_t *size) {
  ranks_call *call = user;
  PyGILState_STATE state = PyGILState_Ensure();
  PyObject *answer = PyObject_CallMethod(call->ranks, "join", NULL);
  if (answer) PyArg_ParseTuple(answer, "ii", rank, size);
  return leave_python(call, state, answer);
}

static PyObject *list_messages(const sb_message *messages, int64_t count, int device) {
  PyObject *list = PyList_New((Py_ssize_t)count);
  for (Py_ssize_t i = 0; list && i < count; i++) {
    const sb_message *m = &messages[i];
    PyObject *address = PyLong_FromVoidPtr(m->data);
    PyObject *item = Py_BuildValue("(iNni)", m->peer, address, (Py_ssize_t)m->bytes, m->on_device ? device : CPU);
    if (!item || PyList_SetItem(list, i, item) != 0) Py_CLEAR(list);
  }
  return list;
}

static const char *exchange(void *user, const sb_message *sends, int64_t send_count, const sb_message *receives,
                            int64_t receive_count) {
  ranks_call *call = user;
  if (call->failure[0]) return raised;
  if (!send_count && !receive_count) return NULL;
  PyGILState_STATE state = PyGILState_Ensure();
  PyObject *outgoing = list_messages(sends, send_count, call->device);
  PyObject *incoming = outgoing ? list_messages(receives, receive_count, call->device) : NULL;
  PyObject *answer = incoming ? PyObject_CallMethod(call->ranks, "exchange", "OO", outgoing, incoming) : NULL;
  Py_XDECREF(outgoing);
  Py_XDECREF(incoming);
  return leave_python(call, state, answer);
}

static bool spans_ranks(int o) {
  return o == SCAN || o == REDUCE || o == ADD_N || o == HISTOGRAM || o == HISTOGRAM_EDGES || (o >= SORT && o <= TOP_K);
}

static sb_status call_group(sb_context *ctx, const sb_group *g, const request *r) {
  const sb_tensor *out = r->outputs, *in = r->inputs;
  const double *reals = r->reals;
  int p[MOST_PARAMETERS], n = narrow_parameters(r, p);
  switch (r->operation) {
    case SCAN: return sb_group_scan(ctx, g, out, in, p[0], p[1], (uint32_t)p[2]);
    case REDUCE: return sb_group_reduce(ctx, g, out, in, p + 1, n - 1, p[0]);
    case ADD_N: return sb_group_add_n(ctx, g, out, in, r->input_count);
    case HISTOGRAM: return sb_group_histogram(ctx, g, out, in, p + 1, n - 1, reals[0], reals[1], (uint32_t)p[0]);
    case HISTOGRAM_EDGES: return sb_group_histogram_edges(ctx, g, out, in, p + 1, n - 1, reals, (uint32_t)p[0]);
    case SORT: return sb_group_sort(ctx, g, out, in, p[0], (uint32_t)p[1]);
    case ARGSORT: return sb_group_argsort(ctx, g, out, NULL, in, p[0], (uint32_t)p[1]);
    case SORT_PAIRS: return sb_group_sort_pairs(ctx, g, out, out + 1, in, in + 1, p[0], (uint32_t)p[1]);
    default: return sb_group_top_k(ctx, g, out, out + 1, in, p[0], (uint32_t)p[1]);
  }
}

static sb_status perform_in_group(sb_context *ctx, const request *r) {
  ranks_call *call = r->state;
  call->status = call_group(ctx, &call->group, r);
  return call->status;
}

bool begin_ranks_call(PyObject *ranks, int device, request *r, ranks_call *call) {
  if (!spans_ranks(r->operation)) {
    PyErr_Format(PyExc_ValueError, "operation %d does not run across ranks", r->operation);
    return false;
  }
  PyObject *reaches = PyObject_GetAttrString(ranks, "reaches_device");
  PyObject *asks = reaches ? PyObject_GetAttrString(ranks, "is_asking") : NULL;
  /* The name keeps the first step of one function from matching another rank's whole call, which would then leave. */
  const char *name = asks == Py_True ? "sb_first_step" : NULL;
  *call = (ranks_call){{join, exchange, call, reaches == Py_True, name}, ranks, device};
  Py_XDECREF(reaches);
  if (!asks) return false;
  Py_DECREF(asks);
  r->instead = perform_in_group;
  r->state = call;
  return true;
}

PyObject *end_ranks_call(ranks_call *call, PyObject *outcome) {
  if (call->status == SB_OK && !call->failure[0]) return outcome;
  Py_XDECREF(outcome);
  PyErr_Clear(); /* an allocator's own exception, which the other ranks would not have */
  if (!call->failure[0]) return raise_failure(call->status, sb_last_error());
  PyErr_Restore(call->failure[0], call->failure[1], call->failure[2]);
  return NULL;
}

PyObject *refuse_in_group(PyObject *module, PyObject *arguments) {
  (void)module;
  ranks_call call = {{join, exchange, &call}, NULL, CPU};
  PyObject *error = NULL, *reason = NULL;
  if (!PyArg_ParseTuple(arguments, "OOS", &call.ranks, &error, &reason)) return NULL;
  sb_status status = status_of_exception(error);
  const char *text = PyBytes_AsString(reason);
  PyThreadState *thread = PyEval_SaveThread();
  call.status = sb_group_refuse(&call.group, status, text);
  PyEval_RestoreThread(thread);
  return end_ranks_call(&call, Py_NewRef(Py_None));
}
