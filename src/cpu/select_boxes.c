/* All flags are marked first, so the entries can be taken in any order. They are cut into *boxes* whose runs are long
   in both the input and the output. A thread copies a box to a *panel* in its L2, and compacts it from there; or, where
   that would cost more, takes the marked entries where they lie. In a box, each row is an entry or a strip of one. */
#include "cpu/select_boxes.h"

#include "core/fold.h"
#include "cpu/mark_table.h"
#include "cpu/move.h"
#include "cpu/outlet.h"
#include "cpu/tickets.h"
#include "cpu/tiling.h"

enum {
  OUTPUT_FAVOUR = 8,  /* the output's runs are this much longer than the input's: each begins with a count */
  ALIASED_STEP = 512, /* lines that are a multiple of this apart share few sets of a cache */

  /* Picking an element takes as long as packing this many bytes, and finding an entry as long as picking this many. */
  PICKED_BYTES = 7,
  UNCACHED_PICKED_BYTES = 48,
  FINDING_PICKS = 2,
};

typedef struct boxes_job {
  const select_task *task;
  const cpu_device *cpu;
  mark_table table;
  tiling boxes;
  i64 stream_run;
  char *panels;
  i64 panel_bytes;
  tickets items;
} boxes_job;

typedef struct box {
  block entries;
  i64 first_flag, first_column;
} box;

static i64 rows_in(const block *b) { return b->shape[BATCH] * b->shape[ROW]; }
static i64 row_bytes(const block *b) { return b->shape[COLUMN] * dtype_size(b->type); }

static bool has_finer_batches(const block *b) {
  return b->shape[BATCH] > 1 && coarseness(b->strides[BATCH]) < coarseness(b->strides[ROW]);
}

static bool has_long_batches(const boxes_job *job, const block *b) {
  return 2 * b->shape[ROW] * row_bytes(b) >= job->cpu->thresholds.tile;
}

/* A *stretch* is a part of a box whose flags follow each other: all of it, or a batch. */
static i64 count_stretches(const boxes_job *job, const block *b) {
  const bool has_all_rows = b->shape[ROW] == job->task->grid->shape[ROW];
  return has_all_rows && !has_long_batches(job, b) ? 1 : b->shape[BATCH];
}

static box stretch_of(const boxes_job *job, box b, i64 number, i64 stretches) {
  b.entries.data += number * b.entries.strides[BATCH];
  b.first_flag += number * job->task->grid->shape[ROW];
  if (stretches > 1) b.entries.shape[BATCH] = 1;
  return b;
}

/* With `others`, the second side of a partition. */
static void put_stretch(const boxes_job *job, const box *s, bool others) {
  const i64 length = rows_in(&s->entries), before = marks_before(&job->table, s->first_flag);
  const i64 marked = marks_before(&job->table, s->first_flag + length) - before;
  const i64 first = others ? job->table.total + s->first_flag - before : before;
  strand out = job->task->out;
  out.data += s->first_column * dtype_size(out.type);
  outlet o;
  open_outlet(&o, job->cpu, &out, row_bytes(&s->entries), first, others ? length - marked : marked, job->stream_run);
  marked_chunk c;
  for (i64 at = 0; o.room && at < length; at += CHUNK_MARKS) {
    read_marks(&job->table, s->first_flag + at, lesser(CHUNK_MARKS, length - at), &c);
    if (others) invert_marks(&c);
    c.first = at;
    put_rows(&o, &c, &s->entries);
  }
  drain_outlet(&o);
}

/* Those that a select has room for. */
static i64 count_wanted(const boxes_job *job, const box *b, i64 stretches) {
  if (job->task->partition) return rows_in(&b->entries);
  i64 wanted = 0;
  for (i64 i = 0, room = job->task->out.length; i < stretches; i++) {
    const box s = stretch_of(job, *b, i, stretches);
    wanted += lesser(marks_before(&job->table, s.first_flag + rows_in(&s.entries)), room) -
              lesser(marks_before(&job->table, s.first_flag), room);
  }
  return wanted;
}

static bool is_aliased(i64 step) { return step % ALIASED_STEP == 0; }
static i64 unaliased(i64 step) { return is_aliased(step) ? step + CACHE_LINE : step; }

/* Whether the cache lines that an entry needs were mostly brought by others, or can be fetched in time. */
static bool picks_from_cache(const block *b) {
  if (b->shape[COLUMN] >= TINY_LINE && is_aliased(b->strides[COLUMN])) return false;
  if (!has_finer_batches(b) || magnitude(b->strides[ROW]) <= CACHE_LINE) return true;
  return dtype_size(b->type) > PICKED_BYTES && b->shape[COLUMN] > 1 && !is_aliased(b->strides[ROW]);
}

static bool packing_pays(const boxes_job *job, const block *b, i64 wanted) {
  if (has_runs(b) && has_long_batches(job, b) && !has_finer_batches(b)) return false;
  i64 finest = CACHE_LINE;
  for (int a = BATCH; a <= COLUMN; a++) {
    if (b->shape[a] > 1 && b->strides[a]) finest = lesser(finest, magnitude(b->strides[a]));
  }
  const i64 picks = wanted * (FINDING_PICKS + (has_runs(b) ? 1 : b->shape[COLUMN]));
  return picks * (picks_from_cache(b) ? PICKED_BYTES : UNCACHED_PICKED_BYTES) >
         elements_in(b) * greater(dtype_size(b->type), finest / SPARSE_STEP);
}

