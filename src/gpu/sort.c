/* Sorts rows by the one method that suits their length, and segments by all three; see kernels/sort_arguments.h. */
#include "gpu/count_sort.h"
#include "gpu/mailbox.h"
#include "gpu/sort_plan.h"
#include "gpu/state.h"
#include "gpu/survey.h"

extern const kernel_source sort_tiny_source, sort_short_source;

enum {
  SHORT_FIELDS = 256,     /* bytes of shared memory, beside the arrays */
  SHORT_THREADS = 1024,   /* that should fit on a processor */
  ROOMY_LINE = 128 << 10, /* bytes of keys in a line, from which its tables are within 15% on any GPU */
  FEWEST_ROWS = 4,        /* of a block that is fitted to its rows */
  CROWDED_TILES = 3,      /* the most that the shortest long line has */
};

typedef struct short_class {
  int threads, rows, bytes;
  kernel kernel;
} short_class;

typedef struct sort_plan {
  const sort_task *task;
  tiny_arguments arguments;
  kernel survey, tiny;
  short_class classes[SHORT_CLASSES];
  int long_classes;
  long_plan longs[LONG_CLASSES];
} sort_plan;

static int64_t longest_of(const short_class *c) { return (int64_t)c->threads * c->rows; }

static short_class class_of(const sb_context *ctx, int key_size, int threads, int rows) {
  int counters = threads / properties_of(ctx)->lanes * DIGIT_VALUES * (int)sizeof(u16);
  int cell = (key_size == 8 ? 8 : 4) + (int)sizeof(u16);
  return (short_class){threads, rows, counters + threads * rows * cell + SHORT_FIELDS};
}

static short_class shape_class(const sb_context *ctx, int key_size, int value_size, int size) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  int lanes = properties_of(ctx)->lanes;
  int threads = size ? (int)greater(t->sort_threads >> 2 * (SHORT_CLASSES - 1 - size), lanes) : lanes;
  for (int rows = key_size == 8 || value_size == 8 ? t->short_rows / 2 : t->short_rows;; rows /= 2) {
    short_class c = class_of(ctx, key_size, threads, rows);
    if (c.bytes <= properties_of(ctx)->shared_bytes) return c;
  }
}

/* Wide keys take so many passes that the largest block is better off crowded than its row is as a long one. */
static short_class stretch_class(const sb_context *ctx, int key_size, short_class c) {
  short_class longer = class_of(ctx, key_size, c.threads, c.rows * 3 / 2);
  return key_size == 8 && longer.bytes <= properties_of(ctx)->shared_bytes ? longer : c;
}

/* Each warp pays for all the digits' counters, however few its keys. So rows that can fill the GPU anyway get the
   smallest block that holds them. */
static short_class fit_class(const sb_context *ctx, const sort_task *task, short_class c) {
  const gpu_properties *gpu = properties_of(ctx);
  short_class least = c;
  while (least.threads > gpu->lanes && longest_of(&least) >= 2 * task->length) least.threads /= 2;
  while (least.rows > FEWEST_ROWS && longest_of(&least) >= 2 * task->length) least.rows /= 2;
  if (task->rows * least.threads < (int64_t)gpu->processors * queue_of(ctx)->tuning.fitted_threads) return c;
  return class_of(ctx, SIZE_OF(task->type), least.threads, least.rows);
}

static sb_status get_short_kernel(sb_context *ctx, const sort_task *task, short_class *c) {
  const setting settings[] = {
      {"IN", task->type},
      {"WITH", payload_of(task)},
      {"VALUE_SIZE", task->moved ? task->value_size : 0},
      {"SEGMENTED", task->segments != NULL},
      {"ROWS", c->rows},
      {"BLOCKS", (int)lesser(power_that_fits(SHORT_THREADS, c->threads), 16)},
      {"SHARED_BYTES", c->bytes},
      {NULL},
  };
  return get_kernel(ctx, &sort_short_source, c->threads, settings, &c->kernel);
}

static sb_status get_tiny_kernel(sb_context *ctx, sort_plan *p) {
  const sort_task *task = p->task;
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  const setting settings[] = {
      {"IN", task->type},
      {"WITH", payload_of(task)},
      {"VALUE_SIZE", task->moved ? task->value_size : 0},
      {"SEGMENTED", task->segments != NULL},
      {"INDEX", task->segments ? task->segments->type : TYPE_I32},
      {"WINDOWED", task->window != NULL},
      {"FAR", (task->segments ? task->length : task->rows) >= t->near_limit},
      {"TINY", t->tiny_line},
      {"LONG_QUEUES", (int)greater(p->long_classes, 1)},
      {NULL},
  };
  return get_kernel(ctx, &sort_tiny_source, t->segment_threads, settings, &p->tiny);
}

