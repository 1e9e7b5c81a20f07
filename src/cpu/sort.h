/* What the parts of the CPU's sort share. sort.c and sort_segments.c share the work among threads, sort_split.c deals a
   long one into buckets, sort_count.c counts narrow keys, and sort_leaf.c sorts what fits in a thread's cache. */
#ifndef SB_CPU_SORT_H
#define SB_CPU_SORT_H

#include <string.h>

#include "cpu/device.h"
#include "cpu/sorters.h"

/* All seats together may take this, and a part of the data's size. */
enum { FREE_SEAT_BYTES = 1900 << 10 };

typedef struct sort_job {
  const cpu_device *cpu;
  const word_sorter *sorter; /* for the ranks */
  int rank_size;
  key_code code;
  int value_size; /* 0 if nothing moves with the keys */
  i64 most_words; /* the most keys that are sorted as words themselves; 0 unless they are alone, and all bits count */
  bool counts;    /* the same holds, but they are narrower than a word */
  i64 leaf;       /* the most keys that a seat has room to sort */
  char *seats;    /* the memory of each thread */
  i64 seat_bytes;
} sort_job;

/* The keys or the values of a span. Without `from`, the values are positions. `out` may be NULL, or `from`. Passes go
   to and fro between `out` and the first spare array, or both spare ones if there is no `out`. A leaf needs none. */
typedef struct sort_array {
  const char *from;
  char *out, *spare[2];
} sort_array;

/* A row, a segment or a bucket, of whose result the first `wanted` are written. */
typedef struct sort_span {
  sort_array keys, values;
  i64 count, wanted;
  i64 position; /* of the first key */
} sort_span;

/* Without memory yet. */
sort_job start_sort_job(const sb_context *ctx, const sort_task *task);

/* Sorts the task, but writes only the first `wanted` of each row, with no gaps. */
sb_status sort_rows(sb_context *ctx, const sort_task *task, i64 wanted);

/* One thread may take any seat. Several take the first ones, and `seat` is the very first. */
void sort_any(const sort_job *job, const sort_span *span, char *seat, int threads);
i64 split_bytes(void); /* what a seat needs for spans that are no leaves */

/* For up to job->most_words keys. Says false, with the keys intact, if too many are equal and have different bits. */
bool sort_as_words(const sort_job *job, const sort_span *span, char *seat);
bool sort_around_twins(const sort_job *job, const sort_span *span, char *seat); /* for floats that are all wanted */

bool sort_rows_as_words(const sort_job *job, const sort_span *span, i64 rows); /* the same for whole, short rows */

/* Takes seats as sort_any does. */
INLINE bool is_counted(const sort_job *job, i64 count) {
  return job->counts && count > job->leaf && count <= UINT32_MAX;
}
void sort_by_counting(const sort_job *job, const sort_span *span, char *seat, int threads);
i64 count_bytes(const sort_job *job); /* what a seat needs for that */

/* A leaf's seat has two arrays of 8 bytes a key. */
INLINE i64 leaf_array_bytes(i64 count) { return ((count + 7) / 8 * 8 + SORT_SLACK) * 8; }
INLINE i64 leaf_bytes(i64 count) { return 2 * leaf_array_bytes(count); }
void sort_leaf(const sort_job *job, const sort_span *span, char *seat);

/* A span of at most SORT_BLOCK keys, made of `count` segments of at most TINY_SORT. With `are_rows` they are of one
   length, and span->wanted and positions count within each. */
void sort_tiny(const sort_job *job, const sort_span *span, const u32 *bounds, i64 count, bool are_rows);

/* Indices, in the low bits of every `step`-th number. */
typedef struct index_list {
  const u32 *numbers;
  i64 step;
  u32 mask;
} index_list;

void pick_elements(int size, char *out, const char *in, index_list indices, i64 count);
void pick_positions(int size, char *out, i64 first, index_list indices, i64 count);
void count_positions(int size, char *out, i64 first, i64 count);

/* Whether `count` keys are more than a thread's part of `total`, and enough for all to work on. */
INLINE bool is_shared(const sort_job *job, int threads, i64 count, i64 total) {
  return threads > 1 && count > job->leaf / 2 && count > total / threads;
}

/* Each thread has one stripe of a span. */
INLINE i64 stripe_start(i64 count, int threads, i64 number) {
  return lesser(divide_up(count, threads) * number, count);
}

/* The first elements of each stripe of an array. Joined, those of stripe i begin at places[i] and end at the next. */
typedef struct stripe_heads {
  i64 count; /* of the whole array */
  int threads;
  const i64 *places;
  i64 wanted;
} stripe_heads;

/* Moves them together, to the front of `data`. Overwrites the seats. */
void join_heads(const sort_job *job, char *seat, const stripe_heads *heads, char *data, i64 size);

INLINE char *spare_for(const sort_array *a) { return a->spare[a->from == a->spare[0]]; }

INLINE char *advanced(const char *data, i64 bytes) { return data ? (char *)data + bytes : NULL; }

#endif