/* Where the elements of entries lie apart, the entries keep their order in memory, so that one transposition serves. */
static void pack_box(const boxes_job *job, block *b, i64 stretches, char *panel) {
  const int inner = has_finer_batches(b) && !has_runs(b) ? BATCH : ROW, outer = BATCH + ROW - inner;
  block packed = dense_like(panel, b->type, b);
  packed.strides[inner] = unaliased(row_bytes(b));
  packed.strides[outer] = packed.strides[inner] * packed.shape[inner];
  if (stretches > 1) packed.strides[outer] = unaliased(packed.strides[outer]);
  block to = packed;
  simplify_blocks(&to, b);
  move_by_vectors(job->cpu->kernels, &to, b);
  *b = packed;
}

static void select_box(const boxes_job *job, i64 number, char *panel) {
  const select_task *task = job->task;
  place at = {0};
  find_place(&job->boxes, number, &at);
  box b = {block_at(&job->boxes, &at, task->in, task->out.type, task->grid->strides),
           at.start[BATCH] * task->grid->shape[ROW] + at.start[ROW], at.start[COLUMN]};
  const i64 stretches = count_stretches(job, &b.entries), wanted = count_wanted(job, &b, stretches);
  if (packing_pays(job, &b.entries, wanted)) pack_box(job, &b.entries, stretches, panel);
  for (i64 i = 0; wanted && i < stretches; i++) {
    const box s = stretch_of(job, b, i, stretches);
    put_stretch(job, &s, false);
    if (task->partition) put_stretch(job, &s, true);
  }
}

static void select_boxes(void *argument, i64 seat, i64 next_seat) {
  (void)next_seat;
  boxes_job *job = argument;
  for (i64 number, end; draw_share(&job->items, &number, &end);) {
    for (; number < end; number++) select_box(job, number, job->panels + seat * job->panel_bytes);
  }
  if (job->stream_run != NEVER_STREAM) job->cpu->kernels->fence();
}

/* Returns the finest axis along which `shape` may still grow, or NO_AXIS. `run` gets the elements up to its end. */
static int find_run(const i64 *shape, const i64 *most, const i64 *strides, i64 *run) {
  int end = NO_AXIS;
  for (int a = COLUMN; a >= BATCH; a--) {
    if (shape[a] < most[a] && (end == NO_AXIS || coarseness(strides[a]) < coarseness(strides[end]))) end = a;
  }
  *run = 1;
  for (int a = COLUMN; end != NO_AXIS && a >= BATCH; a--) {
    if (coarseness(strides[a]) <= coarseness(strides[end])) *run *= shape[a];
  }
  return end;
}

/* Whether the batches share cache lines, but so few entries are wanted that those hardly do. */
static bool are_batches_unrelated(const boxes_job *job) {
  const select_task *task = job->task;
  return !task->partition && magnitude(task->grid->strides[ROW]) > CACHE_LINE &&
         job->table.total < task->flags.length * dtype_size(task->out.type) / UNCACHED_PICKED_BYTES;
}

/* Doubles the input's runs or the output's, whichever are too short, for as long as a box fits. */
static void cut_boxes(boxes_job *job, i64 most_bytes) {
  static const i64 row_major[] = {3, 2, 1};
  const entry_grid *g = job->task->grid;
  const i64 size = dtype_size(job->task->out.type);
  const i64 strides[] = {are_batches_unrelated(job) ? 0 : g->strides[BATCH], g->strides[ROW], g->strides[COLUMN]};
  const i64 most[] = {g->shape[BATCH], g->shape[ROW], lesser(g->shape[COLUMN], job->cpu->thresholds.tile / size)};
  i64 shape[] = {1, 1, 1}, bytes = size;
  for (i64 in_run, out_run;;) {
    const int in_end = find_run(shape, most, strides, &in_run), out_end = find_run(shape, most, row_major, &out_run);
    const int a = in_run * OUTPUT_FAVOUR < out_run ? in_end : out_end;
    if (a == NO_AXIS) break;
    const i64 longer = lesser(2 * shape[a], most[a]);
    if (bytes / shape[a] * longer > most_bytes) break;
    bytes = bytes / shape[a] * longer;
    shape[a] = longer;
  }
  tiling *t = &job->boxes;
  t->rank = BLOCK_RANK;
  for (int a = BATCH; a <= COLUMN; a++) {
    const i64 length = g->shape[a], even = divide_up(length, divide_up(length, shape[a]));
    t->axes[a] = a;
    t->cuts[a].length = length;
    t->cuts[a].step = lesser(shape[a], words_for(even) * WORD_MARKS);
  }
  count_blocks(t);
}

sb_status select_in_boxes(sb_context *ctx, const select_task *task) {
  boxes_job job = {task, cpu_of(ctx)};
  TRY(make_mark_table(ctx, &task->flags, &job.table));
  const i64 bytes = task->flags.length * task->width, threads = threads_for(ctx, 2 * (double)bytes);
  const i64 room = room_for_own_panel(&job.cpu->thresholds, bytes, threads);
  const i64 box_bytes = greater(lesser(room * 3 / 4, bytes), LARGEST_NUMBER);
  job.panel_bytes = (i64)padded_bytes((size_t)(box_bytes * 4 / 3)); /* unaliased() adds up to an eighth, twice */
  job.stream_run = stream_run_for(ctx, 2 * (double)bytes, false);
  void *panels = NULL;
  TRY(take_scratch(ctx, (size_t)(threads * job.panel_bytes), &panels));
  if (ctx->dry) return SB_OK;
  job.panels = panels;
  cut_boxes(&job, box_bytes);
  const i64 count = job.boxes.count, seats = lesser(threads, count);
  run_seats((int)seats, &job.items, count, divide_up(count, seats * SHARES_PER_THREAD), select_boxes, &job);
  if (task->count) *task->count = job.table.total;
  return SB_OK;
}
