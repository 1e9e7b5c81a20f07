/* Each half is sorted into the outputs, in halves again if need be. Both are then copied to scratch and merged back. Of
   segments, only the one that crosses the middle takes part in that. */
#include "ops/sort_halves.h"

#include "ops/copy.h"
#include "ops/length.h"
#include "ops/steps.h"

typedef struct halving {
  batch row; /* it always has sorted keys */
  const sort_task *task;
  const batched_work *whole;
} halving;

static bool gives_positions(const batch *b) { return b->views[MOVED] && !b->views[VALUES]; }

/* A merge cannot add to the positions of other segments, so they count from the row's start, and move as values. */
static bool counts_ahead(const batch *b, const sort_task *task) { return task->segments && gives_positions(b); }

int64_t need_in_halves(const batch *row, int64_t copy, const batched_work *whole) {
  const view *keys = row->views[KEYS], *moved = row->views[MOVED];
  const int64_t counted = counts_ahead(row, whole->argument) ? size_of(moved) * ONE_COPY : 0;
  const int64_t stand_in = row->views[SORTED] ? 0 : size_of(keys) * ONE_COPY;
  const int64_t merging = (size_of(keys) + size_of(moved)) * ONE_COPY;
  return stand_in + greater(need_of_piece(row, counted + whole->need(row, copy, whole->argument)), merging);
}

/* The length of the entries from `first` on. A row that is not along axis 0 counts whole or not at all. */
static sb_status limit_piece(sb_context *ctx, const halving *h, slices *piece, int64_t first) {
  const int64_t **length = &piece->views[KEYS].length;
  if (h->task->segments) return SB_OK;
  *length = h->row.views[KEYS]->length;
  return h->row.order.axis ? SB_OK : skip_in_length(ctx, first, length);
}

/* These two are not inlined, so that their views are off the stack of the recursion. */
__attribute__((noinline)) static sb_status sort_piece(sb_context *ctx, const halving *h, int64_t first, int64_t count,
                                                      index_span *crossing) {
  const view *keys = h->row.views[KEYS];
  const segment_window window = {first, keys->count, limit_of(keys, keys->count), crossing};
  sort_task task = *h->task;
  if (task.segments) task.window = &window;
  slices piece;
  cut_piece(&piece, &h->row, first, count);
  TRY(limit_piece(ctx, h, &piece, first));
  if (counts_ahead(&h->row, &task)) {
    view *positions = &piece.views[VALUES];
    piece.batch.views[VALUES] = positions;
    TRY(make_vector(ctx, h->row.views[MOVED]->type, count, positions));
    TRY(run_formula(ctx, &(formula_task){FORMULA_COUNT, count, .formula = {vector_of(positions), .first_row = first}}));
  }
  return h->whole->run(ctx, &piece.batch, &task);
}

__attribute__((noinline)) static sb_status merge_halves(sb_context *ctx, const halving *h, int64_t first,
                                                        int64_t middle, int64_t count, const index_span *crossing) {
  const int axis = h->row.order.axis;
  slices both;
  cut_piece(&both, &h->row, first, count);
  TRY(limit_piece(ctx, h, &both, first));
  const view *const outputs[] = {both.batch.views[SORTED], both.batch.views[MOVED]};
  const int64_t value_size = size_of(outputs[1]);
  view copies[2];
  TRY(make_pair(ctx, &h->row, outputs, count, copies));
  const merge_vectors out = vectors_of(outputs[0], outputs[1], axis), copy = vectors_of(copies, copies + 1, axis);
  merge_task task = {copy, out, out, count, count, count, limit_of(&both.views[KEYS], count), crossing, first};
  if (crossing) TRY(run_merge(ctx, h->task, value_size, &task));
  for (int i = 0; i < 2 && !crossing; i++) {
    if (outputs[i]) TRY(copy_view(ctx, &copies[i], outputs[i]));
  }
  task.out = out;
  task.left = task.right = copy;
  task.right.keys += middle * copy.key_step;
  if (copy.values) task.right.values += middle * copy.value_step;
  task.middle = middle;
  if (gives_positions(&h->row) && !crossing) task.origin = middle;
  return run_merge(ctx, h->task, value_size, &task);
}

static sb_status make_empty_span(sb_context *ctx, index_span **span) {
  view ends;
  TRY(make_vector(ctx, SB_I64, 2, &ends));
  *span = (index_span *)ends.data;
  return fill_view(ctx, &ends, NULL);
}

/* `crossing` gets the segment that crosses `first`. */
static sb_status sort_range(sb_context *ctx, const halving *h, int64_t first, int64_t count, index_span *crossing) {
  const int kept = ctx->scratch_count;
  if (count <= h->row.piece) {
    TRY(sort_piece(ctx, h, first, count, crossing));
  } else {
    const int64_t middle = count / 2;
    index_span *in_middle = NULL;
    TRY(sort_range(ctx, h, first, middle, crossing));
    if (h->task->segments) TRY(make_empty_span(ctx, &in_middle));
    TRY(sort_range(ctx, h, first + middle, count - middle, in_middle));
    TRY(merge_halves(ctx, h, first, middle, count, in_middle));
  }
  release_scratch(ctx, kept);
  return SB_OK;
}

sb_status sort_in_halves(sb_context *ctx, const batch *row, const batched_work *whole) {
  const view *keys = row->views[KEYS];
  halving h = {*row, whole->argument, whole};
  view stand_in[2];
  if (!row->views[SORTED]) {
    TRY(make_pair(ctx, row, (const view *[]){keys, NULL}, keys->count, stand_in));
    h.row.views[SORTED] = stand_in;
  }
  return sort_range(ctx, &h, 0, keys->count, NULL);
}
