#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/fold.h"
#include "core/overlap.h"
#include "ops/copy.h"
#include "ops/input.h"
#include "ops/types.h"

enum { TABLE_ON_STACK = 4096 }; /* bytes: 128 dense inputs need no malloc */

static sb_status check_named(const char *name, const view *out, const sb_tensor *tensor, view *in) {
  TRY(check_input(name, tensor, in));
  TRY(check_combination(out, in, SB_SUM));
  if (!has_shape(in, out->shape, out->rank)) {
    return FAIL(SB_ERROR_ARGUMENT, "%s has shape %s, but must have out's shape %s", name, shape_text(in).text,
                shape_text(out).text);
  }
  return check_same_or_disjoint(out, in);
}

/* The name costs more than the check, so it is only made for a message. */
static sb_status check_addend(const view *out, const sb_tensor *inputs, int64_t i, view *in) {
  if (check_named("", out, &inputs[i], in) == SB_OK) return SB_OK;
  char name[32];
  snprintf(name, sizeof name, "inputs[%" PRId64 "]", i);
  sb_status status = check_named(name, out, &inputs[i], in);
  in->name = "";
  return status;
}

static inline bool are_equal(const int64_t *a, const int64_t *b, int count) {
  bool equal = a == b || (a && b);
  for (int i = 0; equal && a != b && i < count; i++) equal = a[i] == b[i];
  return equal;
}

/* Most inputs differ from the one before, or from the output, in their address alone, and need no other check. */
static inline bool is_laid_alike(const sb_tensor *t, const sb_tensor *checked) {
  return t->dtype == checked->dtype && t->rank == checked->rank && !t->length && !(t->reserved[0] | t->reserved[1]) &&
         are_equal(t->shape, checked->shape, t->rank) && are_equal(t->strides, checked->strides, t->rank);
}

/* Whether `layout` would be a good view at that address too, and well clear of `out`. */
static bool can_move(const view *layout, const void *data, const view *out) {
  uintptr_t address = (uintptr_t)data, out_address = (uintptr_t)out->data;
  if ((intptr_t)address <= -layout->low || address & (uintptr_t)(SIZE_OF(layout->type) - 1)) return false;
  return address + (uintptr_t)layout->high <= out_address + (uintptr_t)out->low ||
         address + (uintptr_t)layout->low >= out_address + (uintptr_t)out->high;
}

/* `table` has room for the addends and, after them, their strides. */
static sb_status add_folded(sb_context *ctx, add_n_task *task, const folding *f, const sb_tensor *out,
                            const sb_tensor *inputs, void *table) {
  addend *addends = table;
  int64_t *strides = (int64_t *)(addends + task->count);
  const sb_tensor *last = out;
  addend folded = {task->out, task->out_type, task->loop.strides[0]};
  for (int64_t i = 0; i < task->count; last = &inputs[i++]) {
    if (is_laid_alike(&inputs[i], last)) {
      folded.data = (const char *)inputs[i].data + (folded.data - (const char *)last->data);
    } else {
      view in;
      TRY(check_input("", &inputs[i], &in));
      folded = (addend){in.data + folded_strides(f, in.strides, strides), in.type, strides};
      strides += task->loop.rank;
    }
    addends[i] = folded;
  }
  task->inputs = addends;
  return ctx->backend->add_n(ctx, task);
}

static sb_status add_n(sb_context *ctx, const sb_tensor *out_tensor, const sb_tensor *inputs, int64_t count);

/* Gives each mapped input a dense stand-in. All share one block of scratch, since a call has few. */
static sb_status evaluate_maps(sb_context *ctx, const view *out, const sb_tensor *inputs, int64_t count,
                               sb_tensor *plain) {
  int64_t bytes = 0;
  char *scratch = NULL, name[32];
  view in;
  for (int64_t i = 0; i < count; i++) {
    const sb_tensor *t = &inputs[i];
    plain[i] = !t->map ? *t : (sb_tensor){mapped_origin(0), t->map->dtype, t->rank, t->shape, .length = t->length};
    TRY(check_addend(out, plain, i, &in));
    if (t->map) bytes = lesser(bytes + (int64_t)padded_bytes((size_t)in.high), LARGEST_TENSOR);
  }
  if (out->count) TRY(take_scratch(ctx, (size_t)bytes, (void **)&scratch));
  for (int64_t i = 0, kept = ctx->scratch_count; i < count; i++) {
    if (!inputs[i].map) continue;
    snprintf(name, sizeof name, "inputs[%" PRId64 "]", i);
    TRY(evaluate_into(ctx, name, &inputs[i], scratch, &in));
    release_scratch(ctx, (int)kept);
    plain[i].data = scratch;
    if (out->count) scratch += padded_bytes((size_t)in.high);
  }
  return SB_OK;
}

static sb_status add_mapped(sb_context *ctx, const sb_tensor *out_tensor, const view *out, const sb_tensor *inputs,
                            int64_t count) {
  sb_tensor *plain = malloc((size_t)count * sizeof *plain);
  if (!plain) return FAIL(SB_ERROR_MEMORY, "out of memory for a table of %" PRId64 " inputs", count);
  sb_status status = evaluate_maps(ctx, out, inputs, count, plain);
  if (status == SB_OK) status = add_n(ctx, out_tensor, plain, count);
  free(plain);
  return status;
}

static sb_status add_n(sb_context *ctx, const sb_tensor *out_tensor, const sb_tensor *inputs, int64_t count) {
  view out, in;
  folding f;
  TRY(check_output("out", out_tensor, &out));
  if (is_opaque(out.type)) {
    return FAIL(SB_ERROR_TYPE, "out has type %s, but opaque elements cannot be combined", dtype_text(out.type).text);
  }
  if (count < 0 || count > INT32_MAX) {
    return FAIL(SB_ERROR_ARGUMENT, "count is %" PRId64 ", but must be 0 to 2^31 - 1", count);
  }
  if (count && !inputs) return FAIL(SB_ERROR_ARGUMENT, "inputs is NULL, but count is %" PRId64, count);
  order_axes(&f, out.shape, all_axes(out.rank), out.strides);
  admit(&f, out.strides);
  const view *layout = &out;
  for (int64_t i = 0; i < count; i++) {
    if (inputs[i].map) return add_mapped(ctx, out_tensor, &out, inputs, count);
    if (is_laid_alike(&inputs[i], i ? &inputs[i - 1] : out_tensor) && can_move(layout, inputs[i].data, &out)) continue;
    TRY(check_addend(&out, inputs, i, &in));
    layout = &in;
    admit(&f, in.strides);
  }
  if (!count || !out.count) return fill_view(ctx, &out, NULL);

  add_n_task task;
  task.count = count;
  task.out_type = out.type;
  task.loop.rank = folded_shape(&f, task.loop.shape);
  task.out = out.data + folded_strides(&f, out.strides, task.loop.strides[0]);
  _Alignas(addend) char small[TABLE_ON_STACK];
  size_t bytes = (size_t)count * (sizeof(addend) + (size_t)task.loop.rank * sizeof(int64_t));
  void *table = bytes > sizeof small ? malloc(bytes) : small;
  if (!table) return FAIL(SB_ERROR_MEMORY, "out of memory for a table of %" PRId64 " inputs", count);
  sb_status status = add_folded(ctx, &task, &f, out_tensor, inputs, table);
  if (table != small) free(table);
  return status;
}

sb_status sb_add_n(sb_context *ctx, const sb_tensor *out, const sb_tensor *inputs, int64_t count) {
  RETURN_CALL(ctx, add_n(ctx, out, inputs, count));
}
