/* Select and runs, on kernels/sift.h. */
#include "gpu/kernel.h"
#include "gpu/kernels/sift_arguments.h"
#include "gpu/state.h"

extern const kernel_source runs_source, select_source;

typedef struct sift_plan {
  bool far, dense, holds;
  int threads, blocks_each, parts;
  int64_t tiles, blocks;
} sift_plan;

static const void *data_if_any(const strand *s) { return s->length ? s->data : NULL; }
static strand_argument strand_of(const strand *s) { return (strand_argument){s->data, s->length, s->step}; }

/* The plan has its threads and blocks already. */
static sb_status plan_sift(sb_context *ctx, const strand *source, sift_arguments *a, sift_plan *p) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  a->source = strand_of(source);
  p->far = source->length >= t->near_limit;
  p->dense = source->step == SIZE_OF(source->type);
  p->tiles = greater(divide_up(source->length, (int64_t)p->threads * THREAD_FLAGS), 1);
  p->blocks = lesser(p->tiles, (int64_t)properties_of(ctx)->processors * p->blocks_each);
  TRY(check_reach(ctx, "count", a->count));
  TRY(check_reach(ctx, "a length", a->source_limit.at));
  return check_blocks(p->tiles);
}

/* Of one launch whose tiles publish `amounts` numbers each. */
static size_t slot_words(const sift_plan *p, int amounts) { return (size_t)p->tiles * amounts * (p->far ? 2 : 1); }

static void attach(sift_arguments *a, const launch_state *state) {
  a->tickets = state->counters;
  a->slots = state->slots;
  a->epoch = state->epoch;
}

static bool has_vectors_of_flags(const sb_context *ctx, const select_task *task) {
  const strand *flags = &task->flags;
  return SIZE_OF(flags->type) == 1 && flags->step == 1 && (uintptr_t)flags->data % VECTOR_BYTES == 0 &&
         !mapping_at(ctx, flags->data);
}

/* Unless it `writes`, the kernel only counts. */
static sb_status get_select_kernel(sb_context *ctx, const select_task *task, const sift_plan *p, bool writes, int word,
                                   kernel *found) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  bool one_word = writes && word && task->width == word, is_mapped = mapping_at(ctx, task->flags.data);
  const setting settings[] = {
      {"IN", SIZE_OF(task->flags.type) == 1 ? TYPE_U8 : task->flags.type},
      {"DENSE", p->dense},
      {"VECTORS", has_vectors_of_flags(ctx, task)},
      {"PARTS", p->parts},
      {"FAR", p->far},
      {"PARTITION", writes && task->partition},
      {"HOLDS", writes && p->holds},
      {"WORD", writes ? word : 0},
      {"ONE_WORD", one_word},
      {"ROWS_DENSE", one_word && task->in_step == word && task->out.step == word},
      {"OUT", writes && !word ? task->out.type : 0},
      {"RANK", writes && !word ? task->rank : 1},
      {"ITEMS", (int)greater(t->select_items * 4 / greater(word, one_word ? 4 : 8) / (p->parts ? 2 : 1), 1)},
      {"BLOCKS", p->blocks_each},
      {"LOAD_HINT", is_mapped ? t->predicate_hint : t->load_hint},
      {"ROW_HINT", t->select_hint},
      {"STORE_HINT", t->store_hint},
      {NULL},
  };
  return get_reading_kernel(ctx, &select_source, p->threads, settings, writes && word ? task->in : NULL,
                            data_if_any(&task->flags), found);
}

static sb_status launch_select(sb_context *ctx, kernel k, const sift_plan *p, const select_arguments *a, int rank) {
  return launch(ctx, k, p->blocks, a, offsetof(select_arguments, shape) + (size_t)rank * sizeof(divisor));
}

static bool reads(const mapping *m, intptr_t start) {
  for (int k = 0; start && k < m->source_count; k++) {
    if (m->sources[k].start == start) return true;
  }
  return false;
}

/* Whether the flags are made from the memory that the entries come from. */
static bool is_predicate(const sb_context *ctx, const select_task *task) {
  const mapping *flags = mapping_at(ctx, task->flags.data), *in = mapping_at(ctx, task->in);
  if (!flags) return false;
  for (int k = 0; in && k < in->source_count; k++) {
    if (reads(flags, in->sources[k].start)) return true;
  }
  return reads(flags, (intptr_t)task->in);
}

