/* A tensor for tests: a view of a buffer that has one copy on the host and one on the device. */
#ifndef SB_TESTS_ARRAY_H
#define SB_TESTS_ARRAY_H

#include <stdbool.h>

#include "samebits.h"

enum { MOST_AXES = 64, GUARD_BYTES = 256 };

typedef struct extents {
  int rank;
  int64_t lengths[MOST_AXES];
} extents;

#define SHAPE(...) ((extents){sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), {__VA_ARGS__}})
#define SCALAR ((extents){0})

int64_t count_of(const extents *shape);
int64_t count_between(const extents *shape, int begin, int end); /* of those axes alone */
void append_axis(extents *shape, int64_t length);
void append_all(extents *shape, const extents *more);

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
  int64_t offset;  /* of the first element in the buffer, in bytes */
  buffer *length;  /* NULL, or one whose middle holds the tensor's length */
  struct map *map; /* NULL, or the last of its maps */
} array;

/* Row-major, and without a buffer yet. */
array dense_array(sb_dtype type, extents shape);
bool is_dense(const array *a);

/* Gives `a` a buffer full of junk that holds all it spans, and `before` and `after` bytes more. */
void give_buffer(array *a, size_t before, size_t after);
array share_array(const array *a); /* another user of the same buffer */
void free_array(array *a);

/* The first gives `a` a length of its own, or changes the one that it has. The second takes NULL, another array's
   length, or the buffer of a count. */
void set_length(array *a, int64_t length);
void share_length(array *a, buffer *length);

/* By the host's copy of the length: how many of `most` entries count, and a view of those of axis 0. */
int64_t counted(const array *a, int64_t most);
array counted_part(const array *a);

/* A view in a shape that `a` broadcasts to. Leading axes of length 1 may be dropped. */
array broadcast_to(const array *a, const extents *shape);

/* In the host's copy, at a row-major position. */
uint8_t *element_at(const array *a, int64_t position);
long double number_at(const array *a, int64_t position);
void set_number(const array *a, int64_t position, long double x);
void copy_element(const array *to, int64_t position, const array *from, int64_t from_position);

/* These move the whole buffer. The download is from malloc. */
void upload_array(sb_context *ctx, const array *a);
uint8_t *download_buffer(const buffer *b);

/* Points into `a`, which must have been uploaded. */
sb_tensor tensor_of(const array *a);

#endif
