/* Scatter. Unique indices take one pass. Others become keys and are sorted; then an assignment moves the last update of
   each run, and the other operators are a segmented reduce. Only the last two launches write outside scratch. */
#include "core/scatter_order.h"
#include "gpu/kernels/scatter_arguments.h"
#include "gpu/mailbox.h"
#include "gpu/tile_plan.h"
#include "gpu/walk_plan.h"

extern const kernel_source scatter_end_source, scatter_keys_source, scatter_rows_source;

enum { KEY_ITEMS = 4 };

/* ---- one update for each row ---- */

typedef struct rows_plan {
  scatter_rows_arguments arguments;
  kernel kernel;
  int64_t blocks;
  int rank;
} rows_plan;

static void add_axis(loop *l, int64_t length, int64_t out_stride, int64_t in_stride) {
  if (!l->rank || length != 1) append_loop(l, length, out_stride, in_stride);
}

static bool has_packs(const side *s, int wide) {
  int64_t size = BYTES_OF(s->type);
  return IS_PACKABLE(wide * size) && s->inner == size && ((intptr_t)s->data | s->axis) % (wide * size) == 0;
}

/* Returns how many elements an item has; those of an assignment are bytes. */
static int lay_items(const scatter_task *task, loop *l) {
  const side *out = &task->out, *in = &task->in;
  l->rank = 0;
  add_axis(l, task->indices.length, 0, 0);
  if (task->op == SB_ASSIGN) {
    int64_t bits = VECTOR_BYTES | task->column_bytes | (intptr_t)out->data | out->axis | out->inner |
                   (intptr_t)in->data | in->axis | in->inner;
    int word = (int)(bits & -bits);
    add_axis(l, task->width, out->inner, in->inner);
    add_axis(l, task->column_bytes / word, word, word);
    return word;
  }
  int wide = VECTOR_BYTES;
  while (wide > 1 && (task->width % wide || !has_packs(out, wide) || !has_packs(in, wide))) wide /= 2;
  add_axis(l, task->width / wide, out->inner * wide, in->inner * wide);
  return wide;
}

/* `sorted` is NULL for unique indices. */
static sb_status plan_rows(sb_context *ctx, const scatter_task *task, const scatter_order *sorted, rows_plan *p) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  scatter_rows_arguments *a = &p->arguments;
  *a = (scatter_rows_arguments){.out = task->out.data,
                                .in = task->in.data,
                                .indices = sorted ? sorted->keys : task->indices.data,
                                .positions = sorted ? sorted->positions : NULL,
                                .count = task->indices.length,
                                .rows = task->rows,
                                .out_step = task->out.axis,
                                .in_step = task->in.axis,
                                .index_step = sorted ? SIZE_OF(sorted->type) : task->indices.step,
                                .items_limit = task->indices_limit,
                                .count_limit = task->indices_limit,
                                .report.check.rows = task->rows};
  loop l;
  bool assigns = task->op == SB_ASSIGN;
  int wide = lay_items(task, &l);
  walk w = plan_walk(t, &l, SCATTER_OPERANDS, a->axes);
  int items = w.rank > 1 ? t->gather_vectors : t->gather_items;
  if (!assigns && BYTES_OF(task->out.type) > VECTOR_BYTES) items = (items + 1) / 2;
  a->items = w.items;
  a->items_limit.scale *= w.items / a->count;
  p->rank = w.rank;
  p->blocks = divide_up(w.items, (int64_t)items * t->walk_threads);
  TRY(check_blocks(p->blocks));
  if (a->count_limit.at) p->blocks = lesser(p->blocks, most_limited_blocks(ctx));
  const setting settings[] = {
      {"IN", assigns ? TYPE_U8 : kernel_type(&task->in)},
      {"OUT", assigns ? TYPE_U8 : kernel_type(&task->out)},
      {"OP", assigns ? OP_SUM : task->op},
      {"ASSIGNS", assigns},
      {"WIDE", wide},
      {"SORTED", sorted != NULL},
      {"INDEX", sorted ? sorted->type : task->indices.type},
      {"MODE", sorted ? INDEX_ZERO : task->mode},
      {"RANK", w.rank},
      {"FAR", w.far},
      {"ITEMS", items},
      {NULL},
  };
  return get_kernel(ctx, &scatter_rows_source, t->walk_threads, settings, &p->kernel);
}

