/* Select, partition and nonzero. Settings: VECTORS (the flags are aligned, dense bytes), PARTITION, HOLDS, ITEMS, those
   of sift.h, and for the results either WORD and ONE_WORD (rows are moved in words of that many bytes) or OUT and RANK
   (coordinates of that type). With neither, the flags are only counted. */
#include "gpu/kernels/sift_arguments.h"

typedef select_arguments task;
#define TRACKS_LAST 0
#define LISTS_OTHERS PARTITION
#define HELD_BYTES (HOLDS ? WORD : 0)
#include "gpu/kernels/sift.h"

#define HELD_AT_ONCE 4

/* One bit for each byte that is not zero. */
INLINE u32 flags_of_bytes(u32 bytes) {
  return ((((bytes & 0x7f7f7f7fu) + 0x7f7f7f7fu) | bytes) & 0x80808080u) * 0x00204081u >> 28;
}

INLINE u32 find_flags(const sift_arguments *a, i64 first, int rest) {
  u32 flags = 0;
  if (VECTORS && rest == WARP_FLAGS) {
    u32 words[THREAD_FLAGS / 4] = {0};
    load_pack(true, words, a->source.data + first + lane_index() * THREAD_FLAGS, THREAD_FLAGS, VECTOR_BYTES, HINT_NONE);
    EACH (i, THREAD_FLAGS / 4) flags |= flags_of_bytes(words[i]) << 4 * i;
    return flags;
  }
  NO_UNROLL
  for (int row = 0; row < THREAD_FLAGS && row * LANES < rest; row += ROWS_AT_ONCE) {
    u32 words[ROWS_AT_ONCE][WORDS_OF(IN_SIZE)];
    load_rows(a, first, rest, row, words);
    EACH (j, ROWS_AT_ONCE) gather_row(&flags, row + j, is_nonzero(IN, unpack(words[j], 0, IN_SIZE)));
  }
  return flags;
}

/* Warps write whole lines of the cache, so the first begins before the first word. */
INLINE int first_item(const char *out) { return (int)thread_index() - (int)((u64)out / GREATER(WORD, 1) % LANES); }

#if HOLDS
INLINE void fetch_held(const task *t, bool wanted, i64 position, u32 *words) {
  load_input(&t->sift, wanted, words, t->in + position * (ROWS_DENSE ? WORD : t->in_step), WORD, WORD, ROW_HINT);
}

INLINE void write_entries(const task *t, i64 first, const listed *list, int count, char *out) {
  NO_UNROLL
  for (int base = first_item(out); base < count; base += HELD_AT_ONCE * THREADS) {
    EACH (i, HELD_AT_ONCE) {
      int entry = base + i * THREADS;
      if ((u32)entry >= (u32)count) continue;
      u32 words[2] = {(u32)list[entry], (u32)((u64)list[entry] >> 32)};
      store_global(out + entry * (ROWS_DENSE ? WORD : t->out.step), words, WORD, STORE_HINT);
    }
  }
}

#elif WORD
INLINE void write_entries(const task *t, i64 first, const listed *list, int count, char *out) {
  const char *in = t->in + first * t->in_step;
  int items = ONE_WORD ? count : count * (int)t->words.value;
  NO_UNROLL
  for (int base = first_item(out); base < items; base += ITEMS * THREADS) {
    u32 words[ITEMS][WORDS_OF(WORD)] = {{0}};
    EACH (i, ITEMS) {
      u32 item = (u32)(base + i * THREADS), entry = ONE_WORD ? item : divide_narrow(item, &t->words);
      bool exists = item < (u32)items;
      u32 word = ONE_WORD ? 0 : item - entry * (u32)t->words.value, row = exists ? list[entry] : 0;
      load_input(&t->sift, exists, words[i], in + (ROWS_DENSE ? row * WORD : row * t->in_step + word * WORD), WORD,
                 WORD, ROW_HINT);
    }
    EACH (i, ITEMS) {
      u32 item = (u32)(base + i * THREADS), entry = ONE_WORD ? item : divide_narrow(item, &t->words);
      u32 word = ONE_WORD ? 0 : item - entry * (u32)t->words.value;
      char *at = ROWS_DENSE ? out + (i64)base * WORD + i * THREADS * WORD : out + entry * t->out.step + word * WORD;
      if (item < (u32)items) store_global(at, words[i], WORD, STORE_HINT);
    }
  }
}

#else
INLINE void write_entries(const task *t, i64 first, const listed *list, int count, char *out) {
  NO_UNROLL
  for (int entry = (int)thread_index(); OUT && entry < count; entry += THREADS) {
    u64 position = (u64)first + list[entry];
    EACH (k, RANK) {
      const divisor *length = &t->shape[RANK - 1 - k];
      u64 rest = k == RANK - 1 ? 0 : FAR ? divide(position, length) : divide_narrow((u32)position, length);
      store_element(out + entry * t->out.step + (RANK - 1 - k) * t->coordinate_step, OUT ? OUT : TYPE_I32,
                    element_of(position - rest * length->value, 0));
      position = rest;
    }
  }
}
#endif

/* As far as the output reaches. */
INLINE void write_from(const task *t, const sifted *s, const listed *list, i64 count, i64 place) {
  if (place >= t->out.length) return;
  write_entries(t, s->first, list, (int)LESSER(count, t->out.length - place), t->out.data + place * t->out.step);
}

INLINE void write_tile(const task *t, const sifted *s) {
  i64 before = (i64)s->before.count;
  write_from(t, s, s->list, s->count, before);
  if (PARTITION) {
    i64 others = LESSER(s->length - s->first, TILE_FLAGS) - s->count;
    write_from(t, s, s->list + s->count, others, *t->selected + s->first - before);
  }
  if (ends_source(s) && t->sift.count) *t->sift.count = before + s->count;
}

KERNEL(select_arguments, BLOCKS) {
  SHARED(shared_memory, shared);
  sift(&args, shared);
}
