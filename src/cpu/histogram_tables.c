/* Counting in private tables. A table has a row of 32-bit counters for each histogram of a group, so that interleaved
   channels and short lines are counted in one pass, in their order in memory. */
#include <string.h>

#include "cpu/histogram.h"
#include "cpu/tickets.h"
#include "cpu/tuples.h"

enum {
  NEAR_COUNTERS = 6 << 10,     /* stay in L1 beside a block, and on the stack */
  CHANNEL_COUNTERS = 64 << 10, /* stay in L2; interleaved channels take this many, if that is what it takes to read */
  CHANNEL_BYTES = 512,         /* this much at a time */
  SAMPLES_PER_COUNTER = 8,     /* in a share, so that adding up its table costs little */
  COUNTERS_PER_ROW = 32,       /* a row adds the cost of this many to that, mostly in waits for the output's lock */
  SLICE_COUNTERS = 2 << 10,    /* about this many are added to the output under one lock */
  BLOCKS_FOR_TUPLES = 64,      /* in one table, to repay clearing and adding up their counters */
  LOCKS = 64,
  MOST_BLOCKS = UINT32_MAX / BLOCK_SAMPLES, /* cannot overflow a counter */
};

_Static_assert(1 << TUPLE_BITS <= NEAR_COUNTERS, "tuples are counted on the stack");

/* On a cache line of its own, or those who wait would keep taking the holder's data away. */
typedef struct slice_lock {
  alignas(CACHE_LINE) atomic_bool is_held;
} slice_lock;

typedef struct tables_job {
  histogram_job *histogram;
  const u32 *pattern_bins; /* NULL unless the tables count patterns */
  i64 entries;             /* of a row: the patterns, or the bins and one for the samples that have none */
  i64 pitch, counters;     /* of a row and of a table, with their padding */
  u32 *tables;             /* NULL if they are on the stacks */
  tuple_form tuples;
  slice_lock *locks; /* NULL if no two threads share a group */
  tickets blocks;
} tables_job;

typedef struct table {
  u32 *counters;
  i64 group, blocks;          /* what it holds */
  sample_block last;          /* of those blocks */
  i64 rows_shape[BLOCK_RANK]; /* of the block that `rows` is for */
  u32 rows[BLOCK_SAMPLES];    /* where each sample's row begins */
} table;

static void add_patterns(const tables_job *job, counters out, const u32 *row) {
  const u32 bins = job->histogram->binner.bins->count, *pattern_bins = job->pattern_bins;
  for (int i = 0; i < BYTE_PATTERNS; i++) {
    if (pattern_bins[i] < bins) add_to_counter(out.size, out.data + pattern_bins[i] * out.step, row[i]);
  }
}

/* Of a row of histograms, `step` bytes apart. */
static void add_slices(const tables_job *job, counters out, i64 step, const u32 *rows, i64 count, i64 first) {
  if (job->pattern_bins) {
    for (i64 i = 0; i < count; i++, out.data += step) add_patterns(job, out, rows + i * job->pitch);
    return;
  }
  out.data += first * out.step;
  add_tables(out, step, rows + first, job->pitch, count, lesser(SLICE_COUNTERS, job->entries - 1 - first));
}

static int inner_axis_of(const table *t) { return t->last.histograms[COLUMN] > 1 ? COLUMN : ROW; }

/* The bins from `first` on, of the histograms from `begin` up to `end` along the group's inner axis. */
static void empty_slice(const tables_job *job, const table *t, i64 first, i64 begin, i64 end) {
  const sample_axis *axes = job->histogram->grid.axes;
  const i64 *shape = t->last.histograms;
  const int along = inner_axis_of(t);
  const u32 *next = t->counters + begin * job->pitch;
  for (i64 batch = 0; batch < shape[BATCH]; batch++) {
    for (i64 row = 0; row < (along == ROW ? 1 : shape[ROW]); row++, next += shape[along] * job->pitch) {
      char *out = t->last.out + batch * axes[BATCH].out + row * axes[ROW].out + begin * axes[along].out;
      add_slices(job, histogram_at(job->histogram, out), axes[along].out, next, end - begin, first);
    }
  }
}

static void take_lock(slice_lock *lock) {
  for (int turns = 0; atomic_exchange_explicit(&lock->is_held, true, memory_order_acquire);) {
    while (atomic_load_explicit(&lock->is_held, memory_order_relaxed)) wait_a_moment(&turns);
  }
}

