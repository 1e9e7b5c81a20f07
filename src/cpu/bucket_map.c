/* Floats fill few of their top digits, so the buckets follow the keys' distribution: it is sampled at the edges of
   equal cells, and taken to be straight in between. A bad sample costs another pass, and cannot change the result. */
#include "cpu/bucket_map.h"

_Static_assert(MOST_BUCKETS << BUCKET_FRACTION_BITS < 1 << 16, "a cell holds two places among the buckets");

i64 map_evenly(bucket_map *map, const sort_job *job, rank_range range) {
  u64 spread = (u64)range.high - (u64)range.low;
  *map = (bucket_map){range.low, (int)greater(bit_length((i64)spread) - log_up(MOST_BUCKETS), job->code.shift)};
  return (i64)(spread >> map->shift) + 1;
}

static void count_samples(u32 *cells, const sort_job *job, const sort_span *span, const bucket_map *map, i64 samples) {
  _Alignas(CACHE_LINE) char keys[SORT_BLOCK * sizeof(i64)], ranks[(SORT_BLOCK + SORT_SLACK) * sizeof(i64)];
  const i64 size = job->code.size, step = span->count / samples;
  for (i64 first = 0; first < samples; first += SORT_BLOCK) {
    i64 count = lesser(samples - first, SORT_BLOCK);
    for (i64 i = 0; i < count; i++)
      memcpy(keys + i * size, span->keys.from + sample_place(first + i, step) * size, (size_t)size);
    job->sorter->rank(ranks, keys, count, &job->code);
    for (i64 i = 0; i < count; i++) {
      u64 above_low = (u64)word_at(job->rank_size, ranks, i) - (u64)map->low;
      cells[above_low << map->shift >> (8 * job->rank_size - CELL_BITS)]++;
    }
  }
}

void map_by_sample(bucket_map *map, u32 *cells, const sort_job *job, const sort_span *span, rank_range range,
                   i64 buckets) {
  const u64 spread = (u64)range.high - (u64)range.low;
  const i64 samples = lesser(buckets * SAMPLES_PER_BUCKET, span->count);
  *map = (bucket_map){range.low, 8 * job->rank_size - bit_length((i64)spread), cells};
  const i64 used = (i64)(spread << map->shift >> (8 * job->rank_size - CELL_BITS)) + 1;
  memset(cells, 0, (size_t)used * sizeof *cells);
  count_samples(cells, job, span, map, samples);

  /* With 32 more bits of fraction. A sixteenth is spread evenly, for the keys that the sample missed. */
  const i64 sixteenth = buckets << (BUCKET_FRACTION_BITS + 28);
  const i64 per_sample = 15 * sixteenth / samples, per_cell = sixteenth / used;
  for (i64 cell = 0, reached = 0; cell < used; cell++) {
    u32 start = (u32)(reached >> 32);
    reached += cells[cell] * per_sample + per_cell;
    cells[cell] = start | ((u32)(reached >> 32) - start) << 16;
  }
}
