#include "gpu/kernels/table_arguments.h"
#include "gpu/mailbox.h"

extern const kernel_source histogram_source;

enum {
  FEW_BINS = 128,        /* with fewer, the counts of a byte's patterns would crowd at the output */
  LEAST_BATCHED = 8,     /* columns; with fewer, the lanes of a warp would read too far apart */
  MOST_BY_VECTORS = 128, /* columns of bytes; with more, the equal values of 16 lanes can meet in one bank */
  MOST_WINDOWS = 6,      /* each reads all values; with more, atomics on the output are faster */
  BANKS_LOG = 5,
  THREAD_ELEMENTS = 16,  /* the least that a job should have for each thread */
  LARGEST_JOB = 1 << 30, /* elements, so that counters and the elements' numbers have 32 bits */
};

typedef struct histogram_plan {
  histogram_arguments arguments;
  int table, group;
  int64_t counters, blocks;
  bool dense, batched;
} histogram_plan;

static bool has_columns(const histogram_arguments *a) {
  return a->in.inner && (!a->in.axis || magnitude(a->in.inner) < magnitude(a->in.axis));
}

static void choose_table(const gpu_tuning *t, const histogram_task *task, histogram_plan *p) {
  histogram_arguments *a = &p->arguments;
  int64_t bins = greater(task->bins.count, 1), length = task->lines.length;
  bool is_byte = SIZE_OF(task->lines.in.type) == 1 && task->bins.kind != BINS_OF_VALUES;
  bool is_long_row = !has_columns(a) && length >= t->pattern_line / bins;
  bool has_bytes = is_byte && length >= BYTE_VALUES && (bins >= FEW_BINS || is_long_row);
  int64_t windows = has_bytes ? 1 : divide_up(bins, p->counters);
  /* A window holds one line, and that of a column reads its neighbours too. */
  int64_t sharers =
      windows > 1 && has_columns(a) ? lesser(a->inner, divide_up(SECTOR_BYTES, magnitude(a->in.inner))) : 1;
  bool is_sparse = windows * sharers > MOST_WINDOWS || (!has_bytes && length < bins / 8);
  p->table = is_sparse ? TABLE_CACHE : has_bytes ? TABLE_BYTES : windows > 1 ? TABLE_WINDOW : TABLE_BINS;
  a->windows = is_sparse ? 1 : (u32)windows;
  a->window_bins = has_bytes ? BYTE_VALUES : (u32)divide_up(bins, a->windows);
  if (p->table == TABLE_BINS && is_byte && bins < BYTE_VALUES) p->table = TABLE_LOOKUP, a->window_bins++;
  /* Lanes count neighbouring columns, whose equal values then meet in no bank. */
  if (has_columns(a) && !is_sparse && a->window_bins < p->counters / 2) a->window_bins |= 1;
}

/* Where the lines of one outer index are far less than a job, it takes those of several, up to `most`. */
static void choose_layers(const histogram_task *task, int64_t most, histogram_plan *p) {
  histogram_arguments *a = &p->arguments;
  a->layers = (u32)greater(lesser(most / a->inner, a->outer), 1);
  if (a->layers == 1) return;
  int64_t elements = a->inner * a->in.length;
  a->layer_lines = divisor_of(a->inner);
  a->layer_elements = divisor_of(elements);
  p->dense &= a->in.outer == elements * SIZE_OF(task->lines.in.type) && !a->length_limit.at && !a->lines_limit.at;
}

/* Narrows groups of columns until their last round keeps all processors busy too. */
static int64_t fill_last_round(const histogram_arguments *a, int64_t together, int64_t processors) {
  int64_t jobs = a->outer * divide_up(a->inner, together);
  if (together == a->inner || jobs <= processors) return together;
  return divide_up(a->inner, divide_up(jobs, processors) * processors / a->outer);
}

/* Columns go together as far as they fit, so that memory is read in whole lines; rows only while they are short. */
static void choose_group(const histogram_task *task, int64_t least_job, int64_t processors, histogram_plan *p) {
  histogram_arguments *a = &p->arguments;
  int64_t size = SIZE_OF(task->lines.in.type), length = a->in.length;
  int64_t fitting = greater((p->table == TABLE_CACHE ? LARGEST_JOB : p->counters) / a->window_bins, 1);
  int64_t most = lesser(a->inner, fitting);
  bool is_columns = has_columns(a);
  int64_t wanted = greater(lesser(a->outer * a->inner * length / processors, 8 * least_job), least_job) / length;
  int64_t together = lesser(most, is_columns ? greater(wanted, least_job / THREAD_ELEMENTS) : greater(wanted, 1));
  if (is_columns) together = fill_last_round(a, together, processors);
  a->groups = divide_up(a->inner, together);
  a->group_lines = (u32)divide_up(a->inner, a->groups);
  p->group = a->group_lines == 1 ? GROUP_SINGLE : is_columns ? GROUP_COLUMNS : GROUP_ROWS;
  a->period = divisor_of(p->group == GROUP_ROWS ? length : a->group_lines);
  if (p->group == GROUP_COLUMNS) {
    p->dense = a->in.inner == size && a->in.axis == a->inner * size && a->groups == 1 && !a->lines_limit.at;
  } else {
    p->dense =
        a->in.axis == size && (p->group == GROUP_SINGLE || (a->in.inner == length * size && !a->length_limit.at));
  }
  choose_layers(task, lesser(fitting, wanted), p);
}