/* One lock covers a part of a large histogram, or many small ones. Threads begin at different slices, so that they
   seldom meet. */
static void empty_table(tables_job *job, table *t, i64 seat) {
  t->blocks = 0;
  if (!job->histogram->binner.bins->count) return; /* there may be no output */
  if (job->tuples.samples > 1) count_tuples_out(job->tuples, t->counters);
  const i64 histograms = t->last.histograms[inner_axis_of(t)], across = divide_up(job->entries - 1, SLICE_COUNTERS);
  if (!job->locks) {
    for (i64 i = 0; i < across; i++) empty_slice(job, t, i * SLICE_COUNTERS, 0, histograms);
    return;
  }
  const i64 each = divide_up(SLICE_COUNTERS, job->pitch), slices = across * divide_up(histograms, each);
  for (i64 i = 0; i < slices; i++) {
    const i64 slice = (i + seat * slices / job->histogram->threads) % slices, begin = slice / across * each;
    slice_lock *lock = &job->locks[(t->group * slices + slice) % LOCKS];
    take_lock(lock);
    empty_slice(job, t, slice % across * SLICE_COUNTERS, begin, lesser(begin + each, histograms));
    atomic_store_explicit(&lock->is_held, false, memory_order_release);
  }
}

static void find_rows(const tables_job *job, table *t) {
  const i64 *shape = t->last.samples.shape, *histograms = t->last.histograms;
  if (memcmp(t->rows_shape, shape, sizeof t->rows_shape) == 0) return;
  memcpy(t->rows_shape, shape, sizeof t->rows_shape);
  i64 strides[BLOCK_RANK], size = job->pitch;
  for (int i = COLUMN; i >= BATCH; size *= histograms[i--]) strides[i] = histograms[i] > 1 ? size : 0;
  u32 *next = t->rows;
  for (i64 batch = 0; batch < shape[BATCH]; batch++) {
    for (i64 row = 0; row < shape[ROW]; row++) {
      u32 first = (u32)(batch * strides[BATCH] + row * strides[ROW]), step = (u32)strides[COLUMN];
      for (i64 column = 0; column < shape[COLUMN]; column++, first += step) *next++ = first;
    }
  }
}

static void count_block(const tables_job *job, table *t, stage *st) {
  histogram_job *h = job->histogram;
  stage_mapped(st, &h->reader, &t->last.samples);
  block samples = t->last.samples;
  i64 count = elements_in(&samples);
  bin_list list;
  if (job->pattern_bins) {
    if (!is_dense(&samples)) pack_block(st, &samples);
    h->cpu->kernels->converters[TYPE_I32][TYPE_U8]((char *)list.bins, samples.data, count);
  } else {
    bin_block(&h->binner, st, &list, samples, t->last.position);
  }
  if (!h->binner.bins->count) return; /* the values are only checked */
  if (h->grid.group_size > 1) {
    find_rows(job, t);
    for (i64 i = 0; i < count; i++) list.bins[i] += t->rows[i];
  } else if (job->tuples.samples > 1) {
    count = make_tuples(job->tuples, &list, count, h->binner.bins->count);
  }
  tally_block(h, (counters){(char *)t->counters, sizeof(u32), sizeof(u32)}, &list, count, &t->last.samples);
}

static void count_shares(void *argument, i64 seat, i64 next_seat) {
  (void)next_seat;
  tables_job *job = argument;
  const sample_grid *grid = &job->histogram->grid;
  stage_memory memory;
  stage st = open_stage(job->histogram->cpu->kernels, NEVER_STREAM, &memory);
  alignas(CACHE_LINE) u32 near_counters[NEAR_COUNTERS];
  table t;
  t.counters = job->tables ? job->tables + seat * job->counters : near_counters;
  t.blocks = 0;
  memset(t.rows_shape, 0, sizeof t.rows_shape);
  for (i64 next, end; draw_share(&job->blocks, &next, &end);) {
    for (i64 group = next / grid->blocks_each, number = next % grid->blocks_each; next < end; next++) {
      if (t.blocks && (group != t.group || t.blocks == MOST_BLOCKS)) empty_table(job, &t, seat);
      if (!t.blocks++) memset(t.counters, 0, (size_t)job->counters * sizeof(u32));
      t.group = group;
      find_samples(grid, group, number, &t.last);
      count_block(job, &t, &st);
      if (++number == grid->blocks_each) number = 0, group++;
    }
  }
  if (t.blocks) empty_table(job, &t, seat);
}

