#include "core/fold.h"

#include "core/fold_loop.h"

void order_axes(folding *f, const int64_t *shape, axis_set chosen, const int64_t *lead) {
  f->count = 0;
  for (; chosen; chosen &= chosen - 1) {
    int axis = __builtin_ctzll(chosen);
    if (shape[axis] == 1) continue;
    int at = f->count++;
    for (; lead && at && coarseness(lead[f->axes[at - 1].axis]) < coarseness(lead[axis]); at--) {
      f->axes[at] = f->axes[at - 1];
    }
    f->axes[at] = (struct folded_axis){axis, lead && lead[axis] < 0, true, shape[axis]};
  }
  if (f->count) f->axes[0].joins = false;
}

void put_axis_0_first(folding *f) {
  int at = 0;
  while (at < f->count && f->axes[at].axis) at++;
  if (at == f->count) return;
  struct folded_axis first = {0, false, false, f->axes[at].length};
  for (; at; at--) {
    f->axes[at] = f->axes[at - 1];
    f->axes[at].joins = true;
  }
  f->axes[0] = first;
}

static int64_t step_along(const struct folded_axis *a, const int64_t *strides) {
  return a->backward ? -strides[a->axis] : strides[a->axis];
}

void admit(folding *f, const int64_t *strides) {
  for (int i = 1; i < f->count; i++) {
    f->axes[i].joins &= step_along(&f->axes[i - 1], strides) == step_along(&f->axes[i], strides) * f->axes[i].length;
  }
}

int count_loops(const folding *f) {
  int loops = 0;
  for (int i = 0; i < f->count; i++) loops += !f->axes[i].joins;
  return loops;
}

int folded_shape(const folding *f, int64_t *shape) {
  int last = 0;
  shape[0] = 1;
  for (int i = 0; i < f->count; i++) {
    if (i && !f->axes[i].joins) shape[++last] = 1;
    shape[last] *= f->axes[i].length;
  }
  return last + 1;
}

int64_t folded_strides(const folding *f, const int64_t *strides, int64_t *folded) {
  int64_t offset = 0;
  int last = 0;
  folded[0] = 0;
  for (int i = 0; i < f->count; i++) {
    const struct folded_axis *a = &f->axes[i];
    last += i && !a->joins;
    folded[last] = step_along(a, strides);
    if (a->backward) offset += strides[a->axis] * (a->length - 1);
  }
  return offset;
}

int64_t lay_densely(view *v, const folding *f, int64_t stride) {
  for (int i = f->count - 1; i >= 0; i--) {
    const struct folded_axis *a = &f->axes[i];
    v->strides[a->axis] = a->backward ? -stride : stride;
    if (a->backward) v->data += stride * (a->length - 1);
    stride *= a->length;
  }
  return stride;
}

void copy_of_lines(const lines *l, copy_task *copy) {
  const int64_t shape[] = {l->outer, l->length, l->inner};
  const int64_t out[] = {l->out.outer, l->out.axis, l->out.inner}, in[] = {l->in.outer, l->in.axis, l->in.inner};
  int64_t offsets[2];
  *copy = (copy_task){.out_type = l->out.type, .in_type = l->in.type};
  fold_loop(&copy->loop, shape, 3, (const int64_t *[]){out, in}, 2, NO_CUT, offsets);
  copy->out = l->out.data + offsets[COPY_OUT];
  copy->in = l->in.data + offsets[COPY_IN];
}

int64_t interleaved_spacing(const add_n_task *task, int64_t near) {
  const addend *inputs = task->inputs;
  const int64_t spacing = task->count > 1 ? (intptr_t)inputs[1].data - (intptr_t)inputs[0].data : 0;
  if (magnitude(spacing) >= near) return 0;
  for (int64_t i = 1; i < task->count; i++) {
    if ((intptr_t)inputs[i].data - (intptr_t)inputs[i - 1].data != spacing) return 0;
    if (inputs[i].type != inputs[0].type || inputs[i].strides != inputs[0].strides) return 0;
  }
  for (int a = 0; a < task->loop.rank; a++) {
    const int64_t stride = magnitude(inputs[0].strides[a]);
    if (stride < magnitude(spacing) * task->count && stride * task->loop.shape[a] > magnitude(spacing)) return 0;
  }
  return spacing;
}

void split_into_words(copy_task *task, int64_t step) {
  loop *l = &task->loop;
  int64_t size = dtype_size(task->out_type);
  uint64_t bits = 8 | (uint64_t)size | (uintptr_t)task->out | (uintptr_t)task->in; /* strides are multiples of size */
  int64_t word = (int64_t)(bits & -bits), words = size / word;
  task->out_type = task->in_type = SB_U8 + __builtin_ctzll(bits);
  if (words == 1) return;
  int last = l->rank - 1;
  if (l->shape[last] > 1 && (l->strides[COPY_OUT][last] != size || l->strides[COPY_IN][last] != size * step)) {
    last = l->rank++; /* there is room, because at most 60 axes can be longer than 1 */
    l->shape[last] = 1;
  }
  l->shape[last] *= words;
  l->strides[COPY_OUT][last] = word;
  l->strides[COPY_IN][last] = word * step;
}