static sb_status launch_rows(sb_context *ctx, const rows_plan *p) {
  return launch_walk(ctx, p->kernel, p->blocks * p->kernel.threads, &p->arguments, p->arguments.axes, p->rank);
}

static sb_status scatter_unique(sb_context *ctx, const scatter_task *task) {
  rows_plan plan;
  TRY(plan_rows(ctx, task, NULL, &plan));
  if (task->mode != INDEX_ERROR) return launch_rows(ctx, &plan);

  report_arguments *report = &plan.arguments.report;
  kernel second = {NULL};
  TRY(begin_report(ctx, fail_bad_index, plan.blocks > 1, report, &second));
  return end_report(ctx, launch_rows(ctx, &plan), report, &second);
}

/* ---- any indices ---- */

/* Findings wait in scratch, since the stream's state cannot be held across the sort. */
static sb_status prepare_findings(sb_context *ctx, const scatter_task *task, scatter_findings *f, kernel *end) {
  void *words = NULL;
  TRY(get_kernel(ctx, &scatter_end_source, properties_of(ctx)->lanes, &(setting){NULL}, end));
  TRY(take_scratch(ctx, 2 * sizeof(u64), &words));
  f->report = (report_arguments){.lowest_bad = words, .check.rows = task->rows};
  f->most_bins = task->count ? (u64 *)words + 1 : NULL;
  f->count = task->count;
  TRY(address_report(ctx, explanation_of(task), &f->report));
  return clear_bytes(ctx, words, 2 * sizeof(u64));
}

/* An `order` of zeros asks only for the findings. */
static sb_status write_keys(sb_context *ctx, const scatter_task *task, const scatter_findings *findings,
                            const scatter_order *order) {
  const strand *indices = &task->indices;
  const setting settings[] = {
      {"INDEX", indices->type}, {"KEY", order->type}, {"MODE", task->mode}, {"ITEMS", KEY_ITEMS}, {NULL}};
  scatter_keys_arguments a = {indices->data, order->keys,         indices->length, indices->step,
                              task->rows,    task->indices_limit, *findings};
  kernel k;
  TRY(get_kernel(ctx, &scatter_keys_source, queue_of(ctx)->tuning.walk_threads, settings, &k));
  return launch(ctx, k, lesser(divide_up(a.count, (int64_t)KEY_ITEMS * k.threads), most_limited_blocks(ctx)), &a,
                sizeof a);
}

static sb_status scatter_sorted(sb_context *ctx, const scatter_task *task, const scatter_findings *findings) {
  scatter_order order;
  bool far = greater(task->rows, task->indices.length) >= queue_of(ctx)->tuning.near_limit;
  TRY(begin_order(ctx, task, far ? SB_I64 : SB_I32, &order));
  TRY(write_keys(ctx, task, findings, &order));
  TRY(sort_updates(ctx, task, &order));
  if (task->op == SB_ASSIGN) {
    rows_plan plan;
    TRY(plan_rows(ctx, task, &order, &plan));
    return launch_rows(ctx, &plan);
  }
  segment_task reduction;
  TRY(segment_updates(ctx, task, &order, &reduction));
  return gpu_segment_reduce(ctx, &reduction);
}

sb_status gpu_scatter(sb_context *ctx, const scatter_task *task) {
  bool counts = task->mode == INDEX_BINS;
  TRY(check_reach(ctx, "out", task->out.data));
  TRY(check_reach(ctx, counts ? "in" : "indices", task->indices.data));
  TRY(check_reach(ctx, counts ? "weights" : "updates", task->in.data));
  TRY(check_reach(ctx, "count", task->count));
  TRY(check_reach(ctx, "a length", task->indices_limit.at));
  if (task->unique && task->width) return scatter_unique(ctx, task);

  scatter_findings findings = {.count = NULL};
  if (!reports_indices(task->mode)) return task->width ? scatter_sorted(ctx, task, &findings) : SB_OK;
  kernel end;
  TRY(prepare_findings(ctx, task, &findings, &end));
  TRY(task->width ? scatter_sorted(ctx, task, &findings) : write_keys(ctx, task, &findings, &(scatter_order){0}));
  return launch(ctx, end, 1, &findings, sizeof findings);
}
