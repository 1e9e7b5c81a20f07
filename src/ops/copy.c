#include "ops/copy.h"

#include <stdlib.h>
#include <string.h>

#include "core/fold_loop.h"
#include "core/overlap.h"
#include "ops/input.h"
#include "ops/types.h"

static const int64_t no_strides[MAX_RANK];

static void plan_copy(copy_task *task, const view *out, const char *in, const int64_t *in_strides) {
  int64_t offsets[2];
  fold_loop(&task->loop, out->shape, out->rank, (const int64_t *[]){out->strides, in_strides}, 2, NO_CUT, offsets);
  task->out = out->data + offsets[COPY_OUT];
  task->in = in + offsets[COPY_IN];
  task->out_type = task->in_type = out->type;
  task->host_bytes = 0;
}

sb_status copy_view(sb_context *ctx, const view *out, const view *in) {
  if (!out->count) return SB_OK;
  copy_task task;
  plan_copy(&task, out, in->data, in->strides);
  task.in_type = in->type;
  if (is_opaque(out->type) && !in->expression) split_into_words(&task, 1);
  return ctx->backend->copy(ctx, &task);
}

sb_status fill_view(sb_context *ctx, const view *out, const void *value) {
  if (!out->count) return SB_OK;
  /* A copy, because the caller's value may be unaligned, or lie in `out`. */
  _Alignas(LARGEST_NUMBER) char small[LARGEST_NUMBER] = {0};
  size_t size = (size_t)dtype_size(out->type);
  char *own = value && size > sizeof small ? malloc(size) : small;
  if (!own) return FAIL(SB_ERROR_MEMORY, "out of memory for a value of %zu bytes", size);
  if (value) memcpy(own, value, size);
  copy_task task;
  plan_copy(&task, out, own, no_strides);
  if (is_opaque(out->type)) split_into_words(&task, value != NULL);
  task.host_bytes = value ? size : (size_t)dtype_size(task.in_type);
  sb_status status = ctx->backend->copy(ctx, &task);
  if (own != small) free(own);
  return status;
}

/* Gives `in` the shape of `out`, as NumPy does. */
static sb_status broadcast(view *in, const view *out) {
  int added = out->rank - in->rank;
  bool fits = added >= 0;
  for (int a = 0; fits && a < in->rank; a++) fits = in->shape[a] == 1 || in->shape[a] == out->shape[a + added];
  if (!fits) {
    return FAIL(SB_ERROR_ARGUMENT, "in has shape %s, which does not broadcast to out's shape %s", shape_text(in).text,
                shape_text(out).text);
  }
  for (int a = out->rank - 1; a >= 0; a--) in->strides[a] = a < added ? 0 : in->strides[a - added];
  in->rank = out->rank;
  in->shape = out->shape;
  in->count = out->count;
  return SB_OK;
}

static sb_status copy(sb_context *ctx, const sb_tensor *out_tensor, const sb_tensor *in_tensor) {
  view out, in;
  TRY(check_output("out", out_tensor, &out));
  bool is_mapped = in_tensor && in_tensor->map && !in_tensor->length;
  TRY(is_mapped ? map_input(ctx, "in", in_tensor, &in) : check_input("in", in_tensor, &in));
  TRY(check_conversion(&out, &in));
  TRY(broadcast(&in, &out));
  TRY(check_same_or_disjoint(&out, &in));
  return is_same_view(&out, &in) ? SB_OK : copy_view(ctx, &out, &in);
}

static sb_status fill(sb_context *ctx, const sb_tensor *out_tensor, const void *value) {
  view out;
  TRY(check_output("out", out_tensor, &out));
  return fill_view(ctx, &out, value);
}

sb_status sb_copy(sb_context *ctx, const sb_tensor *out, const sb_tensor *in) { RETURN_CALL(ctx, copy(ctx, out, in)); }

sb_status sb_fill(sb_context *ctx, const sb_tensor *out, const void *value) { RETURN_CALL(ctx, fill(ctx, out, value)); }
