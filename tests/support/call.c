#include "support/call.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/dtype.h"
#include "operations/definition.h"
#include "support/check.h"
#include "support/operators.h"

bool has_array(const call *c, int place) { return place < c->count && c->arrays[place].buffer; }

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
  if (place >= c->count) {
    array *grown = realloc(c->arrays, ((size_t)place + 1) * sizeof a);
    CHECK(grown);
    c->arrays = grown;
    while (c->count <= place) c->arrays[c->count++] = (array){0};
  }
  c->arrays[place] = a;
  return &c->arrays[place];
}

array *put_dense(call *c, int place, sb_dtype type, extents shape) {
  size_t guard = is_output(c, place) ? GUARD_BYTES : 0;
  array a = dense_array(type, shape);
  give_buffer(&a, guard, guard);
  return put_array(c, place, a);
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

int64_t run_reference(const call *c) { return definitions[c->operation]->reference(c); }

static void print_tuple(const char *name, const int64_t *values, int count) {
  printf(" %s (", name);
  for (int i = 0; i < count; i++) printf("%s%" PRId64, i ? ", " : "", values[i]);
  printf(")");
}

static void print_array(const call *c, int place) {
  const array *a = &c->arrays[place];
  const char *name = place < MOST_PLACES ? definitions[c->operation]->names[place] : NULL;
  printf("  array %d, %s: %s", place, name ? name : "another", dtype_text(a->type).text);
  print_tuple("shape", a->shape.lengths, a->shape.rank);
  print_tuple(a->omits_strides ? "strides NULL for" : "strides", a->strides, a->shape.rank);
  printf(" at byte %" PRId64 " of %zu", a->offset, a->buffer->size);
  if (a->length) printf(", length %" PRId64, counted(a, INT64_MAX));
  for (int other = 0; other < place; other++) {
    if (a->buffer == c->arrays[other].buffer) printf(", in the buffer of array %d", other);
  }
  putchar('\n');
}

static void print_flags(uint32_t flags) {
  static const char *const names[] = {"EXCLUSIVE",  "REVERSE",  "INCLUDE_INITIAL", "CLAMP",
                                      "DESCENDING", "SMALLEST", "BY_APPEARANCE",   "UNIQUE_INDICES"};
  for (int bit = 0; bit < (int)(sizeof names / sizeof *names); bit++) {
    if (flags >> bit & 1) printf(" SB_%s", names[bit]);
  }
  if (flags >> 16) printf(" SB_KEY_BITS(%d, %d)", (int)(flags >> 16 & 255), (int)(flags >> 24));
}

void print_call(const call *c) {
  static const char *const modes[] = {"ERROR", "ZERO", "CLAMP", "WRAP"};
  printf("  %s", function_names[c->operation]);
  if (c->op) printf(" %s", operator_name(c->op));
  if (c->axis) printf(" axis %d", c->axis);
  if (c->batch_dims) printf(" batch_dims %d", c->batch_dims);
  if (c->mode) printf(" SB_INDEX_%s", modes[c->mode]);
  if (c->column_count) printf(" column_count %" PRId64, c->column_count);
  print_flags(c->flags);
  if (c->side == SB_SIDE_RIGHT) printf(" SB_SIDE_RIGHT");
  if (c->low != c->high) printf(" from %.17g to %.17g", c->low, c->high);
  if (c->axis_count < 0) printf(" all axes");
  for (int i = 0; i < c->axis_count; i++) printf("%s %d", i ? "," : " axes", c->axes[i]);
  putchar('\n');
  for (int i = 0; i < c->count; i++) {
    if (has_array(c, i)) print_array(c, i);
  }
}
