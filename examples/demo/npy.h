/* Reads the .npy files that numpy.save writes, if they hold bools, integers or floats of up to 64 bits. */
#ifndef DEMO_NPY_H
#define DEMO_NPY_H

#include <samebits.h>

enum { NPY_MAX_RANK = 64 };

typedef struct npy_array {
  void *data; /* in this machine's byte order; the caller frees it */
  sb_dtype dtype;
  const char *type_name; /* "float32" */
  int rank;
  int64_t shape[NPY_MAX_RANK];
  int64_t strides[NPY_MAX_RANK]; /* in elements */
  int64_t count;
} npy_array;

/* Returns NULL, or why the file was refused, in words that last until the next call. */
const char *npy_read(const char *path, npy_array *array);

#endif