/* Blocks take lines in turn, and there are `waves` for each that fits, to even out their work. */
static int64_t blocks_for_lines(const sb_context *ctx, int64_t count, uint32_t threads, int waves) {
  int64_t fitting = properties_of(ctx)->processors * greater(SHORT_THREADS / threads, 1);
  return lesser(count, fitting * waves);
}

static sb_status launch_tiny(sb_context *ctx, sort_plan *p, int64_t count) {
  int64_t warps = p->tiny.threads / properties_of(ctx)->lanes,
          blocks = blocks_for_lines(ctx, count, p->tiny.threads, queue_of(ctx)->tuning.sort_waves);
  p->arguments.batch = (u32)lesser(divide_up(count, blocks * warps), properties_of(ctx)->lanes);
  blocks = lesser(blocks, divide_up(count, warps * p->arguments.batch));
  return (p->task->segments ? launch_early : launch)(ctx, p->tiny, blocks, &p->arguments, sizeof p->arguments);
}

/* The most segments of this class that there can be. */
static int64_t queue_length(const sb_context *ctx, const sort_plan *p, int size) {
  int64_t shorter = size ? longest_of(&p->classes[size - 1]) : queue_of(ctx)->tuning.tiny_line;
  if (!p->task->segments || shorter >= longest_of(&p->classes[size])) return 0;
  return lesser(p->task->segments->count, p->task->length / (shorter + 1));
}

/* Returns the bytes, from the first, that must be cleared. Short lines and each class of long ones are sorted one after
   the other, so they share the end of the block. */
static size_t take_parts(const sb_context *ctx, sort_plan *p, arena *from) {
  sort_arguments *a = &p->arguments.sort;
  for (int i = 0; i < p->long_classes; i++) take_counters(&p->longs[i], from);
  a->ledger = p->long_classes ? p->longs[0].arguments.ledger : take_part(from, 1, sizeof *a->ledger);
  size_t cleared = from->used;
  for (int i = 0; p->task->segments && i < p->long_classes; i++)
    p->arguments.longs[i] = take_long_queue(&p->longs[i], from);

  const arena shared = *from;
  for (int size = 0; size < SHORT_CLASSES; size++) {
    a->queues[size] = take_part(from, queue_length(ctx, p, size), sizeof(short_line));
  }
  for (int i = 0; i < p->long_classes; i++) {
    arena again = shared;
    take_spares(p->task, &p->longs[i], &again);
    if (again.used > from->used) *from = again;
  }
  return cleared;
}

static size_t scratch_of(const sb_context *ctx, sort_plan *p) {
  arena measured = {NULL};
  take_parts(ctx, p, &measured);
  return measured.used;
}

static sb_status take_memory(sb_context *ctx, sort_plan *p) {
  void *data = NULL;
  TRY(take_scratch(ctx, scratch_of(ctx, p), &data));
  return clear_bytes(ctx, data, take_parts(ctx, p, &(arena){data}));
}

static sb_status sort_rows(sb_context *ctx, sort_plan *p) {
  const sort_task *task = p->task;
  sort_arguments *a = &p->arguments.sort;
  if (task->length <= queue_of(ctx)->tuning.tiny_line) {
    TRY(get_tiny_kernel(ctx, p));
    return launch_tiny(ctx, p, task->rows);
  }
  for (short_class *c = p->classes; c < p->classes + SHORT_CLASSES; c++) {
    if (task->length > longest_of(c)) continue;
    *c = fit_class(ctx, task, *c);
    TRY(get_short_kernel(ctx, task, c));
    return launch(ctx, c->kernel,
                  blocks_for_lines(ctx, task->rows, c->kernel.threads, queue_of(ctx)->tuning.sort_waves), a, sizeof *a);
  }
  TRY(get_long_kernels(ctx, task, p->longs));
  TRY(take_memory(ctx, p));
  return sort_long_lines(ctx, task, p->longs);
}

static sb_status launch_for_segments(sb_context *ctx, sort_plan *p) {
  sort_arguments *a = &p->arguments.sort;
  const segment_arguments *s = &p->arguments.segments;
  TRY(launch_survey(ctx, p->survey, s));
  TRY(launch_tiny(ctx, p, s->count));
  for (a->stage = 0; a->stage < SHORT_CLASSES; a->stage++) {
    kernel k = p->classes[a->stage].kernel;
    int64_t most = queue_length(ctx, p, (int)a->stage);
    if (most) TRY(launch_early(ctx, k, blocks_for_lines(ctx, most, k.threads, 1), a, sizeof *a)); /* it may be empty */
  }
  for (int i = 0; i < p->long_classes; i++) TRY(sort_long_lines(ctx, p->task, &p->longs[i]));
  return SB_OK;
}