static sift_plan shape_select(const sb_context *ctx, const select_task *task, int word) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  sift_plan p = {.threads = t->sift_threads, .blocks_each = t->select_blocks};
  p.holds = word && word == task->width && word <= 8 && is_predicate(ctx, task);
  if (p.holds) p.blocks_each = t->holding_blocks;
  if (p.holds && word == 8) p.threads = (int)greater(p.threads / 2, properties_of(ctx)->lanes);
  return p;
}

sb_status gpu_select(sb_context *ctx, const select_task *task) {
  int64_t bits =
      VECTOR_BYTES | task->width | task->in_step | task->out.step | (intptr_t)task->in | (intptr_t)task->out.data;
  int word = task->width ? (int)(bits & -bits) : 0;
  select_arguments a;
  sift_plan plan = shape_select(ctx, task, word);
  a.sift = (sift_arguments){.source_limit = task->flags_limit, .count = task->count};
  TRY(plan_sift(ctx, &task->flags, &a.sift, &plan));
  TRY(check_reach(ctx, task->width ? "mask" : "in", data_if_any(&task->flags)));
  bool writes = task->flags.length && task->out.length && (task->width || task->rank),
       counts_first = writes && task->partition;
  int rank = writes && !word ? task->rank : 1;
  if (writes) TRY(check_reach(ctx, "out", task->out.data));
  if (writes && word) TRY(check_reach(ctx, "in", task->in));
  a.out = strand_of(&task->out);
  a.in = task->in;
  a.in_step = task->in_step;
  a.coordinate_step = task->coordinate_step;
  a.words = divisor_of(word ? task->width / word : 1);
  for (int k = 0; k < rank; k++) a.shape[k] = divisor_of(k ? greater(task->shape[k], 1) : 1);

  kernel counter, k;
  launch_state state;
  if (writes && !task->partition && plan.tiles <= FEW_TILES && has_vectors_of_flags(ctx, task)) {
    plan.parts = queue_of(ctx)->tuning.select_parts;
    plan.blocks = plan.tiles * plan.parts;
  }
  if (counts_first) TRY(get_select_kernel(ctx, task, &plan, false, 0, &counter));
  TRY(get_select_kernel(ctx, task, &plan, writes, word, &k));
  if (plan.parts) return launch_select(ctx, k, &plan, &a, rank);
  size_t words = slot_words(&plan, 1);
  TRY(take_state(ctx, (state_sizes){sizeof(u32), (words << counts_first) * sizeof(u64), sizeof(i64)}, &state));
  attach(&a.sift, &state);
  a.selected = (const i64 *)state.plain;
  sb_status status = SB_OK;
  if (counts_first) {
    a.sift.count = (i64 *)state.plain;
    status = launch_select(ctx, counter, &plan, &a, 1);
    a.sift.count = task->count;
    a.sift.slots += words;
  }
  return release_state(ctx, status == SB_OK ? launch_select(ctx, k, &plan, &a, rank) : status);
}

sb_status gpu_runs(sb_context *ctx, const runs_task *task) {
  const gpu_tuning *t = &queue_of(ctx)->tuning;
  runs_arguments a = {{.source_limit = task->in_limit, .count = task->count},
                      strand_of(&task->values),
                      strand_of(&task->offsets),
                      strand_of(&task->lengths)};
  sift_plan plan = {.threads = t->sift_threads, .blocks_each = t->runs_blocks};
  TRY(plan_sift(ctx, &task->in, &a.sift, &plan));
  TRY(check_reach(ctx, "in", data_if_any(&task->in)));
  TRY(check_reach(ctx, "values", data_if_any(&task->values)));
  TRY(check_reach(ctx, "offsets", data_if_any(&task->offsets)));
  TRY(check_reach(ctx, "lengths", data_if_any(&task->lengths)));
  const setting settings[] = {
      {"IN", task->in.type},
      {"DENSE", plan.dense},
      {"FAR", plan.far},
      {"OFFSETS", task->offsets.length ? task->offsets.type : TYPE_I32},
      {"LENGTHS", task->lengths.length ? task->lengths.type : 0},
      {"BLOCKS", t->runs_blocks},
      {"LOAD_HINT", t->runs_hint},
      {NULL},
  };
  kernel k;
  launch_state state;
  TRY(get_kernel(ctx, &runs_source, t->sift_threads, settings, &k));
  TRY(take_state(ctx, (state_sizes){sizeof(u32), slot_words(&plan, 2) * sizeof(u64)}, &state));
  attach(&a.sift, &state);
  return release_state(ctx, launch(ctx, k, plan.blocks, &a, sizeof a));
}
