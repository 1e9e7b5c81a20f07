/* Moves the zeros or the NaNs to their places in their order, if their bits differ. Settings: those of sift.h, and
   ITEMS and VECTORS (the keys are aligned). */
#include "gpu/kernels/count_rank.h"

typedef struct task {
  sift_arguments sift; /* first, so that find_flags can reach the rest */
  char *out;
  u32 least, span; /* of the ties' patterns, less the sign */
} task;

#define DENSE 1
#define LOAD_HINT HINT_NONE
#define TRACKS_LAST 0
#define LISTS_OTHERS 0
#define HELD_BYTES 0
#include "gpu/kernels/sift.h"

INLINE bool is_tie(const task *t, u32 pattern) { return (pattern & (SIGN - 1)) - t->least <= t->span; }

/* Bits 15 and 31 say whether each of two keys is one. No half borrows from the other. */
INLINE u32 ties_in_pair(const task *t, u32 pair) {
  u32 signs = SIGN * 0x10001u, above_least = (pair | signs) - t->least * 0x10001u;
  return above_least & ((t->span * 0x10001u | signs) - (above_least & ~signs)) & signs;
}

INLINE u32 find_flags(const sift_arguments *a, i64 first, int rest) {
  const task *t = (const task *)a;
  u32 flags = 0;
  if (VECTORS && rest == WARP_FLAGS) {
    u32 words[THREAD_FLAGS / 2] = {0}, any = 0;
    load_pack(true, words, a->source.data + (first + lane_index() * THREAD_FLAGS) * KEY_BYTES, THREAD_FLAGS * KEY_BYTES,
              VECTOR_BYTES, HINT_NONE);
    EACH (i, THREAD_FLAGS / 2) any |= words[i] = ties_in_pair(t, words[i]);
    if (any)
      EACH (i, THREAD_FLAGS / 2) flags |= (words[i] >> 15 | words[i] >> 30) % 4 << 2 * i;
    return flags;
  }
  NO_UNROLL
  for (int row = 0; row < THREAD_FLAGS && row * LANES < rest; row += ROWS_AT_ONCE) {
    u32 words[ROWS_AT_ONCE][1];
    load_rows(a, first, rest, row, words);
    EACH (j, ROWS_AT_ONCE)
      gather_row(&flags, row + j, (row + j) * LANES + (int)lane_index() < rest && is_tie(t, words[j][0]));
  }
  return flags;
}

INLINE void write_tile(const task *t, const sifted *s) {
  const u16 *keys = (const u16 *)t->sift.source.data + s->first;
  u16 *out = (u16 *)t->out + s->before.count;
  NO_UNROLL
  for (u32 first = thread_index(); first < s->count; first += ITEMS * THREADS) {
    u16 ties[ITEMS];
    EACH (i, ITEMS) ties[i] = keys[s->list[LESSER(first + i * THREADS, s->count - 1)]];
    EACH (i, ITEMS) {
      if (first + i * THREADS < s->count) out[first + i * THREADS] = ties[i];
    }
  }
}

KERNEL(count_arguments, BLOCKS) {
  SHARED(shared_memory, shared);
  admit_next_kernel();
  await_last_kernel();
  places mixed = mixed_ties(&args, args.ties);
  if (!mixed.count) return;
  task t = {args.sift, args.tied + mixed.first * KEY_BYTES, args.ties ? SIGN - SIGNED_NANS : 0,
            args.ties ? SIGNED_NANS - 1 : 0};
  sift(&t, shared);
}