static sb_status sort_segments(sb_context *ctx, sort_plan *p) {
  const sort_task *task = p->task;
  segment_arguments *s = &p->arguments.segments;
  const segment_window *w = task->window;
  TRY(describe_offsets(ctx, task->segments, w ? w->rows : task->length, w ? w->rows_limit : task->length_limit, s));
  p->arguments.first = w ? w->first : 0;
  p->arguments.crossing = w ? (i64 *)w->crossing : NULL;
  TRY(get_survey_kernel(ctx, task->segments, &p->survey));
  TRY(get_tiny_kernel(ctx, p));
  for (int size = 0; size < SHORT_CLASSES; size++) {
    p->arguments.sort.longest[size] = (u32)longest_of(&p->classes[size]);
    if (queue_length(ctx, p, size)) TRY(get_short_kernel(ctx, task, &p->classes[size]));
  }
  for (int i = 0; i < p->long_classes; i++) TRY(get_long_kernels(ctx, task, &p->longs[i]));
  if (!p->long_classes) p->arguments.longs[0].shorter = task->length;
  TRY(take_memory(ctx, p));

  launch_state state;
  TRY(address_report(ctx, fail_bad_offset, &s->report));
  TRY(take_state(ctx, (state_sizes){sizeof(u64), FINDINGS * sizeof(u64)}, &state));
  s->report.lowest_bad = state.counters;
  s->findings = state.slots;
  s->epoch = state.epoch;
  return release_state(ctx, launch_for_segments(ctx, p));
}

static sb_status check_arrays(sb_context *ctx, const sort_task *task) {
  TRY(check_reach(ctx, "a length", task->rows_limit.at ? task->rows_limit.at : task->length_limit.at));
  if (!task->length) return SB_OK;
  TRY(check_reach(ctx, "the input of keys", task->keys));
  TRY(check_reach(ctx, "the output of keys", task->sorted));
  TRY(check_reach(ctx, "values", task->values));
  return check_reach(ctx, "the output of values or positions", task->moved);
}

sort_arguments arguments_of(const sort_task *task, int64_t kept) {
  return (sort_arguments){
      .in = {(char *)task->keys, (char *)task->values},
      .out = {task->sorted, task->moved},
      .rows = task->rows,
      .length = task->length,
      .kept = kept,
      .rows_limit = task->rows_limit,
      .length_limit = task->length_limit,
      .flip = task->descending ? ~(u64)0 : 0,
      .mask = ~(u64)0 >> (64 - (task->high_bit - task->low_bit)),
      .low_bit = (u32)task->low_bit,
  };
}

static void plan_sort(const sb_context *ctx, const sort_task *task, int64_t kept, sort_plan *p) {
  *p = (sort_plan){task, {arguments_of(task, kept)}};
  for (int size = 0; size < SHORT_CLASSES; size++)
    p->classes[size] = shape_class(ctx, SIZE_OF(task->type), task->values ? task->value_size : 0, size);
  short_class *largest = &p->classes[SHORT_CLASSES - 1];
  if (!task->segments && task->length > longest_of(largest))
    *largest = stretch_class(ctx, SIZE_OF(task->type), *largest);
  p->long_classes = plan_long_lines(ctx, task, longest_of(largest), &p->arguments.sort, p->longs);
}

size_t scratch_for_heads(const sb_context *ctx, const sort_task *task, int64_t kept) {
  sort_plan plan;
  plan_sort(ctx, task, kept, &plan);
  return plan.long_classes ? scratch_of(ctx, &plan) : 0;
}

sb_status sort_heads(sb_context *ctx, const sort_task *task, int64_t kept) {
  sort_plan plan;
  plan_sort(ctx, task, kept, &plan);
  return task->segments ? sort_segments(ctx, &plan) : sort_rows(ctx, &plan);
}

sb_status gpu_sort(sb_context *ctx, const sort_task *task) {
  TRY(check_arrays(ctx, task));
  return suits_count_sort(ctx, task) ? count_sort(ctx, task) : sort_heads(ctx, task, task->length);
}

/* A long line has a table for each digit and for each tile. */
sort_traits gpu_describe_sort(const sb_context *ctx, int key_size, int value_size) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  const short_class c = shape_class(ctx, key_size, value_size, SHORT_CLASSES - 1);
  const int64_t tables = (int64_t)(key_size + CROWDED_TILES) * DIGIT_VALUES * (int64_t)sizeof(u32);
  const bool is_crowded =
      properties_of(ctx)->shared_bytes < t->roomy_shared && tables > longest_of(&c) * (key_size + value_size) / 20 * 3;
  const short_class longest = stretch_class(ctx, key_size, c);
  return (sort_traits){longest_of(&longest), is_crowded ? ROOMY_LINE / key_size : 0, t->sort_slack, .borrows = true};
}
