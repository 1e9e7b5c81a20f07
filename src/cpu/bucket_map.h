/* Choosing the buckets of one pass of a sort. */
#ifndef SB_CPU_BUCKET_MAP_H
#define SB_CPU_BUCKET_MAP_H

#include "cpu/sort.h"

enum { MOST_CELLS = 1 << CELL_BITS };

/* Buckets of equal width: more than half of MOST_BUCKETS, unless each then has one rank. Says how many. */
i64 map_evenly(bucket_map *map, const sort_job *job, rank_range range);

/* One stripe's part of the sample. A thread that took them all would keep the others waiting until they sleep. */
typedef struct key_samples {
  i64 count;
  char keys[sizeof(i64) * MOST_BUCKETS * SAMPLES_PER_BUCKET];
} key_samples;

void take_samples(key_samples *s, const sort_job *job, const sort_span *span, i64 buckets, int threads, i64 stripe);

/* Buckets that hold about as many keys each, to judge by the samples in each thread's seat. `cells` has room for
   MOST_CELLS. */
void map_by_sample(bucket_map *map, u32 *cells, const sort_job *job, const key_samples *first, int threads,
                   rank_range range, i64 buckets);

#endif
