#include "ops/sort_rows.h"

#include "core/overlap.h"
#include "ops/copy.h"
#include "ops/gather.h"
#include "ops/length.h"
#include "ops/sort_halves.h"
#include "ops/steps.h"

static sb_dtype position_type(const batch *b) { return index_type_for(b->views[KEYS]->shape[b->order.axis] - 1); }

static bool can_ride(const view *moved, const view *values) {
  int64_t size = dtype_size(values->type);
  return size <= 8 && is_power_of_two(size) && !(((uintptr_t)moved->data | (uintptr_t)values->data) % (uint64_t)size);
}

static bool follows_positions(const batch *b) {
  return b->views[VALUES] && !can_ride(b->views[MOVED], b->views[VALUES]);
}

/* Values that are sorted in place need a copy, which is taken after the sort has released its scratch. If that can be
   refused the keys wait for it too, so that they are then still beside their values. */
static bool keys_wait(const batch *b) { return !b->is_reserved && is_same_view(b->views[MOVED], b->views[VALUES]); }

static bool is_packed_into_output(const batch *b, const view *in, const view *out) {
  return b->is_reserved && !b->order.partial && out && needs_packing(&b->order, in) && !needs_packing(&b->order, out);
}

/* Until its packed copy is unpacked, an output's own memory is idle. Returns that, or NULL. One that is also
   an input is not lent, so that it outlasts a kernel that fails to compile. */
static char *spare_in(const batch *b, const view *out) {
  if (b->is_reserved || !b->lends || !needs_packing(&b->order, out)) return NULL;
  const view *own = b->views[out == b->views[SORTED] ? KEYS : VALUES];
  return own && is_same_view(out, own) ? NULL : solid_memory(out);
}

/* ---- what it takes ---- */

static int64_t packed_copies(const batch *b, const view *in, const view *out) {
  int copies = needs_packing(&b->order, in) + needs_packing(&b->order, out);
  if (copies == 2 && (!is_preloaded(&b->order) || is_same_view(in, out))) return ONE_COPY;
  return is_packed_into_output(b, in, out) ? 0 : copies * ONE_COPY;
}

static int64_t output_need(const batch *b, const view *in, const view *out, int64_t copy) {
  return size_of(out) * ((spare_in(b, out) ? greater(copy - ONE_COPY, OVERHEAD) : copy) + packed_copies(b, in, out));
}

/* Keys that are no output take a second copy, which a packed one can be. */
static int64_t keys_need(const batch *b, const view *sorted, int64_t copy) {
  const view *keys = b->views[KEYS];
  return sorted ? output_need(b, keys, sorted, copy) : size_of(keys) * (copy + ONE_COPY + OVERHEAD);
}

static int64_t need_whole(const batch *b, int64_t copy, const void *model) {
  (void)model;
  const view *moved = b->views[MOVED], *values = b->views[VALUES];
  if (!follows_positions(b)) {
    return keys_need(b, b->views[SORTED], copy) + output_need(b, values, moved, copy);
  }
  const int64_t position = dtype_size(position_type(b));
  int64_t sorting = keys_need(b, keys_wait(b) ? NULL : b->views[SORTED], copy) + position * copy;
  int64_t spare = is_same_view(moved, values) ? greater(size_of(values), size_of(b->views[KEYS]) * keys_wait(b)) : 0;
  return position * ONE_COPY + greater(sorting, spare * ONE_COPY);
}

/* ---- one batch ---- */

/* `*in` becomes `out` if it is packed into that. */
static sb_status pack_into_output(sb_context *ctx, const batch *b, const view **in, const view *out) {
  if (!is_packed_into_output(b, *in, out)) return SB_OK;
  TRY(copy_view(ctx, out, *in));
  *in = out;
  return SB_OK;
}

/* Where an offset falls in the task's row. It is on the host, and the task has checked it. */
static int64_t place_in_row(const sort_task *task, const char *offset) {
  const int64_t entry = task->segments->type == SB_I32 ? *(const int32_t *)offset : *(const int64_t *)offset;
  return capped_length(entry - (task->window ? task->window->first : 0), task->length);
}

static sb_status unpack_rows(sb_context *ctx, const batch *b, const sort_task *task, const passage *p) {
  if (!b->order.trimmed || p->target == p->out || ctx->dry) return leave_passage(ctx, p);
  const segments *s = task->segments;
  const int64_t begin = place_in_row(task, s->begins), end = place_in_row(task, s->ends + (s->count - 1) * s->step);
  view sides[] = {*p->out, *p->target};
  for (view *v = sides; v < sides + 2; v++) {
    v->data += begin * v->strides[0];
    cut_axis(v, 0, end - begin);
  }
  return copy_view(ctx, &sides[0], &sides[1]);
}

/* Whether keys that are no output are sorted in our packed copy, which spares the task one of its own. The CPU would
   only lose time by moving short rows. */
static bool sorts_own_copy(const sb_context *ctx, const sort_task *task) {
  return !runs_on_host(ctx) || task->length > ctx->backend->describe_sort(ctx, SIZE_OF(task->type), 4).longest_short;
}

