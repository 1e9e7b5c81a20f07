#include "ops/steps.h"

#include "ops/arguments.h"
#include "ops/copy.h"
#include "ops/gather.h"
#include "ops/pack.h"

sb_status check_all_in_reach(sb_context *ctx, const view *const *views, int count) {
  for (int i = 0; i < count && !runs_on_host(ctx); i++) {
    if (!views[i] || !views[i]->count) continue;
    TRY(ctx->backend->reach(ctx, views[i]->name, views[i]->data));
    TRY(ctx->backend->reach(ctx, "a length", views[i]->length));
  }
  return SB_OK;
}

sb_status make_vector(sb_context *ctx, sb_dtype type, int64_t length, view *made) {
  made->cut_shape[0] = length;
  if (length) return make_scratch(ctx, type, made->cut_shape, 1, made);
  return check_input("scratch", &(sb_tensor){.dtype = type, .rank = 1, .shape = made->cut_shape}, made);
}

sb_status make_count(sb_context *ctx, int64_t **count) {
  void *data = NULL;
  TRY(take_scratch(ctx, sizeof **count, &data));
  *count = data;
  return SB_OK;
}

sb_status give_count(sb_context *ctx, const view *counted, int64_t *count) {
  view found;
  TRY(check_scalar_output("scratch", count, &found));
  return copy_view(ctx, counted, &found);
}

void set_moved_values(formula *f, const view *values, const view *in) {
  f->values = vector_of(values);
  f->in = vector_of(in);
  f->width = (int)dtype_size(in->type); /* of which strides are multiples */
  f->word = 1 << lowest_bit(8 | (uint64_t)f->width | (uintptr_t)values->data | (uintptr_t)in->data);
}

sb_status gather_front(sb_context *ctx, const view *out, const view *in, const view *positions, const int64_t *count) {
  view front = *out, picks = *positions;
  cut_axis(&front, 0, lesser(out->count, positions->count));
  cut_axis(&picks, 0, front.count);
  picks.length = count;
  return gather_rows(ctx, &front, in, &picks, SB_INDEX_ZERO);
}
