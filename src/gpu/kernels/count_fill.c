/* Writes the run of each pattern. Settings: IN and STORE_HINT.

   Warps take stretches of the output in turn. Within one a thread mostly stays in its run; and they are short, because
   one with many short runs takes long. */
#include "gpu/kernels/count_rank.h"

#define STRETCH (8 * LANES) /* vectors */

typedef struct writer {
  const count_arguments *a;
  places mixed[TIE_KINDS];
  u32 rank, pattern;
  u64 end;     /* of the rank's run */
  bool is_tie; /* then the bits come from `tied` */
} writer;

/* Moves on to the run that has `place`, which is below the length. */
INLINE void seek(writer *w, u64 place) {
  if (place < w->end) return;
  const u64 *starts = w->a->starts;
  u32 step = 2;
  NO_UNROLL
  while (step < PATTERNS && starts[LESSER(w->rank + step, PATTERNS)] <= place) step *= 8;
  NO_UNROLL
  for (step /= 2; step; step /= 2) {
    if (starts[LESSER(w->rank + step, PATTERNS)] <= place) w->rank += step;
  }
  w->end = starts[w->rank + 1];
  w->pattern = pattern_of_rank(w->rank, w->a->turn);
  w->is_tie = false;
  if (IS_FLOAT(IN))
    EACH (i, TIE_KINDS) w->is_tie |= place - w->mixed[i].first < w->mixed[i].count;
}

INLINE u32 key_at(writer *w, u64 place) {
  seek(w, place);
  return w->is_tie ? ((const u16 *)w->a->tied)[place] : w->pattern;
}

/* `tied` is aligned as `sorted` is. */
INLINE void write_vector(writer *w, u64 place) {
  seek(w, place);
  u32 pair = w->pattern * 0x10001u, words[4] = {pair, pair, pair, pair};
  if (place + VECTOR_KEYS > w->end) {
    NO_UNROLL
    for (u32 i = 0; i < VECTOR_KEYS; i++) {
      u32 key = key_at(w, place + i);
      EACH (j, 4) words[j] = words[j] >> 16 | (j < 3 ? words[(j + 1) % 4] : key) << 16;
    }
  } else if (w->is_tie) {
    if (w->a->tied == w->a->sorted) return;
    load_global_if(true, words, w->a->tied + place * KEY_BYTES, VECTOR_BYTES, HINT_ONCE);
  }
  store_global(w->a->sorted + place * KEY_BYTES, words, VECTOR_BYTES, STORE_HINT);
}

KERNEL(count_arguments, 1) {
  await_last_kernel();
  writer w = {&args};
  if (IS_FLOAT(IN))
    EACH (i, TIE_KINDS) w.mixed[i] = mixed_ties(&args, i);
  u64 length = args.starts[PATTERNS], head = LESSER(-(u64)args.sorted % (LANES * VECTOR_BYTES) / KEY_BYTES, length);
  u64 vectors = (length - head) / VECTOR_KEYS, warps = (u64)block_count() * WARPS;
  u64 warp = (u64)block_index() * WARPS + warp_index();
  u16 *sorted = (u16 *)args.sorted;
  if (warp == 0) {
    NO_UNROLL
    for (u32 place = lane_index(); place < head; place += LANES) sorted[place] = (u16)key_at(&w, place);
  }
  NO_UNROLL
  for (u64 first = warp * STRETCH; first < vectors; first += warps * STRETCH) {
    NO_UNROLL
    for (u64 vector = first + lane_index(); vector < LESSER(first + STRETCH, vectors); vector += LANES) {
      write_vector(&w, head + vector * VECTOR_KEYS);
    }
  }
  u64 last = head + vectors * VECTOR_KEYS + lane_index();
  if (warp == warps - 1 && last < length) sorted[last] = (u16)key_at(&w, last);
}
