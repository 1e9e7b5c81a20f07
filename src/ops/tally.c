#include "ops/tally.h"

#include "core/fold_loop.h"
#include "ops/copy.h"
#include "ops/length.h"
#include "ops/lines.h"
#include "ops/pack.h"

enum { TALLY_IN, TALLY_OUT };
enum {
  LONG_LINE = 256,      /* elements: a line that is read well however far the next one is */
  FEW_TASKS = 64,       /* of any size */
  LARGE_TASK = 1 << 16, /* elements: enough to pay for a launch */
};

/* A loop over the input, in which out stands still along the counted axes. */
typedef struct plan {
  loop loop;
  int64_t offsets[2];
  int cut;                /* the loop that in's length cuts, or -1 */
  int line, outer, inner; /* the loops within a task, or -1 */
  axis_set between_tasks; /* the other loops */
  int64_t tasks;
} plan;

static int64_t size_of_loop(const plan *p, int which) { return which < 0 ? 1 : p->loop.shape[which]; }
static int64_t stride_of(const plan *p, int operand, int which) {
  return which < 0 ? 0 : p->loop.strides[operand][which];
}

/* Moves a loop into the task. */
static int take(plan *p, int which) {
  if (which >= 0) p->between_tasks &= ~((axis_set)1 << which);
  return which;
}

static int take_longest(plan *p) {
  int best = -1;
  for (int a = 0; a < p->loop.rank; a++) {
    if (p->between_tasks >> a & 1 && p->loop.shape[a] > size_of_loop(p, best)) best = a;
  }
  return take(p, best);
}

/* Of the counted loops, the finest that is long, or else the longest. */
static int take_line(plan *p) {
  int best = -1;
  for (int a = 0; a < p->loop.rank; a++) {
    if (!p->loop.strides[TALLY_OUT][a] && p->loop.shape[a] >= lesser(LONG_LINE, size_of_loop(p, best))) best = a;
  }
  return take(p, best);
}

static void choose_loops(plan *p) {
  p->between_tasks = all_axes(p->loop.rank);
  p->line = take_line(p);
  bool cuts_lines = p->cut >= 0 && p->cut != p->line;
  int first = cuts_lines ? take(p, p->cut) : take_longest(p), second = take_longest(p);
  bool swaps = second < 0 ? goes_inside(stride_of(p, TALLY_IN, first), stride_of(p, TALLY_IN, p->line))
                          : second < first && !cuts_lines;
  p->outer = swaps ? second : first;
  p->inner = swaps ? first : second;
  p->tasks = 1;
  for (int a = 0; a < p->loop.rank; a++) p->tasks *= p->between_tasks >> a & 1 ? p->loop.shape[a] : 1;
}

/* Says whether the plan is worth running. */
static bool make_plan(plan *p, const view *out, const view *in, axis_set counted) {
  int64_t out_strides[MAX_RANK];
  for (int a = 0, kept = 0; a < in->rank; a++) out_strides[a] = counted >> a & 1 ? 0 : out->strides[kept++];
  const int64_t *strides[] = {in->strides, out_strides};
  const int cut = fold_loop(&p->loop, in->shape, in->rank, strides, 2, in->length ? 0 : NO_CUT, p->offsets);
  p->cut = in->length ? cut : -1;
  choose_loops(p);
  return p->tasks <= FEW_TASKS || in->count / p->tasks >= LARGE_TASK;
}

static side side_of_task(const plan *p, const view *v, int operand, int64_t task) {
  side s = {v->data + p->offsets[operand], v->type, stride_of(p, operand, p->outer), stride_of(p, operand, p->line),
            stride_of(p, operand, p->inner)};
  for (int a = p->loop.rank - 1; task; a--) {
    if (!(p->between_tasks >> a & 1)) continue;
    s.data += task % p->loop.shape[a] * p->loop.strides[operand][a];
    task /= p->loop.shape[a];
  }
  return s;
}

static sb_status run(sb_context *ctx, const plan *p, const view *out, const view *in, const binning *bins) {
  histogram_task task = {{size_of_loop(p, p->outer), size_of_loop(p, p->line), size_of_loop(p, p->inner)}, *bins};
  lines *l = &task.lines;
  if (p->cut == p->line) {
    l->length_limit = limit_of(in, l->length);
  } else {
    l->lines_limit = limit_of(in, l->outer * l->inner);
  }
  task.cleared[0] = out;
  task.fill = fill_view;
  int own_scratch = ctx->scratch_count;
  for (int64_t t = 0; t < p->tasks; t++) {
    l->in = side_of_task(p, in, TALLY_IN, t);
    l->out = side_of_task(p, out, TALLY_OUT, t);
    l->out.axis = out->strides[out->rank - 1];
    TRY(ctx->backend->histogram(ctx, &task));
    task.cleared[0] = NULL;
    release_scratch(ctx, own_scratch);
  }
  return SB_OK;
}

/* Scratch for `out` in which the histograms lie in the order of in's `kept` axes. */
static sb_status make_packed_output(sb_context *ctx, const view *out, const folding *kept, axis_set counted,
                                    view *packed) {
  folding histograms = *kept, bins;
  for (int i = 0; i < kept->count; i++) {
    histograms.axes[i].axis -= __builtin_popcountll(counted & all_axes(kept->axes[i].axis));
  }
  order_axes(&bins, out->shape, (axis_set)1 << (out->rank - 1), NULL);
  return make_scratch_like(ctx, out, &histograms, &bins, packed);
}

sb_status tally(sb_context *ctx, const view *out, const view *in, axis_set counted, const binning *bins) {
  plan p;
  if (make_plan(&p, out, in, counted)) return run(ctx, &p, out, in, bins);

  view packed_out, packed_in;
  folding kept, along;
  order_axes(&kept, in->shape, all_axes(in->rank) & ~counted, in->strides);
  if (in->length) put_axis_0_first(&kept);
  TRY(make_packed_output(ctx, out, &kept, counted, &packed_out));
  if (!make_plan(&p, &packed_out, in, counted)) {
    order_axes(&along, in->shape, counted, in->strides);
    if (in->length) put_axis_0_first(&along);
    TRY(pack_input(ctx, in, &kept, &along, &packed_in));
    in = &packed_in;
    make_plan(&p, &packed_out, in, counted);
  }
  TRY(run(ctx, &p, &packed_out, in, bins));
  return copy_view(ctx, out, &packed_out);
}
