/* Segmented reduce and scan: a survey of the offsets, and then the walk of kernels/segment_walk.h. The offsets of
   a scatter need no survey. */
#include "gpu/mailbox.h"
#include "gpu/state.h"
#include "gpu/survey.h"
#include "gpu/tile_plan.h"

extern const kernel_source segment_reduce_source, segment_scan_source;

enum {
  USUAL_LEVELS = 6, /* of the tree within a piece, */
  MOST_LEVELS = 10, /* and where narrow elements have wide accumulators, whose partials would take too much scratch */
  LEAST_VECTOR_ROW = 64,       /* bytes: lanes take vectors of rows from this width on */
  MIXED_SIDE = 8,              /* columns that go together where one side lies by rows and the other by columns */
  SPREAD_COLUMNS = 4,          /* of a lane, in wide rows that have no vectors, */
  SPREAD_LENGTH = 4,           /* where segments have at most so many rows on average, */
  FEW_ROWS = 16,               /* or there are at most so many in all */
  LANES_AHEAD = 128,           /* segments past the last that a warp may number */
  SCRATCH_SHARE = 16,          /* partials stay under 1 / 16 of the input, */
  SCRATCH_ALLOWANCE = 1 << 20, /* plus this */
};

typedef struct segment_plan {
  const segment_task *task;
  segment_arguments arguments;
  int accumulator_bytes, side, wide, run, piece_levels, blocks_each;
  int64_t strips, blocks;
  bool far, spread;
} segment_plan;

static bool has_vectors(const side *s, int wide) {
  int64_t size = BYTES_OF(s->type);
  return s->inner == size && ((intptr_t)s->data | s->axis) % lesser(wide * size, VECTOR_BYTES) == 0;
}

static bool lies_by_columns(const side *s) { return s->axis && magnitude(s->axis) < magnitude(s->inner); }

/* A warp follows one column if that is how memory lies. It takes several if the rows are too few for its lanes, or if
   the other side lies by rows, so that both move whole sectors. */
static void follow_columns(const sb_context *ctx, bool is_scan, segment_plan *p) {
  const segment_task *task = p->task;
  bool writes_much = is_scan || (!task->scatter && task->segments.count > task->rows / MIXED_SIDE);
  bool in = lies_by_columns(&task->in), out = writes_much ? lies_by_columns(&task->out) : in;
  if (!in && !out) return;
  int64_t step = task->rows <= FEW_ROWS ? INT16_MAX : queue_of(ctx)->tuning.segment_filling;
  int64_t filling = lesser(step >> log_up(lesser(greater(task->rows, 1), step)), properties_of(ctx)->lanes);
  p->side = 1 << log_up(lesser(task->width, greater(filling, in == out ? 1 : MIXED_SIDE)));
  p->wide = 1;
}

/* With one column a lane, a segment of a few rows has too few loads to be worth its wait. */
static bool spreads(const sb_context *ctx, const segment_plan *p) {
  const segment_task *task = p->task;
  if (p->wide > 1 || task->op >= OP_LOGSUMEXP || p->accumulator_bytes > (int)sizeof(u32)) return false;
  int64_t results = task->scatter ? task->scatter->rows : task->segments.count_limit.at ? 0 : task->segments.count;
  return p->side == properties_of(ctx)->lanes && task->width >= (int64_t)p->side * SPREAD_COLUMNS &&
         (task->rows <= FEW_ROWS || task->rows / SPREAD_LENGTH <= results);
}

