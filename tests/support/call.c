#include "support/call.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/dtype.h"
#include "support/check.h"

const char *const function_names[OPERATIONS] = {"sb_scan",  "sb_reduce", "sb_argmin", "sb_argmax",
                                                "sb_add_n", "sb_fill",   "sb_copy",   "sb_gather"};

array *add_array(call *c, array a) {
  array *grown = realloc(c->arrays, ((size_t)c->count + 1) * sizeof a);
  CHECK(grown);
  c->arrays = grown;
  c->arrays[c->count] = a;
  return &c->arrays[c->count++];
}

array *add_dense(call *c, sb_dtype type, extents shape) {
  size_t guard = c->count == OUT || (c->operation == GATHER && c->count == FIRST_BAD) ? GUARD_BYTES : 0;
  array a = dense_array(type, shape);
  give_buffer(&a, guard, guard);
  return add_array(c, a);
}

void free_call(call *c) {
  for (int i = 0; i < c->count; i++) free_array(&c->arrays[i]);
  free(c->arrays);
  c->arrays = NULL;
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
  const sb_tensor *out = &tensors[OUT], *in = &tensors[IN];
  switch (c->operation) {
    case SCAN: return sb_scan(ctx, out, in, c->axis, c->op, c->flags);
    case REDUCE: return sb_reduce(ctx, out, in, c->axes, c->axis_count, c->op);
    case ARGMIN: return sb_argmin(ctx, out, in, c->axes, c->axis_count);
    case ARGMAX: return sb_argmax(ctx, out, in, c->axes, c->axis_count);
    case ADD_N: return sb_add_n(ctx, out, in, c->count - IN);
    case FILL: return sb_fill(ctx, out, c->count > IN ? element_at(&c->arrays[IN], 0) : NULL);
    case COPY: return sb_copy(ctx, out, in);
    default:
      return sb_gather(ctx, out, in, &tensors[INDICES], c->axis, c->batch_dims, c->mode,
                       c->count > FIRST_BAD ? tensors[FIRST_BAD].data : NULL);
  }
}

sb_status issue_call(sb_context *ctx, const call *c) {
  sb_tensor *tensors = zeroed((size_t)c->count, sizeof *tensors);
  for (int i = 0; i < c->count; i++) tensors[i] = tensor_of(&c->arrays[i]);
  sb_status status = issue_with(ctx, c, tensors);
  free(tensors);
  return status;
}

static void print_tuple(const char *name, const int64_t *values, int count) {
  printf(" %s (", name);
  for (int i = 0; i < count; i++) printf("%s%" PRId64, i ? ", " : "", values[i]);
  printf(")");
}

static void print_array(const call *c, int place) {
  const array *a = &c->arrays[place];
  printf("  %s %d: %s", place == OUT ? "output" : "array", place, dtype_text(a->type).text);
  print_tuple("shape", a->shape.lengths, a->shape.rank);
  print_tuple(a->omits_strides ? "strides NULL for" : "strides", a->strides, a->shape.rank);
  printf(" at byte %" PRId64 " of %zu", a->offset, a->buffer->size);
  puts(place != OUT && a->buffer == c->arrays[OUT].buffer ? " of the output's buffer" : "");
}

void print_call(const call *c) {
  static const char *const ops[] = {"none", "SB_SUM", "SB_PROD", "SB_MIN", "SB_MAX"};
  static const char *const modes[] = {"ERROR", "ZERO", "CLAMP", "WRAP"};
  printf("  %s", function_names[c->operation]);
  if (c->operation == SCAN || c->operation == REDUCE) printf(" %s", ops[c->op]);
  if (c->operation == SCAN || c->operation == GATHER) printf(" axis %d", c->axis);
  if (c->operation == GATHER) printf(" batch_dims %d SB_INDEX_%s", c->batch_dims, modes[c->mode]);
  if (c->flags & SB_EXCLUSIVE) printf(" SB_EXCLUSIVE");
  if (c->flags & SB_REVERSE) printf(" SB_REVERSE");
  if (c->flags & SB_INCLUDE_INITIAL) printf(" SB_INCLUDE_INITIAL");
  if (c->axis_count < 0) printf(" all axes");
  for (int i = 0; i < c->axis_count; i++) printf("%s %d", i ? "," : " axes", c->axes[i]);
  putchar('\n');
  for (int i = 0; i < c->count; i++) print_array(c, i);
}
