/* Histograms and bincount: the choice of a way to count, and the way for many bins, straight into the output. */
#include "cpu/histogram.h"

enum {
  SAMPLE_TRAFFIC = 8,           /* binning and counting a sample take as long as moving this many bytes */
  CACHED_BINS = 1 << 16,        /* beyond this, a table is no nearer than the output, and only serves to part threads */
  MOST_TABLE_BYTES = 128 << 20, /* of all threads */
  BINS_PER_SAMPLE = 4,          /* a pass over this many costs what a table saves on one sample */
  FREE_BINS = 128,              /* and over this many, what it saves on starting a short line */
  SAMPLES_FOR_PATTERNS = 2 * BYTE_PATTERNS,
  MOST_NEIGHBOURS = 8, /* that take turns; the more there are, the further their counters are */
  STRIPE_BITS = 8, /* threads that share a histogram own stripes of 2^this bins by turns, which evens out any bulge */
};

typedef struct direct_job {
  histogram_job *histogram;
  int part_bits;  /* 2^this threads read each histogram's samples, and each counts those in its own stripes */
  i64 neighbours; /* interleaved histograms that take turns at a block of rows, while that is in L2 */
} direct_job;

/* The neighbours have pushed these counters out of L2. */
static void tally_in_turn(const histogram_job *job, counters c, const bin_list *list, i64 count) {
  for (i64 i = 0; i < count; i++) prefetch(c.data + list->bins[i] * c.step);
  raise_counters(job->binner.kernels, c, list, count, &(upcoming){c.data});
}

static void count_parts(void *argument, i64 begin, i64 end) {
  const direct_job *direct = argument;
  histogram_job *job = direct->histogram;
  const u32 stripes = ((1u << direct->part_bits) - 1) << STRIPE_BITS;
  stage_memory memory;
  stage st = open_stage(job->cpu->kernels, NEVER_STREAM, &memory);
  bin_list list;
  for (i64 item = begin; item < end; item++) {
    const i64 first = (item >> direct->part_bits) * direct->neighbours;
    const i64 groups = lesser(direct->neighbours, job->grid.groups - first);
    for (i64 number = 0, turn = 0; number < job->grid.blocks_each;) {
      sample_block b;
      find_samples(&job->grid, first + turn, number, &b);
      if (++turn == groups) turn = 0, number++;
      stage_mapped(&st, &job->reader, &b.samples);
      bin_block(&job->binner, &st, &list, b.samples, b.position);
      i64 kept = job->binner.kernels->keep_bins(list.bins, elements_in(&b.samples), job->binner.bins->count, stripes,
                                                (u32)item << STRIPE_BITS & stripes);
      if (groups > 1) {
        tally_in_turn(job, histogram_at(job, b.out), &list, kept);
      } else {
        tally_block(job, histogram_at(job, b.out), &list, kept, &b.samples);
      }
    }
  }
}

static void count_directly(histogram_job *job) {
  cut_grid(&job->grid, job->block_samples, 1, 1);
  const sample_grid *grid = &job->grid;
  direct_job direct = {job, bit_length(greater(job->threads / grid->groups, 1)) - 1, 1};
  if (grid->axes[COLUMN].out && grid->blocks_each > 1) { /* in as few rounds of all threads as may be */
    const i64 each = divide_up(grid->groups, job->threads);
    direct.neighbours = divide_up(each, divide_up(each, MOST_NEIGHBOURS));
  }
  run_items(job->threads, divide_up(grid->groups, direct.neighbours) << direct.part_bits, count_parts, &direct);
}

/* A table costs a pass over its bins for each thread that works on a histogram. */
static bool tables_pay(const histogram_job *job, i64 histograms, i64 bins) {
  i64 sharers = divide_up(job->threads, histograms);
  if (bins > CACHED_BINS && (sharers == 1 || bins * job->threads * (i64)sizeof(u32) > MOST_TABLE_BYTES)) return false;
  return job->grid.samples_each >= (bins * sharers - FREE_BINS) / BINS_PER_SAMPLE;
}

sb_status cpu_histogram(sb_context *ctx, const histogram_task *task) {
  const lines *l = &task->lines;
  const i64 samples = l->outer * l->length * l->inner;
  histogram_job job; /* mostly the index of edges, which would take too long to clear */
  job.cpu = cpu_of(ctx);
  job.reader = reader_for(ctx, job.cpu->kernels, l->in.data, false);
  job.threads = threads_for(ctx, (double)samples * (SIZE_OF(l->in.type) + SAMPLE_TRAFFIC));
  job.block_samples = job.cpu->thresholds.tile / (i64)sizeof(f64);
  open_grid(&job.grid, l);
  bool by_pattern =
      SIZE_OF(l->in.type) == 1 && task->bins.kind != BINS_OF_VALUES && job.grid.samples_each >= SAMPLES_FOR_PATTERNS;
  open_binner(&job.binner, job.cpu->kernels, &task->bins, l->in.type, by_pattern ? BYTE_PATTERNS : samples);

  TRY(clear_counts(ctx, task)); /* without memory for tables, the count goes straight into the output */
  bool wants_tables = by_pattern || tables_pay(&job, samples / job.grid.samples_each, task->bins.count);
  bool has_tables = wants_tables && count_in_tables(ctx, &job, by_pattern);
  if (ctx->dry) return SB_OK;
  if (!has_tables) count_directly(&job);
  if (task->count) *task->count = lesser(atomic_load(&job.binner.largest), INT64_MAX - 1) + 1;
  i64 first_negative = atomic_load(&job.binner.first_negative);
  return first_negative == NO_NEGATIVE ? SB_OK : task->explain(first_negative, task->rows);
}