static void shape_step(const sb_context *ctx, bool is_scan, segment_plan *p) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  const segment_task *task = p->task;
  int in_size = BYTES_OF(task->in.type);
  p->accumulator_bytes = accumulator_bytes(task->op, task->in.type, task->out.type);
  bool has_packs = IS_PACKABLE(in_size) && task->width * in_size >= LEAST_VECTOR_ROW;
  p->wide = !has_packs ? 1 : (int)power_that_fits(VECTOR_BYTES, p->accumulator_bytes);
  while (p->wide > 1 &&
         (task->width % p->wide || p->wide * in_size > VECTOR_BYTES || !has_vectors(&task->in, p->wide))) {
    p->wide /= 2;
  }
  p->side = (int)lesser(1 << log_up(lesser(task->width / p->wide, INT16_MAX)), properties_of(ctx)->lanes);
  follow_columns(ctx, is_scan, p);
  p->spread = spreads(ctx, p);
  if (p->spread) p->wide = SPREAD_COLUMNS;
  p->strips = divide_up(task->width, (int64_t)p->side * p->wide);

  /* A scan holds all of a run's accumulators at once, and a reduction about half. */
  int64_t held = p->wide * greater(greater(in_size, 4), p->accumulator_bytes / (is_scan ? 1 : 2));
  int run = t->segment_run, warps = p->wide * p->accumulator_bytes > 8 ? t->segment_warps / 2 : t->segment_warps;
  if (!is_scan && task->width == 1 && !task->segments.count_limit.at &&
      task->rows / task->segments.count >= t->segment_long) {
    run *= 2; /* so few segments can be short that their speed does not matter */
    warps = t->segment_warps / 2;
  }
  if (task->positions) warps = t->segment_warps / 2; /* a run's positions are held too, and the next run's */
  p->run = (int)greater(lesser(power_that_fits(run * (p->wide > 1 ? 8 : 4), held), run), 2);
  p->far = (double)task->rows + (double)(task->segments.count + LANES_AHEAD) * p->run >= t->near_limit;
  if ((p->far || task->scatter || task->op >= OP_LOGSUMEXP) && warps == t->segment_warps)
    warps -= warps / 4; /* or registers spill, which costs more than half the speed */
  p->blocks_each = (int)greater(warps * properties_of(ctx)->lanes / t->segment_threads, 1);
}

static size_t slot_count(const segment_plan *p) {
  return p->arguments.most_pieces > 1 ? (size_t)(2 * p->arguments.most_pieces * p->strips) : 0;
}

static int64_t partial_bytes(const segment_plan *p) { return (int64_t)p->side * p->wide * p->accumulator_bytes; }

static sb_status share_work(const sb_context *ctx, int waves, segment_plan *p) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  const segment_task *task = p->task;
  segment_arguments *a = &p->arguments;
  int64_t block_warps = t->segment_threads / properties_of(ctx)->lanes;
  int64_t step = (int64_t)properties_of(ctx)->lanes / p->side * p->run, steps = divide_up(task->rows, step);
  int64_t resident = (int64_t)properties_of(ctx)->processors * p->blocks_each * block_warps;
  int64_t shares =
      lesser(greater(resident * waves / p->strips, 1), steps + divide_up(task->segments.count, step / p->run));
  int64_t allowed = task->rows * task->width * BYTES_OF(task->in.type) / SCRATCH_SHARE + SCRATCH_ALLOWANCE;
  int64_t affordable = allowed / (2 * p->strips * (partial_bytes(p) + (int64_t)sizeof(u32)));
  a->most_pieces = lesser(lesser(divide_up(shares * t->segment_pieces, waves), steps), affordable);
  p->piece_levels = USUAL_LEVELS;
  while (p->piece_levels < MOST_LEVELS && divide_up(steps, 1 << p->piece_levels) > greater(affordable, 1))
    p->piece_levels++;
  a->most_pieces = greater(a->most_pieces, greater(divide_up(steps, 1 << p->piece_levels), 1));
  a->shares = (u32)shares;
  a->strips = divisor_of(p->strips);
  a->step_log = (u32)log_up(step);
  p->blocks = divide_up(shares * p->strips, block_warps);
  return check_blocks(p->strips);
}

static bool is_turned(const segment_plan *p, const side *s) {
  return p->wide == 1 && (p->side * BYTES_OF(s->type) < SECTOR_BYTES ||
                          (lies_by_columns(s) && p->side <= MIXED_SIDE && BYTES_OF(s->type) < SECTOR_BYTES));
}

/* The totals `for_scan` are read as the scan reads them. */
static sb_status get_walk_kernel(sb_context *ctx, const segment_plan *p, bool is_scan, bool for_scan, kernel *found) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  const segment_task *task = p->task;
  const setting settings[] = {
      {"IN", kernel_type(&task->in)},
      {"OUT", kernel_type(&task->out)},
      {"OP", task->op},
      {"INDEX", task->segments.type},
      {"FAR", p->far},
      {"ONE_COLUMN", task->width == 1},
      {"PIECE_LEVELS", p->piece_levels},
      {"SIDE", p->side},
      {"WIDE", p->wide},
      {"SPREAD", !p->spread                                                ? 0
                 : has_vectors(&task->in, 1) && has_vectors(&task->out, 1) ? SPREAD_DENSE
                                                                           : SPREAD_ANY},
      {"RUN", p->run},
      {"IN_TURNED", !task->positions && is_turned(p, &task->in)},
      {"OUT_TURNED", is_scan && is_turned(p, &task->out)},
      {"IN_DENSE", task->in.axis == BYTES_OF(task->in.type)},
      {"OUT_DENSE", is_scan && task->out.axis == BYTES_OF(task->out.type)},
      {"OUT_VECTORS", !for_scan && p->wide > 1 && !p->spread && has_vectors(&task->out, p->wide)},
      {"REVERSE", (is_scan || for_scan) && task->reverse},
      {"EXCLUSIVE", is_scan && task->exclusive},
      {"FOR_SCAN", for_scan},
      {"GATHERS", task->positions != NULL},
      {"SCATTERS", task->scatter != NULL},
      {"BLOCKS", p->blocks_each},
      {"LOAD_HINT", p->side > 1 && lies_by_columns(&task->in) ? 0 : t->segment_hint}, /* loads share sectors */
      {"STORE_HINT", t->store_hint},
      {NULL},
  };
  return get_reading_kernel(ctx, is_scan ? &segment_scan_source : &segment_reduce_source, t->segment_threads, settings,
                            task->in.data, task->segments.begins, found);
}

