/* What select and runs share: a strand becomes marks, a chunk at a time, and each chunk learns how many came before it.
   One thread marks a chunk and then uses it, so memory is read once. */
#ifndef SB_CPU_MARKS_H
#define SB_CPU_MARKS_H

#include "cpu/classifiers.h"
#include "cpu/device.h"

enum {
  CHUNK_MARKS = 1 << 16, /* the most in a chunk: 8 KiB, which stay in L1 */
  TILE_MARKS = 1 << 10,  /* the most that are listed at once */
};

typedef struct mark_total {
  i64 count;
  i64 last; /* the position of the last mark, or -1 */
} mark_total;

typedef struct marked_chunk {
  i64 first, length; /* in the strand */
  i64 marked;
  mark_total before;
  u64 marks[CHUNK_MARKS / WORD_MARKS];
} marked_chunk;

typedef struct marking {
  strand in;
  bool changes; /* marks are where the next element differs, so `in` has one beyond its length; else where not zero */
  i64 entry_bytes;                                   /* about what `use` moves for each mark */
  void (*use)(const void *job, marked_chunk *chunk); /* or NULL; may change the chunk */
  const void *job;
} marking;

INLINE double traffic_of(const marking *m) {
  return (double)m->in.length * (double)(SIZE_OF(m->in.type) + m->entry_bytes);
}

sb_status mark_in_chunks(sb_context *ctx, const marking *m, mark_total *total);

INLINE void invert_marks(marked_chunk *c) {
  i64 words = words_for(c->length);
  for (i64 w = 0; w < words; w++) c->marks[w] = ~c->marks[w];
  c->marks[words - 1] &= ~0ull >> (words * WORD_MARKS - c->length);
  c->marked = c->length - c->marked;
}

/* The marks of `length` positions from `first`, as a list that counts from there. */
typedef struct marked_tile {
  i64 first, length, count;
  u16 places[TILE_MARKS + 8];
} marked_tile;

/* How many marks to list at once, if each gives an entry of `width` bytes: a power of two, and whole words. */
INLINE i64 tile_marks(const cpu_device *cpu, i64 width) {
  return greater(lesser(power_that_fits(cpu->thresholds.tile, width), TILE_MARKS), WORD_MARKS);
}

/* Lists up to `most` positions, from the chunk's own position `at`, which begins a word. They have at most TILE_MARKS
   marks. */
INLINE void list_tile(const cpu_device *cpu, marked_tile *t, const marked_chunk *c, i64 at, i64 most) {
  t->first = c->first + at;
  t->length = lesser(most, c->length - at);
  t->count = cpu->kernels->classifiers->list_marks(t->places, c->marks + at / WORD_MARKS, words_for(t->length));
}

#endif
