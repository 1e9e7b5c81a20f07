/* Choosing the buckets of one pass of a sort. */
#ifndef SB_CPU_BUCKET_MAP_H
#define SB_CPU_BUCKET_MAP_H

#include "cpu/sort.h"

enum { MOST_CELLS = 1 << CELL_BITS };

/* Buckets of equal width: more than half of MOST_BUCKETS, unless each then has one rank. Says how many. */
i64 map_evenly(bucket_map *map, const sort_job *job, rank_range range);

/* Buckets that hold about as many of the span's keys each, to judge by a sample. `cells` has room for MOST_CELLS. */
void map_by_sample(bucket_map *map, u32 *cells, const sort_job *job, const sort_span *span, rank_range range,
                   i64 buckets);

#endif
