/* Sorts and top-k that need no packed copy: many lines of which few keys are kept, or a small k of long lines. */
#include "gpu/sort_plan.h"

extern const kernel_source sort_columns_source;

enum {
  LEAST_SLOTS = 2,
  LEAST_ACROSS = 8,  /* bytes side by side; with fewer, nearly each lane reads a cache line of its own, */
  LONGEST_ROW = 256, /* which pays only up to this length */
  BYTE_SLOTS = 2,    /* a key passes so many in the time that packing takes for each of its bytes */
  PICK_SLOTS = 4096, /* and a line's keys pass so many in the time that a warp of top_pick takes for it */
  TURNED_LINE = 256, /* keys, so that a position is one byte */
  TURNED_SHARE = 4,  /* with less than one key in so many kept, reading well matters more than writing well */
};

static int slots_of(const strided_sort_task *task) { return 1 << log_up(greater(task->kept, LEAST_SLOTS)); }

static bool suits_columns(const sb_context *ctx, const strided_sort_task *task) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  const int size = SIZE_OF(task->sort.type);
  if (task->kept > t->column_slots) return false;
  if (task->sort.length <= t->column_slots) return true;
  if (task->inner * size < LEAST_ACROSS && task->sort.length > LONGEST_ROW) return false;
  if (slots_of(task) > BYTE_SLOTS * size && task->sort.length > PICK_SLOTS / slots_of(task)) return false;
  return magnitude(task->keys.inner) < magnitude(task->keys.axis) && task->sort.length < t->near_limit &&
         task->sort.rows >= (int64_t)properties_of(ctx)->processors * t->least_columns;
}

static bool turns(const gpu_tuning *t, const strided_sort_task *task, const side *output) {
  return output->data && task->inner >= t->patch_lines && task->inner < task->sort.rows &&
         greater(magnitude(output->outer), SECTOR_BYTES / 4) < magnitude(output->inner) &&
         task->sort.length <= lesser(TURNED_LINE, TURNED_SHARE * task->kept);
}

/* Returns their number. Blocks take the shorter way first, so that all which share a sector run at about one time. */
static int64_t plan_patches(const gpu_tuning *t, bool all_turn, column_arguments *a) {
  const int64_t inner = (int64_t)a->inner.value;
  a->outer = a->sort.rows / inner;
  const int broad = 1 << log_up(lesser(a->outer, t->patch_threads / t->patch_lines / (all_turn ? 1 : 2)));
  const int tall = t->patch_threads / broad;
  const int64_t along_outer = divide_up(a->outer, broad), along_inner = divide_up(inner, tall);
  a->tall_log = (u32)log_up(tall);
  a->broad_log = (u32)log_up(broad);
  a->inner_first = along_inner < along_outer;
  a->patches = divisor_of(lesser(along_inner, along_outer));
  return along_outer * along_inner;
}

static sb_status sort_columns(sb_context *ctx, const strided_sort_task *task) {
  const sort_task *sort = &task->sort;
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  const int slots = slots_of(task);
  const bool sorted_turns = turns(t, task, &task->sorted), moved_turns = turns(t, task, &task->moved);
  const bool any_turns = sorted_turns || moved_turns;
  const bool all_turn = (sorted_turns || !task->sorted.data) && (moved_turns || !task->moved.data);
  const setting settings[] = {
      {"IN", sort->type},
      {"WITH", !task->moved.data   ? WITH_NOTHING
               : task->values.data ? WITH_VALUES
                                   : WITH_POSITIONS},
      {"VALUE_SIZE", sort->value_size},
      {"SLOTS", slots},
      {"OVERFLOWS", sort->length > slots},
      {"SORTED_TURNS", sorted_turns},
      {"MOVED_TURNS", moved_turns},
      {NULL},
  };
  kernel k;
  TRY(get_kernel(ctx, &sort_columns_source, any_turns ? t->patch_threads : t->segment_threads, settings, &k));
  column_arguments a = {arguments_of(sort, task->kept),
                        side_of(&task->keys, false, sort->length),
                        side_of(&task->sorted, false, task->kept),
                        side_of(&task->moved, false, task->kept),
                        side_of(&task->values, false, sort->length),
                        divisor_of(task->inner)};
  const int64_t blocks = any_turns ? plan_patches(t, all_turn, &a) : divide_up(sort->rows, k.threads);
  return launch(ctx, k, blocks, &a, sizeof a);
}

sb_status gpu_sort_strided(sb_context *ctx, const strided_sort_task *task, bool *is_done) {
  if (!suits_columns(ctx, task)) return task->kept < task->sort.length ? pick_strided(ctx, task, is_done) : SB_OK;
  *is_done = true;
  return sort_columns(ctx, task);
}
