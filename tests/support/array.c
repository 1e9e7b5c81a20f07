#include "support/array.h"

#include <stdlib.h>

#include "reference/number.h"
#include "support/check.h"
#include "support/map.h"
#include "support/random.h"

int64_t count_between(const extents *shape, int begin, int end) {
  int64_t count = 1;
  for (int a = begin; a < end; a++) count *= shape->lengths[a];
  return count;
}

int64_t count_of(const extents *shape) { return count_between(shape, 0, shape->rank); }

void append_axis(extents *shape, int64_t length) {
  CHECK(shape->rank < MOST_AXES);
  shape->lengths[shape->rank++] = length;
}

void append_all(extents *shape, const extents *more) {
  for (int a = 0; a < more->rank; a++) append_axis(shape, more->lengths[a]);
}

array dense_array(sb_dtype type, extents shape) {
  array a = {.type = type, .shape = shape};
  int64_t stride = 1;
  for (int axis = shape.rank - 1; axis >= 0; stride *= shape.lengths[axis--]) a.strides[axis] = stride;
  return a;
}

bool is_dense(const array *a) {
  array dense = dense_array(a->type, a->shape);
  return memcmp(a->strides, dense.strides, (size_t)a->shape.rank * sizeof(int64_t)) == 0;
}

void give_buffer(array *a, size_t before, size_t after) {
  int64_t lowest = 0, end = 0, size = bytes_of(a->type);
  if (count_of(&a->shape)) {
    end = size;
    for (int axis = 0; axis < a->shape.rank; axis++) {
      int64_t reach = a->strides[axis] * (a->shape.lengths[axis] - 1) * size;
      *(reach < 0 ? &lowest : &end) += reach;
    }
  }
  a->offset = (int64_t)before - lowest;
  size_t bytes = (size_t)(a->offset + end) + after;
  a->buffer = zeroed(1, sizeof(buffer));
  *a->buffer = (buffer){.host = zeroed(bytes, 1), .size = bytes, .users = 1};
  dice d = {bytes};
  fill_with_junk(&d, a->buffer->host, bytes);
}

array share_array(const array *a) {
  if (a->buffer) a->buffer->users++;
  if (a->map) a->map->users++;
  if (a->length) a->length->users++;
  return *a;
}

static void drop_buffer(buffer *b) {
  if (!b || --b->users) return;
  if (b->device) sb_free(b->ctx, b->device);
  free(b->host);
  free(b);
}

void free_array(array *a) {
  drop_buffer(a->buffer);
  drop_buffer(a->length);
  drop_map(a->map);
  a->buffer = a->length = NULL;
  a->map = NULL;
}

static size_t length_offset(const buffer *length) { return (length->size - sizeof(int64_t)) / 2; }

void set_length(array *a, int64_t length) {
  if (!a->length) {
    array scalar = dense_array(SB_I64, SCALAR);
    give_buffer(&scalar, 0, 0);
    a->length = scalar.buffer;
  }
  memcpy(a->length->host + length_offset(a->length), &length, sizeof length);
}

void share_length(array *a, buffer *length) {
  if (length) length->users++;
  drop_buffer(a->length);
  a->length = length;
}

int64_t counted(const array *a, int64_t most) {
  int64_t length = most;
  if (a->length) memcpy(&length, a->length->host + length_offset(a->length), sizeof length);
  return length < 0 ? 0 : length < most ? length : most;
}

array counted_part(const array *a) {
  array part = *a;
  part.shape.lengths[0] = counted(a, a->shape.lengths[0]);
  return part;
}

array broadcast_to(const array *a, const extents *shape) {
  array view = *a;
  view.shape = *shape;
  view.omits_strides = false;
  for (int axis = 0; axis < shape->rank; axis++) {
    int own = axis - (shape->rank - a->shape.rank);
    view.strides[axis] = own < 0 || a->shape.lengths[own] == 1 ? 0 : a->strides[own];
  }
  return view;
}

uint8_t *element_at(const array *a, int64_t position) {
  int64_t index = 0;
  for (int axis = a->shape.rank - 1; position; axis--) {
    int64_t length = a->shape.lengths[axis], rest = position < length ? 0 : position / length;
    index += (position - rest * length) * a->strides[axis];
    position = rest;
  }
  return a->buffer->host + (a->offset + index * bytes_of(a->type));
}

long double number_at(const array *a, int64_t position) { return value_at(a->type, element_at(a, position)).real; }

void set_number(const array *a, int64_t position, long double x) {
  store_value(a->type, element_at(a, position), (exact){x});
}

void copy_element(const array *to, int64_t position, const array *from, int64_t from_position) {
  memmove(element_at(to, position), element_at(from, from_position), (size_t)bytes_of(to->type));
}

static void upload_buffer(sb_context *ctx, buffer *b) {
  if (!b) return;
  if (!b->ctx) {
    b->ctx = ctx;
    CHECK_OK(sb_alloc(ctx, (void **)&b->device, b->size));
  }
  CHECK_OK(sb_upload(ctx, b->device, b->host, b->size));
}

static void upload_source(const array *source, void *ctx) { upload_buffer(ctx, source->buffer); }

void upload_array(sb_context *ctx, const array *a) {
  visit_sources(a, upload_source, ctx);
  upload_buffer(ctx, a->length);
}

uint8_t *download_buffer(const buffer *b) {
  uint8_t *copy = zeroed(b->size, 1);
  CHECK_OK(sb_download(b->ctx, copy, b->device, b->size));
  return copy;
}

sb_tensor tensor_of(const array *a) {
  if (!a->buffer && !a->map) return (sb_tensor){0};
  return (sb_tensor){.data = a->buffer && a->buffer->device ? a->buffer->device + a->offset : NULL,
                     .dtype = a->type,
                     .rank = a->shape.rank,
                     .shape = a->shape.lengths,
                     .strides = a->omits_strides ? NULL : a->strides,
                     .map = given_map(a->map),
                     .length = a->length ? (const int64_t *)(a->length->device + length_offset(a->length)) : NULL};
}
