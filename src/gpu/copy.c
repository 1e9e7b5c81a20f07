#include <string.h>

#include "core/fold.h"
#include "gpu/walk_plan.h"

extern const kernel_source copy_source, transpose_source, write_source;

enum {
  OPERANDS = 2,
  LEAST_TURNED = 8,  /* a shorter row of the output is read from so few places that a plain copy does as well */
  CACHED_EACH = 2,   /* elements for each thread: a block of a plain copy turns a matrix of so few in its cache */
  MOST_ITEMS = 8,    /* of a thread */
  LEAST_CUT_ROW = 8, /* packs: in a shorter row that is not aligned, too many would be cut */
};

/* The axis other than the last along which the input is finest, if that makes this a transpose; else -1. */
static int turned_axis(const gpu_tuning *t, const loop *l) {
  const int64_t *strides = l->strides[COPY_IN];
  int last = l->rank - 1, finest = last;
  for (int a = 0; a < last; a++) {
    if (strides[a] && magnitude(strides[a]) < magnitude(strides[finest])) finest = a;
  }
  if (finest == last || l->shape[last] < LEAST_TURNED) return -1;
  return l->shape[finest] * l->shape[last] > (int64_t)CACHED_EACH * t->walk_threads ? finest : -1;
}

static void swap_axes(loop *l, int a, int b) {
  int64_t *rows[] = {l->shape, l->strides[COPY_OUT], l->strides[COPY_IN]};
  for (int k = 0; k < 3; k++) {
    int64_t kept = rows[k][a];
    rows[k][a] = rows[k][b];
    rows[k][b] = kept;
  }
}

/* A patch is a square of `edge`, unless an axis is shorter. Then the other side grows, as far as its own axis goes. */
static int side_of_patch(int edge, int64_t length, int64_t other_length) {
  int64_t most = (int64_t)edge * edge >> log_up(lesser(other_length, edge));
  return 1 << log_up(lesser(length, most));
}

static sb_status transpose(sb_context *ctx, copy_task *task, int axis, copy_arguments *a) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  loop *l = &task->loop;
  int last = l->rank - 1, turned = last - 1;
  int edge = greater(SIZE_OF(task->in_type), SIZE_OF(task->out_type)) > 4 ? t->square_edge / 2 : t->square_edge;
  swap_axes(l, axis, turned);
  a->turned_length = l->shape[turned];
  a->out_step = l->strides[COPY_OUT][last];
  a->out_turned_step = l->strides[COPY_OUT][turned];
  a->in_turned_step = l->strides[COPY_IN][turned];
  int tall = side_of_patch(edge, a->turned_length, a->length), broad = side_of_patch(edge, a->length, a->turned_length);
  coarsen(l, OPERANDS, turned, tall, divide_up(a->turned_length, tall));
  coarsen(l, OPERANDS, last, broad, divide_up(a->length, broad));
  walk w = plan_walk(t, l, OPERANDS, a->axes);
  const setting settings[] = {
      {"IN", task->in_type}, {"OUT", task->out_type}, {"TALL", tall}, {"BROAD", broad},
      {"RANK", w.rank},      {"FAR", w.far},          {"ITEMS", 1},   {NULL},
  };
  kernel k;
  TRY(check_blocks(w.items));
  TRY(get_reading_kernel(ctx, &transpose_source, t->walk_threads, settings, a->in, NULL, &k));
  return launch_walk(ctx, k, w.items * k.threads, a, a->axes, w.rank);
}

/* Whether the input of a pack is an aligned vector wherever its output is. */
static bool source_keeps_step(const copy_task *task, int pack) {
  const loop *l = &task->loop;
  int64_t in_size = SIZE_OF(task->in_type), out_size = SIZE_OF(task->out_type), mask = pack * in_size - 1;
  int64_t skew = (intptr_t)task->in - (intptr_t)task->out / out_size % pack * in_size;
  for (int a = 0; a < l->rank - 1; a++)
    skew |= l->strides[COPY_IN][a] - l->strides[COPY_OUT][a] / out_size % pack * in_size;
  return (l->strides[COPY_IN][l->rank - 1] == in_size || pack == 1) && !(skew & mask);
}

