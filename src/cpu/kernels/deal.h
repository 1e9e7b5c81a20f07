/* Dealing elements into buckets, whole cache lines at a time. */
#ifndef SB_CPU_KERNELS_DEAL_H
#define SB_CPU_KERNELS_DEAL_H

#include "cpu/kernels/intrinsics.h"
#include "cpu/sorters.h"

/* A bucket's first lines may begin with another's elements. */
INLINE void write_lines(const dealer *d, u32 bucket, i64 place) {
  char *to = (char *)(d->origin + (uintptr_t)place);
  const char *from = d->lines[bucket];
  i64 foreign = d->first[bucket] - place;
  if (foreign > 0) {
    memcpy(to + foreign, from + foreign, (size_t)(DEALT_BYTES - foreign));
  } else if (d->streams) {
    UNROLLED for (i64 at = 0; at < DEALT_BYTES; at += VECTOR_BYTES) stream_vector(to + at, load(from + at));
  } else {
    UNROLLED for (i64 at = 0; at < DEALT_BYTES; at += VECTOR_BYTES) store(to + at, load(from + at));
  }
}

INLINE void deal(int size, dealer *d, const char *in, const u32 *buckets, i64 count) {
  for (i64 i = 0; i < count; i++) {
    u32 bucket = buckets[i];
    i64 place = d->next[bucket], next = place + size;
    d->next[bucket] = next;
    memcpy(d->lines[bucket] + (place & (DEALT_BYTES - 1)), in + i * size, (size_t)size);
    if (__builtin_expect(!(next & (DEALT_BYTES - 1)), 0)) write_lines(d, bucket, next - DEALT_BYTES);
  }
}

#endif