static void choose_batches(const gpu_tuning *t, const histogram_task *task, histogram_plan *p) {
  const histogram_arguments *a = &p->arguments;
  bool suits_vectors = p->dense && (SIZE_OF(task->lines.in.type) > 1 || a->group_lines <= MOST_BY_VECTORS);
  p->batched = p->group == GROUP_COLUMNS && !suits_vectors && a->layers == 1 && a->group_lines >= LEAST_BATCHED &&
               a->in.length >= t->batched_column;
  p->dense &= !p->batched;
}

static void plan_histogram(const sb_context *ctx, const histogram_task *task, histogram_plan *p) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  const lines *l = &task->lines;
  histogram_arguments *a = &p->arguments;
  bool swapped = l->inner == 1;
  *a = (histogram_arguments){.in = side_of(&l->in, swapped, l->length),
                             .out = side_of(&l->out, swapped, 0),
                             .outer = swapped ? 1 : l->outer,
                             .inner = swapped ? l->outer : l->inner,
                             .length_limit = l->length_limit,
                             .lines_limit = l->lines_limit,
                             .bins = task->bins,
                             .count = (u64 *)task->count};
  int64_t processors = properties_of(ctx)->processors, least_job = (int64_t)t->table_threads * THREAD_ELEMENTS;
  p->counters = t->table_bytes / (int)sizeof(u32);
  choose_table(t, task, p);
  choose_group(task, least_job, processors, p);
  choose_batches(t, task, p);

  /* One job for each processor, or else so many that the last round does not matter. */
  int64_t jobs = divide_up(a->outer, a->layers) * a->groups * a->windows,
          chunks = jobs <= processors / 8 ? processors / jobs : 8 * processors / jobs;
  int64_t job_lines = (int64_t)a->layers * a->group_lines, used = job_lines * a->window_bins;
  if (p->table != TABLE_CACHE && jobs > processors / 8) least_job = greater(least_job, 4 * used);
  a->least_chunk = (u32)(p->group == GROUP_ROWS || a->layers > 1 ? l->length : divide_up(least_job, a->group_lines));
  chunks =
      greater(lesser(chunks, divide_up(l->length, a->least_chunk)), divide_up(l->length, LARGEST_JOB / a->group_lines));
  a->chunks = (u32)chunks;
  p->blocks = lesser(jobs * chunks, processors);

  int64_t room = lesser(p->counters, l->length / chunks * job_lines / 4);
  while (p->table != TABLE_CACHE && a->copies_log < BANKS_LOG && used << (a->copies_log + 1) <= room) a->copies_log++;
}

/* The grid spans the inner edges, which are finite. */
static sb_status bring_edges(sb_context *ctx, histogram_arguments *a) {
  binning *bins = &a->bins;
  if (bins->count > 2) {
    a->grid_low = bins->edges[1];
    a->grid_high = bins->edges[bins->count - 1];
  }
  void *edges = NULL;
  size_t bytes = (size_t)bins->count * sizeof(f64); /* the last is `high` */
  TRY(take_scratch(ctx, bytes, &edges));
  TRY(write_bytes(ctx, edges, bins->edges, bytes));
  bins->edges = edges;
  return SB_OK;
}

sb_status gpu_histogram(sb_context *ctx, const histogram_task *task) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  const lines *l = &task->lines;
  TRY(check_reach(ctx, "out", task->bins.count ? l->out.data : NULL));
  TRY(check_reach(ctx, "count", task->count));
  TRY(check_reach(ctx, "in", l->in.data));
  TRY(check_reach(ctx, "the length of in", l->length_limit.at ? l->length_limit.at : l->lines_limit.at));
  histogram_plan plan;
  histogram_arguments *a = &plan.arguments;
  plan_histogram(ctx, task, &plan);
  const setting settings[] = {
      {"IN", l->in.type},
      {"OUT", l->out.type},
      {"KIND", task->bins.kind},
      {"CLAMP", task->bins.clamp},
      {"TABLE", plan.table},
      {"GROUP", plan.group},
      {"STACKED", a->layers > 1},
      {"DENSE", plan.dense},
      {"BATCHED", plan.batched},
      {"VECTORS", t->count_vectors},
      {"COUNTERS", (int)plan.counters},
      {"SHARED_BYTES", t->table_bytes + t->table_bytes / 16},
      {NULL},
  };
  kernel k, report = {NULL};
  TRY(get_reading_kernel(ctx, &histogram_source, t->table_threads, settings, l->in.data, NULL, &k));
  if (task->bins.kind == BINS_GIVEN) TRY(bring_edges(ctx, a));
  if (task->bins.kind == BINS_OF_VALUES && IS_SIGNED(l->in.type)) {
    a->report.check.rows = task->rows;
    TRY(begin_report(ctx, task->explain, true, &a->report, &report));
  }
  sb_status status = clear_counts(ctx, task);
  if (status == SB_OK) status = launch(ctx, k, plan.blocks, a, sizeof *a);
  return end_report(ctx, status, &a->report, &report);
}