static sb_status run_task(sb_context *ctx, const batch *b, sort_task *task, const view *sorted, const view *moved,
                          const view *values) {
  const view *unsorted = b->views[KEYS];
  TRY(pack_into_output(ctx, b, &unsorted, sorted));
  TRY(pack_into_output(ctx, b, &values, moved));
  passage keys, riders;
  TRY(plan_passage(ctx, &b->order, unsorted, sorted, &keys));
  TRY(plan_passage(ctx, &b->order, values, moved, &riders));
  if (!is_direct(&keys) || !is_direct(&riders) || moved != b->views[MOVED]) {
    TRY(check_all_in_reach(ctx, b->views, BATCH_VIEWS));
  }
  TRY(enter_passage(ctx, &b->order, &keys));
  TRY(enter_passage(ctx, &b->order, &riders));
  task->keys = keys.from;
  task->sorted = !sorted && keys.source != keys.in && sorts_own_copy(ctx, task) ? keys.from : keys.to;
  task->values = riders.from;
  task->moved = riders.to;
  task->value_size = (int)size_of(moved);
  task->spare_keys = spare_in(b, sorted);
  task->spare_values = spare_in(b, moved);
  TRY(ctx->backend->sort(ctx, task));
  TRY(unpack_rows(ctx, b, task, &keys));
  return unpack_rows(ctx, b, task, &riders);
}

/* `spare` has room for `in`, if that is `out`. What lies in no segment has the position -1, and stays. */
static sb_status permute(sb_context *ctx, const sort_task *sort, int axis, const view *out, const view *in,
                         const view *positions, void *spare) {
  view source = *in;
  source.length = NULL;
  if (is_same_view(out, in)) {
    TRY(check_input("scratch", &(sb_tensor){spare, in->type, in->rank, in->shape}, &source));
    TRY(copy_view(ctx, &source, in));
  }
  if (!sort->segments) return gather_along(ctx, out, &source, positions, axis, spare != NULL);
  formula_task task = {FORMULA_MOVE, out->count, limit_of(positions, out->count), {.positions = vector_of(positions)}};
  set_moved_values(&task.formula, out, &source);
  return run_formula(ctx, &task);
}

static sb_status sort_by_positions(sb_context *ctx, const batch *b, sort_task *task) {
  const view *keys = b->views[KEYS], *sorted = b->views[SORTED], *moved = b->views[MOVED], *values = b->views[VALUES];
  view positions;
  TRY(make_rows(ctx, &b->order, keys, position_type(b), &positions));
  if (task->segments) TRY(fill_view(ctx, &positions, &(int64_t){-1}));
  const bool waits = keys_wait(b);
  int kept = ctx->scratch_count;
  TRY(run_task(ctx, b, task, waits ? NULL : sorted, &positions, NULL));
  release_scratch(ctx, kept);
  void *spare = NULL;
  if (is_same_view(moved, values)) {
    TRY(take_scratch(ctx, (size_t)(keys->count * greater(size_of(values), size_of(keys) * waits)), &spare));
  }
  if (waits && sorted) TRY(permute(ctx, task, b->order.axis, sorted, keys, &positions, spare));
  return permute(ctx, task, b->order.axis, moved, values, &positions, spare);
}

static sb_status sort_whole(sb_context *ctx, const batch *b, const void *model) {
  const view *keys = b->views[KEYS];
  sort_task task = *(const sort_task *)model;
  task.length = keys->shape[b->order.axis];
  task.rows = keys->count / task.length;
  if (b->order.axis) task.rows_limit = limit_of(keys, task.rows);
  if (!b->order.axis) task.length_limit = limit_of(keys, task.length);
  if (follows_positions(b)) return sort_by_positions(ctx, b, &task);
  return run_task(ctx, b, &task, b->views[SORTED], b->views[MOVED], b->views[VALUES]);
}

static int64_t need(const batch *b, int64_t copy, const void *model) {
  return b->piece ? need_in_halves(b, copy, &(batched_work){need_whole, sort_whole, model})
                  : need_whole(b, copy, model);
}

static sb_status sort_batch(sb_context *ctx, const batch *b, const void *model) {
  return b->piece ? sort_in_halves(ctx, b, &(batched_work){need_whole, sort_whole, model}) : sort_whole(ctx, b, model);
}

static bool is_packed(const batch *b) {
  bool any = false;
  for (int i = 0; i < BATCH_VIEWS; i++) any |= needs_packing(&b->order, b->views[i]);
  return any;
}

sb_status sort_views(sb_context *ctx, const sort_task *task, const view *const views[4], int axis) {
  batch whole;
  for (int i = 0; i < BATCH_VIEWS; i++) whole.views[i] = views[i];
  choose_row_order(&whole.order, views, BATCH_VIEWS, axis);
  whole.order.partial |= task->segments != NULL;
  whole.order.trimmed = task->segments && !task->segments->paired && runs_on_host(ctx);
  whole.is_reserved = false;
  whole.piece = 0;
  const int64_t key = size_of(views[KEYS]), copied = key * (views[SORTED] ? 1 : 2) + size_of(views[MOVED]);
  const int rider = views[VALUES] && !follows_positions(&whole) ? (int)size_of(views[VALUES]) : views[MOVED] ? 4 : 0;
  const bool packs_whole = !whole.order.partial && is_packed(&whole);
  whole.lends = packs_whole && ctx->backend->describe_sort(ctx, (int)key, rider).borrows;
  bool is_done = false;
  if (packs_whole && !follows_positions(&whole)) TRY(sort_strided(ctx, task, views, axis, &is_done));
  if (is_done) return SB_OK;
  const batched_work work = {need,
                             sort_batch,
                             task,
                             copied * (ONE_COPY + OVERHEAD),
                             (int)key,
                             rider,
                             task->segments ? task->segments->count : 0};
  return run_in_batches(ctx, &whole, &work);
}
