/* searchsorted. A batch is some queries of one row, or all those of several rows. */
#include <string.h>

#include "cpu/finder.h"
#include "cpu/stage.h"
#include "cpu/tickets.h"

enum {
  LARGEST_TREE_BYTES = 256 << 10, /* stays in L2 beside the rows' own cache lines */
  FREE_TREE_BYTES = 1 << 20, /* of all threads; beyond that, trees take at most a sixteenth as much as the queries */
  PROBE_TRAFFIC = 8,         /* a probe takes as long as moving this many bytes */
};

typedef struct search_job {
  const search_task *task;
  const kernels *kernels;
  finder finder; /* its tree is seat 0's, or NULL if each seat has one on its stack */
  i64 batch_rows, batch_queries, batches_in_row;
  bool mixes_rows; /* a batch searches several sorted rows, and so has no tree */
  i64 stream_run;
  tickets batches;
} search_job;

static block batch_of(const side *s, i64 row, i64 rows, i64 query, i64 queries) {
  return (block){s->data + row * s->outer + query * s->axis, s->type, {1, rows, queries}, {0, s->outer, s->axis}};
}

static void search_batch(const search_job *job, const finder *f, stage *st, i64 row, i64 query,
                         const i64 *row_offsets) {
  const search_task *task = job->task;
  i64 rows = lesser(job->batch_rows, task->rows - row),
      queries = lesser(job->batch_queries, task->queries_each - query);
  i64 places[FINDER_BATCH];
  if (task->length) {
    block in = batch_of(&task->queries, row, rows, query, queries);
    if (!is_dense(&in)) pack_block(st, &in);
    find_places(f, places, in.data, rows * queries, task->sorted.data + row * task->sorted.outer, row_offsets);
  } else {
    memset(places, 0, sizeof places);
  }
  block out = batch_of(&task->out, row, rows, query, queries), found = dense_like(places, TYPE_I64, &out);
  store_block(st, &out, &found);
}

static void search_batches(void *argument, i64 seat, i64 next_seat) {
  (void)next_seat;
  search_job *job = argument;
  const side *sorted = &job->task->sorted;
  stage_memory memory;
  stage st = open_stage(job->kernels, job->stream_run, &memory);
  alignas(CACHE_LINE) char small_tree[SMALL_TREE_BYTES];
  finder f = job->finder;
  f.tree = f.tree ? f.tree + seat * tree_bytes(&f) : small_tree;
  i64 row_offsets[FINDER_BATCH], row_of_tree = -1;
  for (i64 row = 0; job->mixes_rows && row < job->batch_rows; row++) {
    for (i64 q = 0; q < job->batch_queries; q++) row_offsets[row * job->batch_queries + q] = row * sorted->outer;
  }
  for (i64 number, end; draw_share(&job->batches, &number, &end);) {
    for (; number < end; number++) {
      i64 bundle = number < job->batches_in_row ? 0 : number / job->batches_in_row, row = bundle * job->batch_rows;
      const i64 sorted_row = sorted->outer ? row : 0;
      if (f.tree_levels && sorted_row != row_of_tree) build_tree(&f, sorted->data + row * sorted->outer);
      row_of_tree = sorted_row;
      i64 query = (number - bundle * job->batches_in_row) * job->batch_queries;
      search_batch(job, &f, &st, row, query, job->mixes_rows ? row_offsets : NULL);
    }
  }
  close_stage(&st);
}

/* Each thread builds its own tree, whenever it comes to another row. */
static sb_status plan_trees(sb_context *ctx, search_job *job, int threads, i64 share) {
  const search_task *task = job->task;
  finder *f = &job->finder;
  const bool has_one_row = task->rows == 1 || !task->sorted.outer;
  const i64 queries = task->queries_each * (has_one_row ? task->rows : 1);
  i64 uses = has_one_row ? divide_up(queries, threads) : lesser(queries, share * job->batch_queries);
  i64 room = (FREE_TREE_BYTES + queries / 16 * SIZE_OF(f->type)) / threads;
  f->tree_levels = tree_levels_for(f, uses, greater(lesser(room, LARGEST_TREE_BYTES), SMALL_TREE_BYTES));
  if (tree_bytes(f) <= SMALL_TREE_BYTES) return SB_OK;
  void *scratch = NULL;
  TRY(take_scratch(ctx, (size_t)(threads * tree_bytes(f)), &scratch));
  f->tree = scratch;
  return SB_OK;
}

sb_status cpu_search(sb_context *ctx, const search_task *task) {
  const cpu_device *cpu = cpu_of(ctx);
  search_job job = {task, cpu->kernels, {task->queries.type, task->right, task->length, task->sorted.axis}};
  i64 batch = lesser(FINDER_BATCH, cpu->thresholds.tile / (i64)sizeof(i64));
  job.batch_queries = lesser(task->queries_each, batch);
  job.batch_rows = lesser(task->rows, power_that_fits(batch, task->queries_each));
  job.mixes_rows = job.batch_rows > 1 && task->sorted.outer;
  job.batches_in_row = divide_up(task->queries_each, batch);
  i64 batches = divide_up(task->rows, job.batch_rows) * job.batches_in_row;

  double queries = (double)task->rows * (double)task->queries_each;
  int bytes_each = SIZE_OF(task->queries.type) + SIZE_OF(task->out.type);
  job.stream_run = stream_run_for(ctx, queries * bytes_each, false);
  int threads = threads_for(ctx, queries * (bytes_each + PROBE_TRAFFIC * bit_length(task->length | 1)));
  threads = (int)greater(lesser(threads, batches), 1);
  i64 share = threads == 1 ? batches : divide_up(batches, (i64)threads * SHARES_PER_THREAD);
  if (!job.mixes_rows) TRY(plan_trees(ctx, &job, threads, share));
  if (!ctx->dry) run_seats(threads, &job.batches, batches, share, search_batches, &job);
  return SB_OK;
}
