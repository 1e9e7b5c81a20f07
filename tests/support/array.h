/* A tensor for tests: a view of a buffer that has one copy on the host and one on the device. */
#ifndef SB_TESTS_ARRAY_H
#define SB_TESTS_ARRAY_H

#include <stdbool.h>

#include "samebits.h"

enum { MOST_AXES = 64 };

typedef struct extents {
  int rank;
  int64_t lengths[MOST_AXES];
} extents;

#define SHAPE(...) ((extents){sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), {__VA_ARGS__}})
#define SCALAR ((extents){0})

int64_t count_of(const extents *shape);
void append_axis(extents *shape, int64_t length);

typedef struct buffer {
  uint8_t *host;
  size_t size;
  int users;
  sb_context *ctx; /* these two are NULL until the first upload */
  uint8_t *device;
} buffer;

typedef struct array {
  sb_dtype type;
  extents shape;
  int64_t strides[MOST_AXES]; /* in elements */
  bool omits_strides;         /* the library is given NULL for them */
  buffer *buffer;
  int64_t offset; /* of the first element in the buffer, in bytes */
} array;

/* Row-major, and without a buffer yet. */
array dense_array(sb_dtype type, extents shape);
bool is_dense(const array *a);

/* Gives `a` a buffer full of junk that holds all it spans, and `before` and `after` bytes more. */
void give_buffer(array *a, size_t before, size_t after);
array share_array(const array *a); /* another user of the same buffer */
void free_array(array *a);

/* In the host's copy, at a row-major position. */
uint8_t *element_at(const array *a, int64_t position);
long double number_at(const array *a, int64_t position);
void set_number(const array *a, int64_t position, long double x);

/* These move the whole buffer. The download is from malloc. */
void upload_array(sb_context *ctx, const array *a);
uint8_t *download_buffer(const buffer *b);

/* Points into `a`, which must have been uploaded. */
sb_tensor tensor_of(const array *a);

#endif
