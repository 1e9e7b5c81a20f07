/* Runs of equal neighbours. Settings: OFFSETS and LENGTHS (their types; the second is 0 if there are none) and those of
   sift.h. An element is flagged if it begins a run, and writes the length of the run before. */
#include "gpu/kernels/sift_arguments.h"

typedef runs_arguments task;
#define TRACKS_LAST (LENGTHS != 0)
#define LISTS_OTHERS 0
#define HELD_BYTES 0
#include "gpu/kernels/sift.h"

#define IN_WORDS WORDS_OF(IN_SIZE)
#define ITEMS 4

INLINE u32 find_flags(const sift_arguments *a, i64 first, int rest) {
  u32 flags = 0, above[IN_WORDS] = {0}; /* the last lane's is what comes before a row */
  load_pack(first > 0 && rest > 0, above, a->source.data + (first - 1) * source_step(a), IN_SIZE, ALIGNMENT_OF(IN),
            HINT_NONE);
  NO_UNROLL
  for (int row = 0; row < THREAD_FLAGS && row * LANES < rest; row += ROWS_AT_ONCE) {
    u32 words[ROWS_AT_ONCE][IN_WORDS], left[IN_WORDS];
    load_rows(a, first, rest, row, words);
    EACH (j, ROWS_AT_ONCE) {
      EACH (i, IN_WORDS) {
        left[i] = shuffle(lane_index() == LANES - 1 ? above[i] : words[j][i], (int)lane_index() - 1);
        above[i] = words[j][i];
      }
      gather_row(&flags, row + j, !is_same_value(IN, unpack(left, 0, IN_SIZE), unpack(words[j], 0, IN_SIZE)));
    }
  }
  int mine = rest - (int)lane_index() * THREAD_FLAGS;
  if (first == 0 && lane_index() == 0) flags |= 1;
  return mine >= THREAD_FLAGS ? flags : mine > 0 ? flags & ((1u << mine) - 1) : 0;
}

INLINE void store_number(const strand_argument *s, int type, i64 place, i64 number) {
  if ((u64)place < (u64)s->length) store_element(s->data + place * s->step, type, element_of((u64)number, 0));
}

/* Run `entry` of the tile begins at `position`. */
INLINE void store_boundary(const task *t, const sifted *s, u32 entry, i64 position) {
  i64 place = (i64)s->before.count + entry;
  store_number(&t->offsets, OFFSETS, place, position);
#if LENGTHS
  store_number(&t->lengths, LENGTHS, place - 1,
               position - (entry ? s->first + s->list[entry - 1] : (i64)s->before.last));
#endif
}

INLINE void write_tile(const task *t, const sifted *s) {
  i64 before = (i64)s->before.count;
  u32 values = (u32)GREATER(LESSER(t->values.length - before, (i64)s->count), 0);
  NO_UNROLL
  for (u32 base = thread_index(); base < s->count; base += ITEMS * THREADS) {
    u32 words[ITEMS][IN_WORDS] = {{0}};
    EACH (i, ITEMS) {
      u32 entry = base + i * THREADS;
      i64 position = s->first + (entry < values ? s->list[entry] : 0);
      load_pack(entry < values, words[i], t->sift.source.data + position * source_step(&t->sift), IN_SIZE,
                ALIGNMENT_OF(IN), HINT_ONCE);
    }
    EACH (i, ITEMS) {
      u32 entry = base + i * THREADS;
      if (entry < s->count) store_boundary(t, s, entry, s->first + s->list[entry]);
    }
    EACH (i, ITEMS) {
      u32 entry = base + i * THREADS;
      if (entry >= values) continue;
      store_pack(t->values.data + (before + entry) * t->values.step, words[i], IN_SIZE, ALIGNMENT_OF(IN), HINT_NONE);
    }
  }
  if (!ends_source(s)) return;
  store_boundary(t, s, s->count, s->length);
  if (t->sift.count) *t->sift.count = before + s->count;
}

KERNEL(runs_arguments, BLOCKS) {
  SHARED(shared_memory, shared);
  sift(&args, shared);
}
