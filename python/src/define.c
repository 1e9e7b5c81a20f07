#include "define.h"

#include <dlfcn.h>
#include <samebits/define.h>
#include <string.h>

#include "errors.h"

enum { MOST_TYPES = 5, LARGEST_TYPE = 32 };

/* What samebits/_compiler.py exports from a body's library. */
typedef struct compiled {
  float (*probe)(float, float, float);
  void (*loop)(void);
} compiled;

/* The library stays loaded, as its definition does. */
static bool load(PyObject *path, compiled *code) {
  if (path == Py_None) return true;
  const char *name = PyBytes_AsString(path);
  if (!name) return false;
  void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  const compiled *found = library ? dlsym(library, "samebits_compiled") : NULL;
  if (found) {
    *code = *found;
  } else {
    PyErr_Format(PyExc_OSError, "%s", dlerror());
  }
  return found != NULL;
}

static bool read_types(PyObject *tuple, sb_type *types) {
  Py_ssize_t count = PyTuple_Size(tuple);
  for (Py_ssize_t i = 0; i < count && i < MOST_TYPES; i++) {
    sb_type *t = &types[i];
    if (!PyArg_ParseTuple(PyTuple_GetItem(tuple, i), "iss", &t->dtype, &t->name, &t->fields)) return false;
  }
  return true;
}

PyObject *define(PyObject *module, PyObject *arguments) {
  (void)module;
  sb_text text = {.file = "body", .line = 1};
  PyObject *tuple = NULL, *bytes = NULL, *path = NULL;
  sb_type types[MOST_TYPES] = {{0}};
  compiled code = {0};
  if (!PyArg_ParseTuple(arguments, "sO!SO", &text.body, &PyTuple_Type, &tuple, &bytes, &path)) return NULL;
  if (!read_types(tuple, types) || !load(path, &code)) return NULL;
  Py_ssize_t size = PyBytes_Size(bytes);
  text.name = size ? "Operator" : "Map";
  text.probe = code.probe;

  int32_t value = 0;
  sb_status status;
  if (size) {
    char identity[LARGEST_TYPE] = {0};
    memcpy(identity, PyBytes_AsString(bytes), (size_t)(size < LARGEST_TYPE ? size : LARGEST_TYPE));
    sb_operator_definition d = {text, types[0]};
    memcpy((void *)&d.loop, (const void *)&code.loop, sizeof d.loop);
    status = sb_define_operator(&value, &d, identity);
  } else {
    sb_map_definition d = {text, types[0], {types[1], types[2], types[3], types[4]}};
    memcpy((void *)&d.loop, (const void *)&code.loop, sizeof d.loop);
    status = sb_define_map(&value, &d);
  }
  return status == SB_OK ? PyLong_FromLong(value) : raise_failure(status, sb_last_error());
}
