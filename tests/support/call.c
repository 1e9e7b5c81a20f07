#include "support/call.h"

#include <malloc.h>
#include <stdlib.h>

#include "operations/definition.h"
#include "support/check.h"

bool has_array(const call *c, int place) {
  return place < c->count && (c->arrays[place].buffer || c->arrays[place].map);
}

bool has_maps(const call *c) {
  for (int i = 0; i < c->count; i++) {
    if (c->arrays[i].map) return true;
  }
  return false;
}

bool reaches(const call *c, int place, int64_t entry) {
  return has_array(c, place) && entry < c->arrays[place].shape.lengths[0];
}

bool is_output(const call *c, int place) {
  return place == OUT || (place < MOST_PLACES && definitions[c->operation]->more_outputs & AT(place));
}

bool takes_length(const call *c, int place) {
  if (c->operation == GATHER && place == IN && c->axis % c->arrays[IN].shape.rank != 0) return false;
  return place < MOST_PLACES && definitions[c->operation]->with_length & AT(place);
}

array *put_array(call *c, int place, array a) {
  CHECK(!has_array(c, place));
  size_t bytes = ((size_t)place + 1) * sizeof a;
  if (!c->arrays || (place >= c->count && malloc_usable_size(c->arrays) < bytes)) {
    array *grown = realloc(c->arrays, 2 * bytes); /* a sanitizer's realloc always copies */
    CHECK(grown);
    c->arrays = grown;
  }
  while (c->count <= place) c->arrays[c->count++] = (array){0};
  c->arrays[place] = a;
  return &c->arrays[place];
}

array *put_dense(call *c, int place, sb_dtype type, extents shape) {
  size_t guard = is_output(c, place) ? GUARD_BYTES : 0;
  array a = dense_array(type, shape);
  give_buffer(&a, guard, guard);
  return put_array(c, place, a);
}

array *put_matrix(call *c, int place, sb_dtype type, int64_t rows, int64_t width, bool by_columns) {
  array *a = put_dense(c, place, type, SHAPE(rows, width));
  if (by_columns) a->strides[0] = 1, a->strides[1] = rows, a->omits_strides = false;
  return a;
}

array *put_strided(call *c, int place, sb_dtype type, extents shape, const int64_t *strides) {
  array view = dense_array(type, shape);
  for (int a = 0; a < shape.rank; a++) view.strides[a] = strides[a];
  view.omits_strides = false;
  const size_t guard = place == OUT ? GUARD_BYTES : 0;
  give_buffer(&view, guard, guard);
  return put_array(c, place, view);
}

array *add_array(call *c, array a) { return put_array(c, c->count, a); }
array *add_dense(call *c, sb_dtype type, extents shape) { return put_dense(c, c->count, type, shape); }

void free_call(call *c) {
  for (int i = 0; i < c->count; i++) free_array(&c->arrays[i]);
  free(c->arrays);
  free(c->edges);
  c->arrays = NULL;
  c->edges = NULL;
  c->count = 0;
}

call harmonic_call(operation o, int64_t length) {
  call c = {.operation = o, .op = SB_SUM, .axis_count = o == REDUCE ? -1 : 0};
  add_dense(&c, SB_F32, o == REDUCE ? SCALAR : SHAPE(length));
  const array *in = add_dense(&c, SB_F32, SHAPE(length));
  for (int64_t i = 0; i < length; i++) set_number(in, i, 1.0F / (float)(i + 1));
  return c;
}

bool reduces_axis(const call *c, int rank, int axis) {
  for (int i = 0; i < c->axis_count; i++) {
    if (c->axes[i] == axis || c->axes[i] == axis - rank) return true;
  }
  return c->axis_count < 0;
}

void upload_call(sb_context *ctx, const call *c) {
  for (int i = 0; i < c->count; i++) upload_array(ctx, &c->arrays[i]);
}

sb_status issue_with(sb_context *ctx, const call *c, const sb_tensor *tensors) {
  return definitions[c->operation]->issue(ctx, c, tensors);
}

sb_status issue_call(sb_context *ctx, const call *c) {
  sb_tensor *tensors = zeroed((size_t)c->count, sizeof *tensors);
  for (int i = 0; i < c->count; i++) tensors[i] = tensor_of(&c->arrays[i]);
  sb_status status = issue_with(ctx, c, tensors);
  free(tensors);
  return status;
}

int64_t run_reference(const call *c) {
  if (!has_maps(c)) return definitions[c->operation]->reference(c);
  call plain = *c;
  int64_t bad_row = NO_ERROR;
  plain.arrays = zeroed((size_t)c->count, sizeof(array));
  for (int i = 0; i < c->count; i++) plain.arrays[i] = mapped_values(&c->arrays[i], &bad_row);
  int64_t first_bad = either_fault(bad_row, run_reference(&plain));
  plain.edges = NULL;
  free_call(&plain);
  return first_bad;
}
