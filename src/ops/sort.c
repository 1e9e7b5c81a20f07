#include "ops/sort.h"

#include "core/overlap.h"
#include "ops/arguments.h"
#include "ops/input.h"
#include "ops/offsets.h"
#include "ops/sort_rows.h"
#include "ops/types.h"

typedef enum payload { KEYS_ALONE, POSITIONS, VALUES } payload;

/* The arguments of any of the six sorts. `moved` is the positions or values_out. */
typedef struct sort_call {
  payload payload;
  const sb_tensor *sorted, *moved, *keys, *values;
  int axis;
  uint32_t flags;
  bool segmented;
  const sb_tensor *offsets;
} sort_call;

typedef struct sorting {
  view *sorted, *moved, *values; /* NULL, or among `given` */
  view keys, offsets, given[3];
  int axis;
  segments cuts;
  sort_task task;
} sorting;

static sb_status check_key_bits(const view *keys, uint32_t flags, sort_task *task) {
  TRY(check_flags(flags, SB_DESCENDING | SB_KEY_BITS(255, 255), "SB_DESCENDING and SB_KEY_BITS"));
  *task = order_of(keys->type, flags);
  const int bits = 8 * SIZE_OF(keys->type);
  if (task->low_bit < task->high_bit && task->high_bit <= bits) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "flags has SB_KEY_BITS(%d, %d), but %s has type %s, which needs low < high <= %d",
              task->low_bit, task->high_bit, keys->name, dtype_text(keys->type).text, bits);
}

/* `own` is the input that `out` may be, if any. */
static sb_status check_result(const sorting *s, const sort_call *call, const char *name, const sb_tensor *tensor,
                              const view *own, view *out) {
  TRY(check_limited_output(name, tensor, out));
  TRY(drop_output_length(out, s->keys.length, s->values ? "the length of keys" : "in's length"));
  TRY(own ? check_same_type(out, own) : check_index_range(out, s->keys.shape[s->axis] - 1, "positions"));
  TRY(check_same_shape(out, &s->keys));
  const view *inputs[] = {&s->keys, s->values, call->segmented ? &s->offsets : NULL};
  for (int i = 0; i < 3; i++) {
    if (inputs[i]) TRY((inputs[i] == own ? check_same_or_disjoint : check_disjoint)(out, inputs[i]));
  }
  return SB_OK;
}

static sb_status check_sort(sb_context *ctx, sorting *s, const sort_call *call) {
  static const char *const sorted_names[] = {[KEYS_ALONE] = "out", [POSITIONS] = "sorted", [VALUES] = "keys_out"};
  s->sorted = call->sorted || call->payload == KEYS_ALONE ? &s->given[0] : NULL;
  s->moved = call->payload != KEYS_ALONE ? &s->given[1] : NULL;
  s->values = call->payload == VALUES ? &s->given[2] : NULL;
  s->axis = call->axis;
  TRY(check_limited_input(ctx, s->values ? "keys" : "in", call->keys, &s->keys));
  TRY(check_ordered(&s->keys, "a sort"));
  TRY(check_key_bits(&s->keys, call->flags, &s->task));
  TRY(call->segmented ? check_vector(&s->keys) : check_axis(&s->keys, &s->axis));
  if (call->segmented) TRY(check_offsets(ctx, call->offsets, false, &s->offsets));
  if (s->values) TRY(check_companion(ctx, "values", call->values, &s->keys, s->values));
  if (s->sorted) TRY(check_result(s, call, sorted_names[call->payload], call->sorted, &s->keys, s->sorted));
  if (s->moved) TRY(check_result(s, call, s->values ? "values_out" : "positions", call->moved, s->values, s->moved));
  return s->sorted && s->moved ? check_disjoint(s->sorted, s->moved) : SB_OK;
}

static void settle_lengths(const sb_context *ctx, sorting *s) {
  if (!s->keys.length) return;
  settle_length(ctx, &s->keys);
  view *others[] = {s->sorted, s->moved, s->values};
  for (int i = 0; i < 3; i++) {
    if (others[i]) cut_axis(others[i], 0, s->keys.shape[0]);
  }
}

/* `offsets` may be NULL. */
static sb_status run(sb_context *ctx, sorting *s, const view *offsets) {
  settle_lengths(ctx, s);
  s->task.rows = 1;
  s->task.length = s->keys.shape[s->axis];
  if (offsets) {
    s->cuts = settle_segments(ctx, offsets);
    if (!s->cuts.count) return SB_OK;
    s->task.segments = &s->cuts;
  }
  if (!s->keys.count) return offsets ? ctx->backend->sort(ctx, &s->task) : SB_OK; /* which checks the offsets */
  return sort_views(ctx, &s->task, (const view *[]){&s->keys, s->sorted, s->moved, s->values}, s->axis);
}

static view *copy_if_given(view *copy, const view *v) {
  if (!v) return NULL;
  *copy = *v;
  copy->length = NULL;
  return copy;
}

sb_status sort_vector(sb_context *ctx, const view *keys, int bits, const view *moved, const view *values) {
  sorting s = {.keys = *keys, .task = {.type = keys->type, .high_bit = bits}};
  s.sorted = copy_if_given(&s.given[0], keys);
  s.moved = copy_if_given(&s.given[1], moved);
  s.values = copy_if_given(&s.given[2], values);
  int kept = ctx->scratch_count;
  TRY(run(ctx, &s, NULL));
  release_scratch(ctx, kept);
  return SB_OK;
}

static sb_status sort(sb_context *ctx, const sort_call *call) {
  sorting s;
  TRY(check_sort(ctx, &s, call));
  return run(ctx, &s, call->segmented ? &s.offsets : NULL);
}

sb_status sb_sort(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, int axis, uint32_t flags) {
  RETURN_CALL(ctx, sort(ctx, &(sort_call){KEYS_ALONE, out, NULL, in, NULL, axis, flags}));
}

sb_status sb_argsort(sb_context *ctx, const sb_tensor *positions, const sb_tensor *sorted, const sb_tensor *in,
                     int axis, uint32_t flags) {
  RETURN_CALL(ctx, sort(ctx, &(sort_call){POSITIONS, sorted, positions, in, NULL, axis, flags}));
}

sb_status sb_sort_pairs(sb_context *ctx, const sb_tensor *keys_out, const sb_tensor *values_out, const sb_tensor *keys,
                        const sb_tensor *values, int axis, uint32_t flags) {
  RETURN_CALL(ctx, sort(ctx, &(sort_call){VALUES, keys_out, values_out, keys, values, axis, flags}));
}

sb_status sb_segment_sort(sb_context *ctx, const sb_tensor *out, const sb_tensor *in, const sb_tensor *offsets,
                          uint32_t flags) {
  RETURN_CALL(ctx, sort(ctx, &(sort_call){KEYS_ALONE, out, NULL, in, NULL, 0, flags, true, offsets}));
}

sb_status sb_segment_argsort(sb_context *ctx, const sb_tensor *positions, const sb_tensor *sorted, const sb_tensor *in,
                             const sb_tensor *offsets, uint32_t flags) {
  RETURN_CALL(ctx, sort(ctx, &(sort_call){POSITIONS, sorted, positions, in, NULL, 0, flags, true, offsets}));
}

sb_status sb_segment_sort_pairs(sb_context *ctx, const sb_tensor *keys_out, const sb_tensor *values_out,
                                const sb_tensor *keys, const sb_tensor *values, const sb_tensor *offsets,
                                uint32_t flags) {
  RETURN_CALL(ctx, sort(ctx, &(sort_call){VALUES, keys_out, values_out, keys, values, 0, flags, true, offsets}));
}
