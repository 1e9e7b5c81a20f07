/* A histogram in progress, which is counted in one of two ways. */
#ifndef SB_CPU_HISTOGRAM_H
#define SB_CPU_HISTOGRAM_H

#include "cpu/counters.h"
#include "cpu/sample_grid.h"

typedef struct histogram_job {
  const cpu_device *cpu;
  map_reader reader;
  int threads;
  i64 block_samples;
  sample_grid grid; /* open, but not yet cut */
  binner binner;
} histogram_job;

enum { BYTE_PATTERNS = 256 };

/* Each thread counts in a table of its own, and adds that to the output. With `by_pattern`, samples are single bytes,
   and the table counts those, not their bins. Does nothing, and returns false, if there is no memory for the tables. */
bool count_in_tables(sb_context *ctx, histogram_job *h, bool by_pattern);

INLINE counters histogram_at(const histogram_job *job, char *out) {
  const side *s = &job->grid.lines->out;
  return (counters){out, SIZE_OF(s->type), s->axis};
}

/* Tallies the bins of a block, while fetching the next in memory, or the second below it in its columns: the processor
   cannot see that coming. */
INLINE void tally_block(const histogram_job *job, counters c, const bin_list *list, i64 count, const block *samples) {
  const sample_axis *rows = &job->grid.axes[ROW], *columns = &job->grid.axes[COLUMN];
  const i64 size = SIZE_OF(samples->type);
  upcoming next = {samples->data + elements_in(samples) * size, is_dense(samples), elements_in(samples) * size};
  if (columns->out && columns->pieces > 1 && columns->in == size && !rows->out && !job->reader.mapping) {
    next = (upcoming){samples->data + 2 * rows->cut * rows->in, rows->cut, samples->shape[COLUMN] * size, rows->in};
  }
  raise_counters(job->binner.kernels, c, list, count, &next);
}

#endif