static sb_status describe_task(sb_context *ctx, const segment_task *task, segment_arguments *a) {
  TRY(describe_offsets(ctx, &task->segments, task->rows, task->rows_limit, a));
  a->width = task->width;
  a->in = (line_side){.data = task->in.data, .axis = task->in.axis, .inner = task->in.inner};
  a->out = (line_side){.data = task->out.data, .axis = task->out.axis, .inner = task->out.inner};
  a->targets = task->targets;
  a->positions = task->positions;
  a->target_rows = task->scatter ? task->scatter->rows : 0;
  TRY(check_reach(ctx, "out", task->out.data));
  return check_reach(ctx, "in", task->rows ? task->in.data : NULL);
}

static sb_status attach_state(sb_context *ctx, segment_plan *p) {
  segment_arguments *a = &p->arguments;
  launch_state state;
  state_sizes sizes = {.counters = sizeof(u64) + slot_count(p) * sizeof(u32),
                       .slots = FINDINGS * sizeof(u64),
                       .plain = slot_count(p) * (size_t)partial_bytes(p)};
  TRY(take_state(ctx, sizes, &state));
  a->report.lowest_bad = state.counters;
  a->arrivals = (u32 *)(a->report.lowest_bad + 1);
  a->findings = state.slots;
  a->partials = state.plain;
  a->epoch = state.epoch;
  if (!a->rows) a->in = (line_side){.data = (char *)state.slots}; /* empty runs load row 0 */
  return SB_OK;
}

static sb_status run_segments(sb_context *ctx, const segment_task *task, bool is_scan) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  segment_plan plan = {task};
  segment_arguments *a = &plan.arguments;
  kernel survey, totals = {NULL}, last;
  TRY(describe_task(ctx, task, a));
  TRY(get_survey_kernel(ctx, &task->segments, &survey));
  if (task->width) {
    shape_step(ctx, is_scan, &plan);
    TRY(share_work(ctx, is_scan ? t->segment_waves : 1, &plan));
    if (is_scan && slot_count(&plan)) TRY(get_walk_kernel(ctx, &plan, false, true, &totals));
    TRY(get_walk_kernel(ctx, &plan, is_scan, false, &last));
  } else {
    TRY(get_report_kernel(ctx, &last));
  }
  TRY(address_report(ctx, fail_bad_offset, &a->report));
  TRY(attach_state(ctx, &plan));

  sb_status status = launch_survey(ctx, survey, a);
  if (status == SB_OK && totals.function) status = launch_early(ctx, totals, plan.blocks, a, sizeof *a);
  if (status == SB_OK) {
    status = task->width ? launch_early(ctx, last, plan.blocks, a, sizeof *a)
                         : launch(ctx, last, 1, &a->report, sizeof a->report);
  }
  return release_state(ctx, status);
}

static sb_status finish_scatter(sb_context *ctx, const segment_task *task) {
  segment_plan plan = {task};
  kernel k;
  TRY(describe_task(ctx, task, &plan.arguments));
  shape_step(ctx, false, &plan);
  TRY(share_work(ctx, 1, &plan));
  TRY(get_walk_kernel(ctx, &plan, false, false, &k));
  TRY(attach_state(ctx, &plan));
  sb_status status = clear_bins(ctx, task->scatter);
  if (status == SB_OK) status = launch(ctx, k, plan.blocks, &plan.arguments, sizeof plan.arguments);
  return release_state(ctx, status);
}

sb_status gpu_segment_reduce(sb_context *ctx, const segment_task *task) {
  return task->scatter ? finish_scatter(ctx, task) : run_segments(ctx, task, false);
}

sb_status gpu_segment_scan(sb_context *ctx, const segment_task *task) { return run_segments(ctx, task, true); }
