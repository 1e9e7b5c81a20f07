/* Borrowing an array's memory through DLPack. */
#ifndef SB_PYTHON_LOAN_H
#define SB_PYTHON_LOAN_H

#include <Python.h>
#include <samebits.h>
#include <stdbool.h>

#include "dlpack.h"

typedef struct loan {
  int device; /* as in contexts.h */
  bool read_only;
  PyObject *capsule;        /* keeps the memory, and gives it back when it is dropped; or else */
  dl_versioned *from_table; /* this does */
} loan;

/* These return false with an exception set. */
bool prepare_loans(void);

/* `array` is an object with __dlpack__ or an exchange table, a DLPack capsule, or a pair of such an object and the
   sb_dtype that its elements really have. `stream` is for __dlpack__ on a GPU: None, -1 to ask for no ordering, or the
   stream on which the data will be used. The tensor is valid until give_back. */
bool borrow(PyObject *array, PyObject *stream, loan *l, sb_tensor *tensor);
void give_back(loan *l);

/* The producer's current stream on a GPU, as an int, or None if it has no exchange table to say. */
PyObject *current_stream(PyObject *array, int gpu);

dl_type dl_type_of(sb_dtype type);

/* Or NULL with an exception. */
PyObject *shape_tuple(const int64_t *lengths, int rank);

#endif
