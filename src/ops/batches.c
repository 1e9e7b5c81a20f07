#include "ops/batches.h"

#include "core/reserve.h"
#include "ops/steps.h"

enum {
  ALLOWANCE = (2 << 20) - SCRATCH_ALIGNMENT, /* what the promise adds to the copies */
  PADDING = 16 * SCRATCH_ALIGNMENT,          /* of blocks, beside a task that takes all of its own allowance */
  FEW_KEYS = 1024,                           /* these stay within the slack */
  LEAST_BUNDLES = 4,                         /* for each thread */
  LEAST_RUN = 64,                            /* bytes of a bundle that lie together: a cache line */
};

sb_status skip_in_length(sb_context *ctx, int64_t entries, const int64_t **length) {
  if (!*length || !entries) return SB_OK;
  int64_t *rest = NULL;
  TRY(make_count(ctx, &rest));
  const formula f = {{(char *)rest, 1, 0, SB_I64}, .in = {(char *)*length, 1, 0, SB_I64}, .first_row = -entries};
  *length = rest;
  return run_formula(ctx, &(formula_task){FORMULA_COUNT, 1, .formula = f});
}

static double bytes_for(const batch *b, int64_t percent) { return (double)b->views[0]->count * (double)percent / 100; }

static double most_bytes(const batch *b, const batched_work *work, int64_t copy) {
  return bytes_for(b, work->need(b, copy, work->argument));
}

/* What a task takes for each byte that it copies of such lines. */
static int64_t copy_cost(const sort_traits *traits, int64_t length) {
  return ONE_COPY + (traits->longest_crowded && length <= traits->longest_crowded ? CROWDED_OVERHEAD : OVERHEAD);
}

/* Up to sizes[a] entries of each axis of the rows, from starts[a] on. */
static void slice(slices *s, const batch *whole, const int64_t *starts, const int64_t *sizes) {
  for (int i = 0; i < BATCH_VIEWS; i++) {
    view *v = &s->views[i];
    s->batch.views[i] = whole->views[i] ? v : NULL;
    if (!whole->views[i]) continue;
    *v = *whole->views[i];
    for (int a = 0; a < v->rank; a++) {
      if (a == whole->order.axis) continue;
      v->data += starts[a] * v->strides[a];
      cut_axis(v, a, lesser(sizes[a], v->shape[a] - starts[a]));
    }
  }
  choose_row_order(&s->batch.order, s->batch.views, BATCH_VIEWS, whole->order.axis);
  s->batch.order.partial = whole->order.partial;
  s->batch.order.trimmed = whole->order.trimmed;
  s->batch.is_reserved = true;
}

/* Cuts the outermost axes, so that what was dense stays so, into as few parts as keep the promise, and
   last of all the row. Leaves the first batch in `s`. */
static void choose_sizes(slices *s, const batch *whole, const batched_work *work, int64_t copy, int64_t *sizes) {
  static const int64_t origin[MAX_RANK];
  const view *keys = whole->views[0];
  const double promised = bytes_for(whole, work->promised);
  for (int a = 0; a < keys->rank; a++) sizes[a] = keys->shape[a];
  s->batch.piece = 0;
  slice(s, whole, origin, sizes);
  for (int i = 0; i < whole->order.rows.count; i++) {
    const int a = whole->order.rows.axes[i].axis;
    for (int64_t parts = 2; sizes[a] > 1 && most_bytes(&s->batch, work, copy) > promised; parts++) {
      sizes[a] = divide_up(keys->shape[a], parts);
      slice(s, whole, origin, sizes);
    }
  }
  for (int64_t piece = s->views[0].count; piece > 1 && most_bytes(&s->batch, work, copy) > promised;) {
    s->batch.piece = piece = divide_up(piece, 2);
  }
}

static sb_status run_each(sb_context *ctx, slices *s, const batch *whole, const batched_work *work,
                          const int64_t *sizes) {
  const view *keys = whole->views[0];
  const int kept = ctx->scratch_count;
  int64_t starts[MAX_RANK] = {0};
  for (;;) {
    TRY(skip_in_length(ctx, starts[0], &s->views[0].length));
    TRY(work->run(ctx, &s->batch, work->argument));
    release_scratch(ctx, kept);
    int a = keys->rank - 1;
    for (; a >= 0 && starts[a] + sizes[a] >= keys->shape[a]; a--) starts[a] = 0;
    if (a < 0) return SB_OK;
    starts[a] += sizes[a];
    slice(s, whole, starts, sizes);
  }
}

