#include "group/boxes.h"

boxing cut_into_boxes(const int64_t *shape, int rank, int64_t most_elements) {
  boxing b = {shape, rank, rank - 1, .inner = 1};
  while (b.axis && b.inner * shape[b.axis] <= most_elements) b.inner *= shape[b.axis--];
  b.count = divide_up(shape[b.axis], most_elements / b.inner);
  b.step = divide_up(shape[b.axis], b.count);
  for (int a = 0; a < b.axis; a++) b.count *= shape[a];
  return b;
}

void find_box(const boxing *b, int64_t number, box *found) {
  found->first = found->elements = 0;
  if (number < 0 || number >= b->count) return;
  int64_t length = b->shape[b->axis], across = divide_up(length, b->step), start = number % across * b->step;
  found->rank = b->rank - b->axis;
  found->shape[0] = lesser(b->step, length - start);
  for (int a = 1; a < found->rank; a++) found->shape[a] = b->shape[b->axis + a];
  found->first = (number / across * length + start) * b->inner;
  found->elements = found->shape[0] * b->inner;
}

sb_tensor part_in_box(const boxing *b, const box *part, const sb_tensor *whole) {
  int64_t offset = whole->strides ? 0 : part->first, rest = part->first / b->inner;
  for (int a = b->axis; whole->strides && a >= 0; rest /= b->shape[a--])
    offset += rest % b->shape[a] * whole->strides[a];
  return (sb_tensor){(char *)whole->data + offset * dtype_size(whole->dtype), whole->dtype, part->rank, part->shape,
                     whole->strides ? whole->strides + b->axis : NULL};
}

bool is_row_major(const sb_tensor *t) {
  int64_t dense = 1;
  for (int a = t->rank - 1; t->strides && a >= 0; dense *= t->shape[a--]) {
    if (t->shape[a] > 1 && t->strides[a] != dense) return false;
  }
  return true;
}
