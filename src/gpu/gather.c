#include "element/index.h"
#include "gpu/mailbox.h"
#include "gpu/state.h"
#include "gpu/walk_plan.h"

/* The widest access that every row allows. */
static int word_of(const gather_task *task) {
  const loop *l = &task->loop;
  if (!task->width) return 0;
  int64_t bits = VECTOR_BYTES | task->width | task->row_stride | (intptr_t)task->out | (intptr_t)task->params;
  for (int a = 0; a < l->rank; a++) bits |= l->strides[GATHER_OUT][a] | l->strides[GATHER_PARAMS][a];
  return (int)(bits & -bits);
}

static void add_word_axis(loop *l, int word, int64_t words) {
  int axis = l->shape[l->rank - 1] == 1 ? l->rank - 1 : l->rank++;
  l->shape[axis] = words;
  l->strides[GATHER_OUT][axis] = l->strides[GATHER_PARAMS][axis] = word;
  l->strides[GATHER_INDICES][axis] = l->strides[GATHER_POSITION][axis] = 0;
}

static sb_status prepare_report(sb_context *ctx, const gather_task *task, kernel *k, report_arguments *a) {
  launch_state state;
  *a = (report_arguments){.first_bad = task->first_bad, .check = {0, task->rows, task->mode}};
  if (is_error_mode(task->mode)) TRY(get_mailbox(ctx, &a->box));
  if (a->box) a->check.number = ++queue_of(ctx)->index_checks;
  TRY(get_kernel(ctx, &report_source, queue_of(ctx)->device->properties.lanes, &(setting){NULL}, k));
  TRY(take_state(ctx, (state_sizes){.counters = sizeof(u64)}, &state));
  a->lowest_bad = state.counters;
  return SB_OK;
}

sb_status gpu_gather(sb_context *ctx, const gather_task *task) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  TRY(check_reach(ctx, "out", task->out));
  TRY(check_reach(ctx, "params", task->params));
  TRY(check_reach(ctx, "indices", task->indices));
  TRY(check_reach(ctx, "first_bad", task->first_bad));
  loop l = task->loop;
  int word = word_of(task);
  bool several_words = task->width > word;
  if (several_words) add_word_axis(&l, word, task->width / word);

  gather_arguments a;
  walk w = plan_walk(t, &l, LOOP_OPERANDS, a.axes);
  w.far |= reach_of(&l, l.strides[GATHER_PARAMS]) + magnitude(task->row_stride) * task->rows >= t->near_limit;
  int items = items_each(w, word == VECTOR_BYTES && several_words ? t->gather_vectors : t->gather_items);
  const setting settings[] = {
      {"WORD", word},
      {"INDEX", task->index_type},
      {"MODE", task->mode == SB_INDEX_ERROR ? SB_INDEX_ZERO : task->mode},
      {"RANK", w.rank},
      {"FAR", w.far},
      {"ITEMS", items},
      {"INDEX_HINT", t->index_hint},
      {"LOAD_HINT", t->params_hint},
      {"STORE_HINT", t->gather_hint},
      {NULL},
  };
  kernel k, report;
  report_arguments found = {NULL};
  TRY(get_kernel(ctx, &gather_source, t->walk_threads, settings, &k));
  if (is_error_mode(task->mode) || task->first_bad) TRY(prepare_report(ctx, task, &report, &found));

  a.out = task->out;
  a.params = task->params;
  a.indices = task->indices;
  a.items = w.items;
  a.rows = task->rows;
  a.row_stride = task->row_stride;
  a.first_position = task->first_position;
  a.report = found;
  sb_status status = launch_walk(ctx, k, divide_up(w.items, items), &a, a.axes, w.rank);
  if (status == SB_OK && found.lowest_bad && w.items > (int64_t)items * k.threads)
    status = launch(ctx, report, 1, &found, sizeof found);
  return release_state(ctx, status);
}
