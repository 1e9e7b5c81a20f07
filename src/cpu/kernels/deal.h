/* Dealing elements into buckets, whole cache lines at a time. */
#ifndef SB_CPU_KERNELS_DEAL_H
#define SB_CPU_KERNELS_DEAL_H

#include "cpu/kernels/intrinsics.h"
#include "cpu/sorters.h"

/* A bucket's first lines may begin with another's elements. */
INLINE void write_lines(const dealer *d, u32 bucket, uintptr_t place) {
  char *to = (char *)place;
  const char *from = d->lines[bucket];
  if (d->first[bucket] > place) {
    size_t foreign = d->first[bucket] - place;
    if (foreign < DEALT_BYTES) memcpy(to + foreign, from + foreign, DEALT_BYTES - foreign);
  } else if (d->streams) {
    UNROLLED for (i64 at = 0; at < DEALT_BYTES; at += VECTOR_BYTES) stream_vector(to + at, load(from + at));
  } else {
    UNROLLED for (i64 at = 0; at < DEALT_BYTES; at += VECTOR_BYTES) store(to + at, load(from + at));
  }
}

INLINE void put_element(size_t size, dealer *d, u32 bucket, uintptr_t place, const char *from) {
  d->next[bucket] = place + size;
  memcpy(d->lines[bucket] + place % DEALT_BYTES, from, size);
  if (__builtin_expect((place + size) % DEALT_BYTES == 0, 0)) write_lines(d, bucket, place + size - DEALT_BYTES);
}

/* Two at a time, which halves the waits for the last element's place where one bucket is frequent. */
INLINE void deal(size_t size, dealer *d, const char *in, const u32 *buckets, i64 count) {
  for (; count >= 2; count -= 2, buckets += 2, in += 2 * size) {
    u32 a = buckets[0], b = buckets[1];
    uintptr_t place = d->next[a], second = d->next[b] + size * (a == b);
    put_element(size, d, a, place, in);
    put_element(size, d, b, second, in + size);
  }
  if (count) put_element(size, d, buckets[0], d->next[buckets[0]], in);
}

#endif
