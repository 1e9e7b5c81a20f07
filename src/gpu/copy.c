#include <string.h>

#include "core/fold.h"
#include "gpu/transpose.h"
#include "gpu/walk_plan.h"

extern const kernel_source copy_source, write_source;

enum {
  OPERANDS = 2,
  MOST_ITEMS = 8,    /* of a thread */
  LEAST_CUT_ROW = 8, /* packs: in a shorter row that is not aligned, too many would be cut */
};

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

  turn sides;
  if (!task.host_bytes && find_turn(&queue_of(ctx)->tuning, &task, &sides)) return transpose(ctx, &task, sides, NULL);

  copy_arguments a;
  memset(&a, 0, offsetof(copy_arguments, axes));
  a.out = task.out;
  a.in = task.in;
  a.length = task.loop.shape[task.loop.rank - 1];
  a.in_step = task.loop.strides[COPY_IN][task.loop.rank - 1];
  memcpy(&a.value, task.in, task.host_bytes);
  return copy_packs(ctx, &task, &a);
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
