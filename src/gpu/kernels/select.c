/* Select, partition and nonzero. Settings: VECTORS (the flags are aligned, dense bytes), PARTITION, HOLDS, ITEMS,
   PARTS, those of sift.h, and for the results either WORD and ONE_WORD (rows are moved in words of that many bytes) or
   OUT and RANK (coordinates of that type). With neither, the flags are only counted. */
#include "gpu/kernels/sift_arguments.h"

typedef select_arguments task;
#define TRACKS_LAST 0
#define LISTS_OTHERS PARTITION
#define HELD_BYTES (HOLDS ? WORD : 0)
#include "gpu/kernels/sift.h"

#define HELD_AT_ONCE 4

/* The top bit of each byte that is not zero, and the same four bits side by side. */
INLINE u32 marks_of_bytes(u32 bytes) { return (((bytes & 0x7f7f7f7fu) + 0x7f7f7f7fu) | bytes) & 0x80808080u; }
INLINE u32 flags_of_bytes(u32 bytes) { return marks_of_bytes(bytes) * 0x00204081u >> 28; }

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

#if PARTS
#define EARLIER_VECTORS ((FEW_TILES - 1) * THREAD_FLAGS / VECTOR_BYTES)

/* With few tiles, a block counts the flags before its own sooner than it would hear from other blocks. PARTS blocks
   list the same tile, and each writes a part of it. */
KERNEL(select_arguments, 1) {
  SHARED(shared_memory, shared);
  const sift_arguments *a = &args.sift;
  u32 number = block_index() / PARTS, part = block_index() % PARTS, words[EARLIER_VECTORS][4] = {{0}}, before = 0;
  i64 length = limited(a->source.length, &a->source_limit);
  if (number && (i64)number * TILE_FLAGS >= length) return;
  EACH (v, EARLIER_VECTORS) {
    load_global_if((u32)v < number * (THREAD_FLAGS / VECTOR_BYTES), words[v],
                   a->source.data + (v * THREADS + thread_index()) * VECTOR_BYTES, VECTOR_BYTES, HINT_NONE);
  }
  if (thread_index() == 0) shared->ticket = 0;
  counted c = count_tile(a, length, number, false, shared);
  EACH (i, 4 * EARLIER_VECTORS) before += count_bits(marks_of_bytes(words[i / 4][i % 4]));
  before = sum_through_lane(before);
  if (lane_index() == LANES - 1) atomic_add(&shared->ticket, before);
  list_flags(shared->list + c.rank, c.flags);
  sync_block();
  sifted s = {(i64)number * TILE_FLAGS, length, {shared->ticket}, c.count, shared->list};
  u32 begin = c.count * part / PARTS, end = c.count * (part + 1) / PARTS;
  write_from(&args, &s, s.list + begin, end - begin, (i64)s.before.count + begin);
  if (!part && ends_source(&s) && a->count) *a->count = (i64)s.before.count + c.count;
}

#else
KERNEL(select_arguments, BLOCKS) {
  SHARED(shared_memory, shared);
  sift(&args, shared);
}
#endif