/* Not inlined, so that its buffers are off the stack during the count. */
__attribute__((noinline)) static void bin_patterns(histogram_job *h, bin_list *list) {
  u8 patterns[BYTE_PATTERNS];
  for (int i = 0; i < BYTE_PATTERNS; i++) patterns[i] = (u8)i;
  stage_memory memory;
  stage st = open_stage(h->cpu->kernels, NEVER_STREAM, &memory);
  bin_block(&h->binner, &st, list, dense_block(patterns, h->grid.lines->in.type, 1, 1, BYTE_PATTERNS), 0);
}

/* Whole groups if there are enough, since those need no locks. */
static i64 blocks_in_share(const tables_job *job, i64 blocks) {
  const histogram_job *h = job->histogram;
  if (h->threads == 1) return blocks;
  i64 share = divide_up(blocks, (i64)h->threads * SHARES_PER_THREAD), each = h->grid.blocks_each;
  if (h->grid.groups == 1) return share;
  i64 cost = job->counters + h->grid.group_size * COUNTERS_PER_ROW;
  i64 repaying = lesser(cost * SAMPLES_PER_COUNTER / h->block_samples, each);
  if (share < repaying) share = divide_up(blocks, h->threads * greater(blocks / h->threads / repaying, 1));
  return share < each ? share : share - share % greater(each, 1);
}

/* Leaves as many threads as have room for a table, unless those are too few to be worth it. */
static bool afford_tables(histogram_job *h, i64 bytes_each) {
  enum { SCRATCH_SHARE = 10, SCRATCH_ALLOWANCE = 2 << 20, FEWEST_PART = 4 };
  const lines *l = h->grid.lines;
  i64 tables = (l->outer * l->length * l->inner * SIZE_OF(l->in.type) / SCRATCH_SHARE + SCRATCH_ALLOWANCE) / bytes_each;
  if (tables * FEWEST_PART < h->threads) return false;
  h->threads = (int)lesser(h->threads, tables);
  return true;
}

/* Interleaved channels often raise the same bin. An odd number of cache lines puts those in different sets of L1. */
static i64 pitch_for(const sample_grid *grid, i64 entries) {
  const i64 line = CACHE_LINE / sizeof(u32);
  return grid->axes[COLUMN].out && entries > 2 * line ? (divide_up(entries, line) | 1) * line : entries;
}

bool count_in_tables(sb_context *ctx, histogram_job *h, bool by_pattern) {
  tables_job job = {.histogram = h, .entries = by_pattern ? BYTE_PATTERNS : (i64)h->binner.bins->count + 1};
  job.pitch = pitch_for(&h->grid, job.entries);
  bin_list pattern_bins;
  if (by_pattern) {
    bin_patterns(h, &pattern_bins);
    job.pattern_bins = pattern_bins.bins;
  }
  i64 near = NEAR_COUNTERS / job.pitch;
  i64 channels = lesser(CHANNEL_COUNTERS / job.pitch, CHANNEL_BYTES / SIZE_OF(h->grid.lines->in.type));
  cut_grid(&h->grid, h->block_samples, near, greater(near, channels));
  job.counters = h->grid.group_size * job.pitch;
  if (job.counters > NEAR_COUNTERS) {
    job.counters += -job.counters & (CACHE_LINE / sizeof(u32) - 1);
    if (!afford_tables(h, job.counters * (i64)sizeof(u32))) return false;
    void *scratch = NULL;
    if (take_scratch(ctx, (size_t)(h->threads * job.counters) * sizeof(u32), &scratch) != SB_OK) return false;
    job.tables = scratch;
  }
  i64 blocks = h->grid.groups * h->grid.blocks_each, share = blocks_in_share(&job, blocks);
  if (h->grid.group_size == 1 &&
      lesser(h->grid.blocks_each, h->grid.groups == 1 ? blocks / h->threads : share) >= BLOCKS_FOR_TUPLES) {
    job.tuples = tuples_for(job.entries);
    if (job.tuples.samples > 1) job.counters = counters_for(job.tuples);
  }
  slice_lock locks[LOCKS];
  if (share % h->grid.blocks_each != 0) {
    for (int i = 0; i < LOCKS; i++) atomic_init(&locks[i].is_held, false);
    job.locks = locks;
  }
  if (!ctx->dry) run_seats(h->threads, &job.blocks, blocks, share, count_shares, &job);
  return true;
}
