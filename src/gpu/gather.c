#include "gpu/gather.h"

#include <string.h>

#include "element/index.h"
#include "gpu/mailbox.h"
#include "gpu/walk_plan.h"

extern const kernel_source gather_source;

enum {
  LEAST_STRIPS = 4,    /* since the last may be nearly empty */
  FEW_ROWS = 2,        /* reading so few again costs less than strips do */
  LEAST_PACK = 4,      /* words */
  PACK_ITEMS = 2,      /* for each thread */
  LEAST_PACKS = 4,     /* in a row */
  NARROWEST_SHARE = 8, /* of the widest strip */
};

/* The widest access that every row allows. */
static int word_of(const gather_task *task) {
  const loop *l = &task->loop;
  if (!task->width) return 0;
  int64_t bits = VECTOR_BYTES | task->width | task->row_stride | (intptr_t)task->out | (intptr_t)task->params;
  for (int a = 0; a < l->rank; a++) bits |= l->strides[GATHER_OUT][a] | l->strides[GATHER_PARAMS][a];
  return (int)(bits & -bits);
}

static int pack_of(const gpu_tuning *t, int word, int64_t words) {
  int pack = t->gather_pack;
  while (pack > words / LEAST_PACKS) pack /= 2;
  return word < (int)sizeof(u32) && pack >= LEAST_PACK ? pack : 1;
}

static void add_item_axis(loop *l, int cut_axis, int bytes, int64_t items) {
  int axis = l->shape[l->rank - 1] == 1 && cut_axis != l->rank - 1 ? l->rank - 1 : l->rank++;
  l->shape[axis] = items;
  l->strides[GATHER_OUT][axis] = l->strides[GATHER_PARAMS][axis] = bytes;
  l->strides[GATHER_INDICES][axis] = l->strides[GATHER_POSITION][axis] = 0;
}

/* Whether each row of out would read all of params: those lie by columns, or are too large for the caches and each
   column has indices of its own. */
static bool rows_read_all(const gather_task *task, const gpu_tuning *t) {
  const loop *l = &task->loop;
  int64_t across = magnitude(l->strides[GATHER_PARAMS][l->rank - 1]), down = magnitude(task->row_stride);
  if (!l->strides[GATHER_POSITION][l->rank - 1]) return down < across;
  return across && task->rows > FEW_ROWS &&
         greater(down * task->rows, across * l->shape[l->rank - 1]) > t->cached_table;
}

/* Makes all indices go through one strip of columns before the next, which the caches then hold. Returns the new axis
   of the strips, or -1. */
static int add_strip_axis(loop *l, int widest) {
  int last = l->rank - 1, axis = last;
  while (axis && !l->strides[GATHER_PARAMS][axis - 1]) axis--;
  if (axis == last || l->shape[last] / LEAST_STRIPS < widest / NARROWEST_SHARE) return -1;
  int64_t strip = lesser(power_that_fits(l->shape[last], LEAST_STRIPS), widest);
  for (int k = 0; k <= LOOP_OPERANDS; k++) {
    int64_t *entries = k < LOOP_OPERANDS ? l->strides[k] : l->shape;
    memmove(entries + axis + 1, entries + axis, (size_t)(l->rank - axis) * sizeof *entries);
    entries[axis] = entries[l->rank];
  }
  coarsen(l, LOOP_OPERANDS, axis, strip, divide_up(l->shape[axis], strip));
  l->shape[l->rank++] = strip;
  return axis;
}

static explanation *explanation_in(int mode) {
  return !is_error_mode(mode) ? NULL : mode == INDEX_FROM_END ? fail_bad_signed_index : fail_bad_index;
}

int64_t reach_in_params(const gather_task *task, const loop *l) {
  return reach_of(l, l->strides[GATHER_PARAMS]) + task->rows * magnitude(task->row_stride);
}

sb_status gather_by_words(sb_context *ctx, const gather_task *task) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  loop l = task->loop;
  int cut_axis = task->axis_limit.at ? task->limited_axis : -1;
  bool is_limited = task->axis_limit.at || task->rows_limit.at;
  int word = word_of(task);
  bool several_words = task->width > word;
  int64_t words = several_words ? task->width / word : 1;
  int pack = pack_of(t, word, words);
  if (several_words) add_item_axis(&l, cut_axis, pack * word, divide_up(words + pack - 1, pack));
  bool takes_strips = !several_words && cut_axis != l.rank - 1 && rows_read_all(task, t);
  int strip_axis = takes_strips ? add_strip_axis(&l, t->gather_strip) : -1;
  if (strip_axis >= 0 && cut_axis >= strip_axis) cut_axis++;

  gather_arguments a;
  walk w = plan_walk(t, &l, LOOP_OPERANDS, a.axes);
  w.far |= reach_in_params(task, &l) >= t->near_limit;
  int tuned = word == VECTOR_BYTES && several_words ? t->gather_vectors : t->gather_items;
  int items = items_each(w, pack > 1 ? PACK_ITEMS : tuned);
  const setting settings[] = {
      {"WORD", word},
      {"PACK", pack},
      {"INDEX", task->index_type},
      {"MODE", task->mode == SB_INDEX_ERROR ? SB_INDEX_ZERO : task->mode},
      {"LIMITED", is_limited},
      {"CUT_AXIS", cut_axis > 0 ? cut_axis : -1},
      {"STRIP_AXIS", strip_axis},
      {"RANK", w.rank},
      {"FAR", w.far},
      {"ITEMS", items},
      {"INDEX_HINT", t->index_hint},
      {"LOAD_HINT", t->params_hint},
      {"STORE_HINT", t->gather_hint},
      {NULL},
  };
  kernel k, report = {NULL};
  report_arguments found = {.first_bad = task->first_bad, .check.rows = task->rows, .rows_limit = task->rows_limit};
  int64_t blocks = divide_up(w.items, (int64_t)items * t->walk_threads);
  TRY(check_blocks(blocks));
  if (cut_axis >= 0) blocks = lesser(blocks, most_limited_blocks(ctx));
  TRY(get_kernel(ctx, &gather_source, t->walk_threads, settings, &k));
  explanation *explain = explanation_in(task->mode);
  if (explain || task->first_bad) TRY(begin_report(ctx, explain, blocks > 1, &found, &report));

  a.axis_limit = task->axis_limit;
  a.axis_scale = task->axis_limit.scale;
  if (cut_axis >= 0) a.axis_limit.scale = w.items / a.axis_limit.most;
  a.out = task->out;
  a.params = task->params;
  a.indices = task->indices;
  a.items = w.items;
  a.columns = several_words ? words : task->loop.shape[task->loop.rank - 1];
  a.rows = task->rows;
  a.row_stride = task->row_stride;
  a.first_position = task->first_position;
  a.report = found;
  return end_report(ctx, launch_walk(ctx, k, blocks * k.threads, &a, a.axes, w.rank), &found, &report);
}

sb_status gpu_gather(sb_context *ctx, const gather_task *task) {
  TRY(check_reach(ctx, "out", task->out));
  TRY(check_reach(ctx, "params", task->params));
  TRY(check_reach(ctx, "indices", task->indices));
  TRY(check_reach(ctx, "first_bad", task->first_bad));
  TRY(check_reach(ctx, "the length of params", task->rows_limit.at));
  TRY(check_reach(ctx, "the length of indices", task->axis_limit.at));
  bool has_words = task->width == word_of(task) && task->width;
  return has_words && has_transposed_rows(task) ? gather_transposed(ctx, task) : gather_by_words(ctx, task);
}
