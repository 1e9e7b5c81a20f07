/* Floats fill few of their top digits, so the buckets follow the keys' distribution: it is sampled at the edges of
   equal cells, and taken to be straight in between. A bad sample costs another pass, and cannot change the result. */
#include "cpu/bucket_map.h"

_Static_assert(MOST_BUCKETS << BUCKET_FRACTION_BITS < 1 << 16, "a cell holds two places among the buckets");

i64 map_evenly(bucket_map *map, const sort_job *job, rank_range range) {
  u64 spread = (u64)range.high - (u64)range.low;
  *map = (bucket_map){range.low, (int)greater(bit_length((i64)spread) - log_up(MOST_BUCKETS), job->code.shift)};
  return (i64)(spread >> map->shift) + 1;
}

INLINE void pick_samples(size_t size, char *keys, const sort_span *span, i64 step, i64 first, i64 end) {
  for (i64 i = first; i < end; i++, keys += size) memcpy(keys, span->keys.from + sample_place(i, step) * size, size);
}

void take_samples(key_samples *s, const sort_job *job, const sort_span *span, i64 buckets, int threads, i64 stripe) {
  const i64 samples = lesser(buckets * SAMPLES_PER_BUCKET, span->count), step = span->count / samples;
  const i64 first = stripe_start(samples, threads, stripe), end = stripe_start(samples, threads, stripe + 1);
  switch (job->code.size) {
    case 1: pick_samples(1, s->keys, span, step, first, end); break;
    case 2: pick_samples(2, s->keys, span, step, first, end); break;
    case 4: pick_samples(4, s->keys, span, step, first, end); break;
    default: pick_samples(8, s->keys, span, step, first, end);
  }
  s->count = end - first;
}

/* Says how many there are. */
static i64 count_samples(u32 *cells, const sort_job *job, const key_samples *s, const bucket_map *map) {
  _Alignas(CACHE_LINE) char ranks[(SORT_BLOCK + SORT_SLACK) * sizeof(i64)];
  for (i64 first = 0; first < s->count; first += SORT_BLOCK) {
    i64 count = lesser(s->count - first, SORT_BLOCK);
    job->sorter->rank(ranks, s->keys + first * job->code.size, count, &job->code);
    for (i64 i = 0; i < count; i++) {
      u64 above_low = (u64)word_at(job->rank_size, ranks, i) - (u64)map->low;
      cells[above_low << map->shift >> (8 * job->rank_size - CELL_BITS)]++;
    }
  }
  return s->count;
}

void map_by_sample(bucket_map *map, u32 *cells, const sort_job *job, const key_samples *first, int threads,
                   rank_range range, i64 buckets) {
  const u64 spread = (u64)range.high - (u64)range.low;
  *map = (bucket_map){range.low, 8 * job->rank_size - bit_length((i64)spread), cells};
  const i64 used = (i64)(spread << map->shift >> (8 * job->rank_size - CELL_BITS)) + 1;
  memset(cells, 0, (size_t)used * sizeof *cells);
  i64 samples = count_samples(cells, job, first, map);
  for (int seat = 1; seat < threads; seat++)
    samples += count_samples(cells, job, (const key_samples *)((const char *)first + seat * job->seat_bytes), map);

  /* With 32 more bits of fraction. A sixteenth is spread evenly, for the keys that the sample missed. */
  const i64 sixteenth = buckets << (BUCKET_FRACTION_BITS + 28);
  const i64 per_sample = 15 * sixteenth / samples, per_cell = sixteenth / used;
  for (i64 cell = 0, reached = 0; cell < used; cell++) {
    u32 start = (u32)(reached >> 32);
    reached += cells[cell] * per_sample + per_cell;
    cells[cell] = start | ((u32)(reached >> 32) - start) << 16;
  }
}
