/* An addition to a counter waits for the one before it, so skewed samples would go several times slower than spread
   ones. Where neighbours often agree, each run of them is added at once; then at most a quarter of the samples, however
   they are drawn, add to any one counter. */
#include "cpu/counters.h"

enum {
  REPEATS_FOR_RUNS = 12, /* of the first WORD_MARKS neighbours */
  TALLY_STEP = 8,
};

INLINE void tally_each(counters c, const u32 *bins, i64 count, const char *ahead, i64 ahead_bytes) {
  const i64 ahead_step = count < WORD_MARKS ? 0 : ahead_bytes * TALLY_STEP / count;
  i64 i = 0;
  for (; i + TALLY_STEP <= count; i += TALLY_STEP, ahead += ahead_step) {
    prefetch(ahead);
    for (i64 at = CACHE_LINE; __builtin_expect(at < ahead_step, 0); at += CACHE_LINE) prefetch(ahead + at);
    UNROLLED for (int j = 0; j < TALLY_STEP; j++) add_to_counter(c.size, c.data + bins[i + j] * c.step, 1);
  }
  for (; i < count; i++) add_to_counter(c.size, c.data + bins[i] * c.step, 1);
}

INLINE void tally_runs(const classifiers *k, counters c, const u32 *bins, i64 count) {
  u64 marks[BLOCK_SAMPLES / WORD_MARKS];
  u16 ends[BLOCK_SAMPLES + 8];
  k->mark_changes[TYPE_U32](marks, (const char *)bins, count - 1);
  i64 runs = k->list_marks(ends, marks, words_for(count - 1));
  ends[runs++] = (u16)(count - 1);
  i64 last = -1;
  _Pragma("GCC unroll 4") for (i64 i = 0; i < runs; i++) {
    i64 end = ends[i];
    add_to_counter(c.size, c.data + bins[end] * c.step, (u32)(end - last));
    last = end;
  }
}

INLINE void tally_as(const classifiers *k, counters c, const u32 *bins, i64 count, const upcoming *next) {
  u64 marks;
  if (count > WORD_MARKS &&
      k->mark_changes[TYPE_U32](&marks, (const char *)bins, WORD_MARKS) <= WORD_MARKS - REPEATS_FOR_RUNS) {
    for (i64 run = 0; run < next->runs; run++) prefetch_run(next->data + run * next->pitch, next->bytes);
    tally_runs(k, c, bins, count);
  } else if (next->runs <= 1) {
    tally_each(c, bins, count, next->data, next->runs * next->bytes);
  } else {
    for (i64 run = 0, each = divide_up(count, next->runs); run * each < count; run++) {
      prefetch_run(next->data + run * next->pitch, next->bytes);
      tally_each(c, bins + run * each, lesser(each, count - run * each), (const char *)bins, 0);
    }
  }
}

void raise_counters(const classifiers *k, counters c, const bin_list *list, i64 count, const upcoming *next) {
  if (c.size == sizeof(u64)) {
    tally_as(k, (counters){c.data, sizeof(u64), c.step}, list->bins, count, next);
  } else if (c.step == sizeof(u32)) {
    tally_as(k, (counters){c.data, sizeof(u32), sizeof(u32)}, list->bins, count, next);
  } else {
    tally_as(k, (counters){c.data, sizeof(u32), c.step}, list->bins, count, next);
  }
}

INLINE void add_each(i64 size, char *restrict out, i64 step, const u32 *restrict table, i64 pitch, i64 count) {
  for (i64 i = 0; i < count; i++) add_to_counter(size, out + i * step, table[i * pitch]);
}

INLINE void add_rows(counters c, i64 row_step, const u32 *table, i64 pitch, i64 rows, i64 count) {
  if (count < TINY_LINE && rows > count) {
    for (i64 i = 0; i < count; i++) add_each(c.size, c.data + i * c.step, row_step, table + i, pitch, rows);
  } else if (c.step == c.size) {
    for (i64 row = 0; row < rows; row++)
      add_each(c.size, c.data + row * row_step, c.size, table + row * pitch, 1, count);
  } else {
    for (i64 row = 0; row < rows; row++)
      add_each(c.size, c.data + row * row_step, c.step, table + row * pitch, 1, count);
  }
}

void add_tables(counters c, i64 row_step, const u32 *table, i64 pitch, i64 rows, i64 count) {
  if (c.size == sizeof(u64)) {
    add_rows((counters){c.data, sizeof(u64), c.step}, row_step, table, pitch, rows, count);
  } else {
    add_rows((counters){c.data, sizeof(u32), c.step}, row_step, table, pitch, rows, count);
  }
}
