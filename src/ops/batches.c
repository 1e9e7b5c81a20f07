#include "ops/batches.h"

#include "core/reserve.h"
#include "ops/steps.h"

enum {
  ALLOWANCE = (2 << 20) - SCRATCH_ALIGNMENT, /* what the promise adds to the copies */
  HOST_SLACK = 128 << 10,                    /* the part of it that a task leaves unused */
  GPU_SLACK = 3 << 19,
  PADDING = 8 * SCRATCH_ALIGNMENT, /* of blocks, beside a task that takes all of its own allowance */
  FEW_KEYS = 1024,                 /* these stay within either slack */
  HOST_SHORT_KEYS = 4096,          /* half of the smallest leaf */
  GPU_SHORT_BYTES = 64 << 10,      /* what one block sorts on an H100, at 4 bytes a key or more */
};

typedef struct slices {
  batch batch;
  view views[BATCH_VIEWS];
} slices;

bool are_short_rows(const sb_context *ctx, const batch *b, int64_t widest) {
  int64_t longest = runs_on_host(ctx) ? HOST_SHORT_KEYS : GPU_SHORT_BYTES / greater(widest, 4);
  return b->views[0]->shape[b->order.axis] <= longest;
}

static double bytes_for(const batch *b, int64_t percent) { return (double)b->views[0]->count * (double)percent / 100; }

static double most_bytes(const batch *b, const batched_work *work) {
  return bytes_for(b, work->need(b, ONE_COPY + OVERHEAD));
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
  s->batch.is_reserved = true;
}

/* Cuts the outermost axes, so that what was dense stays so, into as few parts as keep the promise. A length on the
   device counts from the start of axis 0, which therefore stays whole. Leaves the first batch in `s`. */
static void choose_sizes(slices *s, const batch *whole, const batched_work *work, int64_t *sizes) {
  static const int64_t origin[MAX_RANK];
  const view *keys = whole->views[0];
  const double promised = bytes_for(whole, work->promised);
  for (int a = 0; a < keys->rank; a++) sizes[a] = keys->shape[a];
  slice(s, whole, origin, sizes);
  for (int i = 0; i < whole->order.rows.count; i++) {
    const int a = whole->order.rows.axes[i].axis;
    if (a == 0 && keys->length) continue;
    for (int64_t parts = 2; sizes[a] > 1 && most_bytes(&s->batch, work) > promised; parts++) {
      sizes[a] = divide_up(keys->shape[a], parts);
      slice(s, whole, origin, sizes);
    }
  }
}

static sb_status run_each(sb_context *ctx, slices *s, const batch *whole, const batched_work *work,
                          const int64_t *sizes) {
  const view *keys = whole->views[0];
  const int kept = ctx->scratch_count;
  int64_t starts[MAX_RANK] = {0};
  for (;;) {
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
                                                        double plain_bytes) {
  slices s;
  int64_t sizes[MAX_RANK] = {0};
  choose_sizes(&s, whole, work, sizes);
  double bytes = most_bytes(&s.batch, work);
  if (bytes >= plain_bytes || bytes >= (double)LARGEST_TENSOR) return work->run(ctx, whole, work->argument);
  TRY(check_all_in_reach(ctx, whole->views, BATCH_VIEWS));
  if (bytes + PADDING <= bytes_for(whole, work->promised)) bytes += PADDING;
  reserve r;
  TRY(open_reserve(ctx, (size_t)bytes + ALLOWANCE, &r));
  sb_status status = run_each(ctx, &s, whole, work, sizes);
  close_reserve(&r);
  return status;
}

sb_status run_in_batches(sb_context *ctx, const batch *whole, const batched_work *work) {
  if (whole->views[0]->count > FEW_KEYS) {
    double bytes = bytes_for(whole, work->need(whole, work->is_frugal ? OVERHEAD : ONE_COPY + OVERHEAD));
    double slack = runs_on_host(ctx) ? HOST_SLACK : GPU_SLACK;
    if (bytes > bytes_for(whole, work->promised) + slack) return run_reserved(ctx, whole, work, bytes);
  }
  return work->run(ctx, whole, work->argument);
}