/* Not inlined, so that the usual call has none of this on its stack. */
__attribute__((noinline)) static sb_status run_reserved(sb_context *ctx, const batch *whole, const batched_work *work,
                                                        int64_t copy) {
  slices s;
  int64_t sizes[MAX_RANK] = {0};
  choose_sizes(&s, whole, work, copy, sizes);
  double bytes = most_bytes(&s.batch, work, copy);
  if (bytes >= (double)LARGEST_TENSOR) return work->run(ctx, whole, work->argument);
  TRY(check_all_in_reach(ctx, whole->views, BATCH_VIEWS));
  if (bytes + PADDING <= bytes_for(whole, work->promised)) bytes += PADDING;
  reserve r;
  TRY(open_reserve(ctx, (size_t)bytes + ALLOWANCE, &r));
  sb_status status = run_each(ctx, &s, whole, work, sizes);
  close_reserve(&r);
  return status;
}

/* ---- bundles: batches so small that a thread of the CPU packs, sorts and unpacks each within its cache ---- */

typedef struct bundling {
  const batch *whole;
  const batched_work *work;
  int64_t sizes[MAX_RANK];
} bundling;

static sb_status run_bundle(sb_context *own, int64_t number, const void *argument) {
  const bundling *b = argument;
  const folding *rows = &b->whole->order.rows;
  int64_t starts[MAX_RANK] = {0};
  for (int i = rows->count - 1; i >= 0; i--) {
    const int a = rows->axes[i].axis;
    const int64_t parts = divide_up(rows->axes[i].length, b->sizes[a]);
    starts[a] = number % parts * b->sizes[a];
    number /= parts;
  }
  slices s;
  s.batch.piece = 0;
  slice(&s, b->whole, starts, b->sizes);
  return b->work->run(own, &s.batch, b->work->argument);
}

/* Returns their number. */
static int64_t cut_bundles(bundling *b, int64_t bytes) {
  const row_order *order = &b->whole->order;
  const view *keys = b->whole->views[0];
  const int64_t row_bytes = keys->shape[order->axis] * (b->work->key_size + b->work->value_size);
  if (row_bytes > bytes) return 0;
  int64_t room = power_that_fits(bytes, row_bytes), count = 1;
  for (int a = 0; a < keys->rank; a++) b->sizes[a] = keys->shape[a];
  for (int i = order->rows.count - 1; i >= 0; i--) {
    const int a = order->rows.axes[i].axis;
    b->sizes[a] = lesser(keys->shape[a], room);
    room /= b->sizes[a];
    count *= divide_up(keys->shape[a], b->sizes[a]);
  }
  return count;
}

/* Whether a tensor is packed, and no bundle takes only a part of the cache lines that it touches. */
static bool bundles_pay(const bundling *b) {
  bool packs = false;
  for (int i = 0; i < BATCH_VIEWS; i++) {
    const view *v = b->whole->views[i];
    packs |= needs_packing(&b->whole->order, v);
    for (int a = 0; v && a < v->rank; a++) {
      if (v->strides[a] && b->sizes[a] < v->shape[a] && b->sizes[a] * magnitude(v->strides[a]) < LEAST_RUN)
        return false;
    }
  }
  return packs;
}

/* Does nothing, and returns false, unless bundles pay and keep the promise. Not inlined, like run_reserved. */
__attribute__((noinline)) static bool try_bundles(sb_context *ctx, const batch *whole, const batched_work *work,
                                                  const sort_traits *traits, int64_t copy, sb_status *status) {
  static const int64_t origin[MAX_RANK];
  bundling b = {whole, work};
  shared_task task = {cut_bundles(&b, traits->bundle), 0, run_bundle, &b};
  if (task.count < LEAST_BUNDLES * traits->threads || !bundles_pay(&b)) return false;
  slices first;
  first.batch.piece = 0;
  slice(&first, whole, origin, b.sizes);
  task.scratch_each = ((size_t)most_bytes(&first.batch, work, copy) + PADDING + ALLOWANCE) & -(size_t)SCRATCH_ALIGNMENT;
  if ((double)task.scratch_each * (double)traits->threads > bytes_for(whole, work->promised) + ALLOWANCE) return false;
  *status = ctx->backend->share_out(ctx, &task);
  return true;
}

sb_status run_in_batches(sb_context *ctx, const batch *whole, const batched_work *work) {
  if (whole->views[0]->count <= FEW_KEYS) return work->run(ctx, whole, work->argument);
  const sort_traits traits = ctx->backend->describe_sort(ctx, work->key_size, work->value_size);
  const int64_t length = whole->views[0]->shape[whole->order.axis];
  const int64_t copy = work->is_frugal || length <= traits.longest_short
                           ? OVERHEAD
                           : copy_cost(&traits, work->segments ? length / work->segments : length);
  sb_status status = SB_OK;
  if (traits.bundle && !whole->order.partial && try_bundles(ctx, whole, work, &traits, copy, &status)) return status;
  if (most_bytes(whole, work, copy) <= bytes_for(whole, work->promised) + (double)traits.slack)
    return work->run(ctx, whole, work->argument);
  return run_reserved(ctx, whole, work,
                      copy_cost(&traits, work->segments ? 0 : length)); /* a piece may have them all */
}
