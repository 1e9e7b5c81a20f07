/* Gather from a table that lies by columns. Word by word, each element would be a load of its own. */
#include "element/index.h"
#include "gpu/gather.h"
#include "gpu/transpose.h"
#include "gpu/walk_plan.h"

enum {
  SCRATCH_SHARE = 10,          /* a panel has at most this part of params, */
  SCRATCH_ALLOWANCE = 2 << 20, /* plus this */
  ROWS_PER_PICK = 2,           /* at most, or copying all would not pay */
};

bool has_transposed_rows(const gather_task *task) {
  const loop *l = &task->loop;
  int last = l->rank - 1;
  return last && task->rows > 1 && !l->strides[GATHER_POSITION][last] && l->strides[GATHER_OUT][last] == task->width &&
         task->row_stride && magnitude(task->row_stride) < magnitude(l->strides[GATHER_PARAMS][last]);
}

static copy_task copy_of_words(const gather_task *task, char *out) {
  sb_dtype type = task->width == VECTOR_BYTES ? SB_C128 : SB_U8 + lowest_bit((u64)task->width);
  return (copy_task){{0}, out, task->params, type, type};
}

/* Rising rows are near each other, so a transposition can read them through their list. Says whether that pays. */
static bool find_listed_turn(const gpu_tuning *t, const gather_task *task, copy_task *copy, turn *sides) {
  const loop *l = &task->loop;
  if (!task->lists_rows || l->rank != 2 || l->strides[GATHER_INDICES][0] != SIZE_OF(task->index_type)) return false;
  *copy = copy_of_words(task, task->out);
  append_loop(&copy->loop, l->shape[0], l->strides[GATHER_OUT][0], task->row_stride);
  append_loop(&copy->loop, l->shape[1], task->width, l->strides[GATHER_PARAMS][1]);
  return find_turn(t, copy, sides);
}

/* The columns of a panel, or 0 if panels do not pay. `height` gets its rows, those of all batches. */
static int64_t plan_panels(const gpu_tuning *t, const gather_task *task, int64_t *height) {
  const loop *l = &task->loop;
  if (task->width > t->panel_element || task->has_gaps || task->rows_limit.at || task->axis_limit.at) return 0;
  if (task->lacks_room) return 0;
  if (task->mode == INDEX_FROM_END) return 0; /* later panels must report nothing, and this mode always does */
  int64_t tables = 1, picks = 1, columns = l->shape[l->rank - 1];
  for (int a = 0; a < l->rank - 1; a++) *(l->strides[GATHER_PARAMS][a] ? &tables : &picks) *= l->shape[a];
  if (picks < task->rows / ROWS_PER_PICK || picks == 1) return 0;
  *height = tables * task->rows;
  int64_t bytes = *height * columns * task->width, unit = t->panel_strip / task->width;
  int64_t most = (bytes / SCRATCH_SHARE + lesser(SCRATCH_ALLOWANCE, t->cached_table)) / *height / t->panel_strip * unit;
  return bytes > t->cached_table && columns >= unit ? lesser(most, columns) : 0;
}

/* Copies some columns to a row-major panel, and gathers from that. Only the first panel reports bad indices. */
static sb_status gather_panel(sb_context *ctx, const gather_task *task, char *panel, int64_t height, int64_t first,
                              int64_t columns) {
  gather_task part = *task;
  loop *l = &part.loop;
  int64_t *strides = l->strides[GATHER_PARAMS], step = strides[--l->rank];
  part.out += first * task->width;
  part.params += first * step;
  part.width *= columns;
  copy_task copy = copy_of_words(task, panel);
  copy.in = part.params;
  int64_t bytes = height * part.width;
  for (int a = 0; a < l->rank; a++) lay_axis(&copy.loop, l->shape[a], &strides[a], &bytes);
  lay_axis(&copy.loop, task->rows, &part.row_stride, &bytes);
  lay_axis(&copy.loop, columns, &step, &bytes);
  TRY(gpu_copy(ctx, &copy));
  part.params = panel;
  if (first) part.first_bad = NULL;
  if (first && part.mode == SB_INDEX_ERROR) part.mode = SB_INDEX_ZERO;
  return gather_by_words(ctx, &part);
}

sb_status gather_transposed(sb_context *ctx, const gather_task *task) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  copy_task copy;
  turn sides;
  if (find_listed_turn(t, task, &copy, &sides)) {
    int64_t reach = reach_in_params(task, &task->loop);
    return transpose(ctx, &copy, sides, &(row_list){task->indices, task->index_type, task->axis_limit, reach});
  }

  int64_t height = 0, strip = plan_panels(t, task, &height), columns = task->loop.shape[task->loop.rank - 1];
  int held = ctx->scratch_count;
  void *panel = NULL;
  if (!strip || take_scratch(ctx, (size_t)(height * strip * task->width), &panel) != SB_OK)
    return gather_by_words(ctx, task);
  for (int64_t first = 0; first < columns; first += strip)
    TRY(gather_panel(ctx, task, panel, height, first, lesser(strip, columns - first)));
  release_scratch(ctx, held);
  return SB_OK;
}
