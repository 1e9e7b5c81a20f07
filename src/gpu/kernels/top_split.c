/* Moves each row's best k to the outputs, in the order of their positions, with several blocks to a row. Settings:
   BLOCKS and those of top_select.h.

   There is a launch for each byte of a key, which counts that digit unless the range is final already. One more tallies
   each block's chunk, and the last moves the winners. Each finds the range anew from the counts before it. */
#include "gpu/kernels/top_select.h"

typedef struct shared_memory {
  selector select;
  tally sum;
  u16 list[TILE];
} shared_memory;

typedef struct chunk {
  const char *keys; /* the row's */
  u32 row, number;
  amount first, end;
} chunk;

INLINE void load_tile(score *scores, const top_split_arguments *a, const chunk *c, amount first) {
  i64 at = (i64)first + thread_index() * ITEMS;
  load_scores(scores, c->keys + at * IN_SIZE, IN_SIZE, (i64)c->end - at, true, a->turn);
}

INLINE void count_chunk(const top_split_arguments *a, const chunk *c, range r, selector *s, amount *counts) {
  NO_UNROLL
  for (amount first = c->first; first < c->end; first += TILE) {
    score scores[ITEMS];
    load_tile(scores, a, c, first);
    count_digits(s, scores, r);
  }
  sync_block();
  NO_UNROLL
  for (u32 i = thread_index(); i < TOP_DIGITS; i += THREADS) {
    if (s->counts[i]) add_to_amount(counts + i, s->counts[i]);
  }
}

INLINE tally sum_block(shared_memory *shared, tally mine) {
  amount above = amount_through_lane(mine.above), within = amount_through_lane(mine.within);
  if (lane_index() == LANES - 1) add_to_amount(&shared->sum.above, above), add_to_amount(&shared->sum.within, within);
  sync_block();
  return shared->sum;
}

INLINE void tally_chunk(const top_split_arguments *a, const chunk *c, range r, shared_memory *shared) {
  tally t = {0, 0};
  NO_UNROLL
  for (amount first = c->first; first < c->end; first += TILE) {
    score scores[ITEMS];
    load_tile(scores, a, c, first);
    marks flags = compare_scores(scores, r);
    t.above += count_bits(flags.above);
    t.within += count_bits(flags.within);
  }
  t = sum_block(shared, t);
  if (thread_index() == 0) ((tally *)a->tallies)[block_index()] = t;
}

INLINE void move_winners(const top_split_arguments *a, const chunk *c, range r, shared_memory *shared) {
  const tally *tallies = (const tally *)a->tallies + (block_index() - c->number);
  tally seen = {0, 0};
  NO_UNROLL
  for (u32 i = thread_index(); i < c->number; i += THREADS)
    seen.above += tallies[i].above, seen.within += tallies[i].within;
  seen = sum_block(shared, seen);
  NO_UNROLL
  for (amount first = c->first; first < c->end && winners_among(seen, r) < (amount)a->k; first += TILE) {
    score scores[ITEMS];
    load_tile(scores, a, c, first);
    amount before = winners_among(seen, r), place;
    u32 winners = find_winners(&shared->select, scores, r, &seen, &place);
    NO_UNROLL
    for (; winners; winners &= winners - 1)
      shared->list[place++ - before] = (u16)(thread_index() * ITEMS + lowest_bit(winners));
    sync_block();
    NO_UNROLL
    for (u32 i = thread_index(); i < winners_among(seen, r) - before; i += THREADS) {
      i64 at = (i64)first + shared->list[i], to = (i64)((u64)c->row * (amount)a->k + before + i);
      if (a->positions) store_position(a->positions, a->position_size, to, (u64)at);
      store_element(a->values + to * IN_SIZE, IN, load_element(true, c->keys + at * IN_SIZE, IN));
    }
    sync_block();
  }
}

KERNEL(top_split_arguments, BLOCKS) {
  SHARED(shared_memory, shared);
  admit_next_kernel();
  u32 row = block_index() / args.chunks, number = block_index() % args.chunks;
  amount length = (amount)args.length, first = (amount)number * args.chunk;
  chunk c = {args.keys + (u64)row * length * IN_SIZE, row, number, first, LESSER(first + args.chunk, length)};
  amount *counts = (amount *)args.counts + (u64)row * IN_SIZE * TOP_DIGITS;
  clear_digits(&shared->select);
  if (thread_index() == 0) shared->sum.above = shared->sum.within = 0;
  await_last_kernel();
  range r = whole_range((amount)args.k);
  NO_UNROLL
  for (u32 pass = 0; sync_block(), pass < args.pass && !r.is_final; pass++, counts += TOP_DIGITS) {
    if (warp_index() == 0) narrow_range(&shared->select.found, r, (char *)counts, sizeof *counts, false);
    sync_block();
    r = shared->select.found;
  }
  if (!r.is_final) count_chunk(&args, &c, r, &shared->select, counts);
  if (args.pass == IN_SIZE) tally_chunk(&args, &c, r, shared);
  if (args.pass > IN_SIZE) move_winners(&args, &c, r, shared);
}
