#include "ops/pieces.h"

#include "element/key.h"
#include "ops/steps.h"

int64_t need_of_piece(const batch *row, int64_t whole) {
  return (int64_t)((double)whole * (double)row->piece / (double)row->views[0]->count) + 1;
}

void cut_piece(slices *piece, const batch *row, int64_t first, int64_t count) {
  const int axis = row->order.axis;
  piece->batch = *row;
  piece->batch.piece = 0;
  for (int i = 0; i < BATCH_VIEWS; i++) {
    if (!row->views[i]) continue;
    view *v = &piece->views[i];
    *v = *row->views[i];
    v->data += first * v->strides[axis];
    v->length = NULL;
    cut_axis(v, axis, lesser(count, v->shape[axis]));
    piece->batch.views[i] = v;
  }
}

sb_status make_pair(sb_context *ctx, const batch *row, const view *const like[2], int64_t count, view made[2]) {
  for (int i = 0; i < 2; i++) {
    view *v = &made[i];
    v->data = NULL;
    if (!like[i]) continue;
    *v = *like[i];
    v->length = NULL;
    cut_axis(v, row->order.axis, count);
    void *data = NULL;
    TRY(take_scratch(ctx, (size_t)(count * dtype_size(v->type)), &data));
    TRY(check_input("scratch", &(sb_tensor){data, v->type, v->rank, v->shape}, v));
  }
  return SB_OK;
}

merge_vectors vectors_of(const view *keys, const view *values, int axis) {
  if (!values || !values->data) return (merge_vectors){keys->data, NULL, keys->strides[axis]};
  return (merge_vectors){keys->data, values->data, keys->strides[axis], values->strides[axis]};
}

sb_status run_merge(sb_context *ctx, const sort_task *sort, int64_t value_size, merge_task *task) {
  const int type = (int)sort->type;
  const uintptr_t addresses =
      (uintptr_t)task->out.values | (uintptr_t)task->left.values | (uintptr_t)task->right.values;
  task->type = IS_SIGNED(type) ? type - TYPE_I8 + TYPE_U8 : type;
  task->flip = (IS_SIGNED(type) ? sign_bit_of(type) : 0) ^ (sort->descending ? ~(u64)0 : 0);
  task->mask = ~(u64)0 >> (64 - (sort->high_bit - sort->low_bit)) << sort->low_bit;
  task->width = (int)value_size; /* of which strides are multiples */
  task->word = 1 << lowest_bit(8 | (uint64_t)value_size | addresses);
  return ctx->backend->merge(ctx, task);
}