/* Items that are narrower than a vector need more of them on their way, to keep memory busy. */
static int copied_items(const sb_context *ctx, int bytes, int64_t items) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  int64_t spare = items / properties_of(ctx)->processors / t->limited_blocks / t->walk_threads;
  return bytes <= (int)sizeof(u32) && spare >= MOST_ITEMS ? MOST_ITEMS : t->copy_items;
}

static sb_status copy_packs(sb_context *ctx, copy_task *task, copy_arguments *a) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  loop *l = &task->loop;
  int last = l->rank - 1, out_size = SIZE_OF(task->out_type);
  int64_t starts = row_start_bits(l, task->out, l->strides[COPY_OUT]);
  bool aligned = starts % out_size == 0;
  int pack = aligned && l->strides[COPY_OUT][last] == out_size
                 ? VECTOR_BYTES / (int)greater(out_size, SIZE_OF(task->in_type))
                 : 1;
  while (last && a->length < (int64_t)LEAST_CUT_ROW * pack && (starts / out_size | a->length) % pack) pack /= 2;

  int source = task->host_bytes ? SOURCE_VALUE : !a->in_step ? SOURCE_STILL : SOURCE_EACH;
  if (source == SOURCE_EACH && a->in_step == SIZE_OF(task->in_type) && source_keeps_step(task, pack))
    source = SOURCE_PACK;
  bool skewed = starts / out_size % pack;
  coarsen(l, OPERANDS, last, pack, divide_up(a->length + (skewed ? pack - 1 : 0), pack));
  walk w = plan_walk(t, l, OPERANDS, a->axes);
  a->items = w.items;
  int items = items_each(w, source <= SOURCE_STILL
                                ? t->fill_items
                                : copied_items(ctx, pack * (int)greater(out_size, SIZE_OF(task->in_type)), w.items));
  const setting settings[] = {
      {"IN", task->in_type},
      {"OUT", task->out_type},
      {"PACK", pack},
      {"SOURCE", source},
      {"ALIGNED", aligned},
      {"RANK", w.rank},
      {"FAR", w.far},
      {"ITEMS", items},
      {"LOAD_HINT", t->load_hint},
      {"STORE_HINT", t->store_hint},
      {NULL},
  };
  kernel k;
  TRY(get_reading_kernel(ctx, &copy_source, t->walk_threads, settings, a->in, NULL, &k));
  return launch_walk(ctx, k, divide_up(w.items, items), a, a->axes, w.rank);
}

sb_status gpu_copy(sb_context *ctx, const copy_task *given) {
  copy_task task = *given;
  if (is_opaque(task.in_type)) split_into_words(&task, 1);
  TRY(check_reach(ctx, "out", task.out));
  if (!task.host_bytes) TRY(check_reach(ctx, "in", task.in));
  if (task.host_bytes > (size_t)SIZE_OF(task.in_type)) { /* an opaque value of several words */
    void *value = NULL;
    TRY(take_scratch(ctx, task.host_bytes, &value));
    TRY(write_bytes(ctx, value, task.in, task.host_bytes));
    task.in = value;
    task.host_bytes = 0;
  }

  copy_arguments a;
  memset(&a, 0, offsetof(copy_arguments, axes));
  a.out = task.out;
  a.in = task.in;
  a.length = task.loop.shape[task.loop.rank - 1];
  a.in_step = task.loop.strides[COPY_IN][task.loop.rank - 1];
  memcpy(&a.value, task.in, task.host_bytes);
  int axis = turned_axis(&queue_of(ctx)->tuning, &task.loop);
  return axis < 0 ? copy_packs(ctx, &task, &a) : transpose(ctx, &task, axis, &a);
}

sb_status write_bytes(sb_context *ctx, char *to, const void *host, size_t bytes) {
  kernel k;
  TRY(get_kernel(ctx, &write_source, queue_of(ctx)->tuning.walk_threads, &(setting){NULL}, &k));
  for (size_t done = 0; done < bytes; done += WRITE_BYTES) {
    write_arguments a = {to + done, (u32)lesser((int64_t)(bytes - done), WRITE_BYTES)};
    memcpy(a.data, (const char *)host + done, a.bytes);
    TRY(launch(ctx, k, 1, &a, sizeof a));
  }
  return SB_OK;
}
