/* A block's radix select. Settings: IN, WIDE, ITEMS and FAR.

   A thread holds ITEMS adjacent scores of a tile. Counting a digit at a time narrows the range in which the k-th best
   lies; then all above the range win, and the first of those within it. Scores past the end are 0: they come last and
   are the worst, so they never win and need no care. */
#ifndef SB_KERNELS_TOP_SELECT_H
#define SB_KERNELS_TOP_SELECT_H

#include "gpu/kernels/top_score.h"

#define TILE (THREADS * ITEMS)
#define LANE_DIGITS (TOP_DIGITS / LANES)

/* The k-th best is among the `count` scores from `least` to below `least` + 2^bits, of which `wanted` win. */
typedef struct range {
  score least;
  u32 bits;
  amount wanted, count;
  bool is_final;
} range;

typedef struct __attribute__((aligned(VECTOR_BYTES))) selector {
  u32 counts[TOP_DIGITS + 1]; /* zeros between passes; the last, for scores out of range, saves a branch */
  u32 warps[WARPS];
  range found
      __attribute__((aligned(VECTOR_BYTES))); /* or its load takes in the last of `warps`, which looks like a race */
} selector;

/* Of scores above a range, and within it. */
typedef struct tally {
  amount above, within;
} tally;

/* The same, as a bit for each of a thread's scores. */
typedef struct marks {
  u32 above, within;
} marks;

INLINE amount amount_through_lane(amount x) {
  if (!FAR) return sum_through_lane((u32)x);
  return sum_through_lane((u32)x % (1 << 24)) + ((amount)sum_through_lane((u32)(x >> 24)) << 24);
}

INLINE range whole_range(amount k) {
  range r = {0, 8 * IN_SIZE, k, 0, false};
  return r;
}

INLINE void clear_digits(selector *s) {
  NO_UNROLL
  for (u32 i = thread_index(); i < TOP_DIGITS; i += THREADS) s->counts[i] = 0;
}

/* `rest` elements exist from `at` on, `step` bytes apart, and maybe none. */
INLINE void load_scores(score *scores, const char *at, i64 step, i64 rest, bool are_keys, u64 turn) {
  if (step == IN_SIZE && rest >= ITEMS && (u64)at % LESSER(ITEMS * IN_SIZE, VECTOR_BYTES) == 0) {
    u32 words[WORDS_OF(ITEMS * IN_SIZE)] = {0};
    load_pack(true, words, at, ITEMS * IN_SIZE, VECTOR_BYTES, HINT_NONE);
    EACH (i, ITEMS) scores[i] = (score)unpack(words, i, IN_SIZE).low;
    if (are_keys)
      EACH (i, ITEMS) scores[i] = score_of(scores[i], turn);
  } else if (rest > 0) {
    u32 words[ITEMS][WORDS_OF(IN_SIZE)] = {{0}}, count = (u32)LESSER(rest, ITEMS);
    EACH (i, ITEMS) load_global_if((u32)i < count, words[i], at + i * step, IN_SIZE, HINT_NONE);
    EACH (i, ITEMS) scores[i] = (score)unpack(words[i], 0, IN_SIZE).low;
    if (are_keys)
      EACH (i, ITEMS) scores[i] = score_of(scores[i], turn) & (0 - (score)((u32)i < count));
  } else {
    EACH (i, ITEMS) scores[i] = 0;
  }
}

INLINE void count_digits(selector *s, const score *scores, range r) {
  EACH (i, ITEMS) {
    score digit = (scores[i] - r.least) >> (r.bits - TOP_DIGIT_BITS);
    atomic_add(s->counts + (u32)LESSER(digit, TOP_DIGITS), 1);
  }
}

/* Of the LANE_DIGITS that a lane has in narrow_range. */
INLINE u32 first_digit(void) { return (LANES - 1 - lane_index()) * LANE_DIGITS; }

/* `size` is that of the counters. */
INLINE void load_counts(amount *mine, const char *counts, int size) {
  u32 words[2 * LANE_DIGITS];
  EACH (i, LANE_DIGITS * size / VECTOR_BYTES)
    load_plain(words + 4 * i, counts + first_digit() * size + i * VECTOR_BYTES, VECTOR_BYTES);
  EACH (i, LANE_DIGITS) mine[i] = (amount)unpack(words, i, size).low;
}

/* One warp's work: leaves in `found` the part of the range that has the k-th best. */
INLINE void narrow_range(range *found, range r, char *counts, int size, bool clears) {
  amount mine[LANE_DIGITS], sum = 0;
  load_counts(mine, counts, size);
  u32 zeros[4] = {0};
  EACH (i, clears ? LANE_DIGITS * size / VECTOR_BYTES : 0)
    store_plain(counts + first_digit() * size + i * VECTOR_BYTES, zeros, VECTOR_BYTES);
  EACH (i, LANE_DIGITS) sum += mine[i];
  amount through = amount_through_lane(sum);
  if (through < r.wanted || through - sum >= r.wanted) return;
  amount wanted = r.wanted - (through - sum), count = mine[LANE_DIGITS - 1];
  u32 digit = LANE_DIGITS - 1;
  EACH (i, LANE_DIGITS - 1) {
    if (count < wanted) wanted -= count, digit--, count = mine[LANE_DIGITS - 2 - i];
  }
  r.bits -= TOP_DIGIT_BITS;
  r.least += (score)(first_digit() + digit) << r.bits;
  r.wanted = wanted;
  r.count = count;
  r.is_final = r.bits == 0 || count == wanted;
  *found = r;
}

INLINE marks compare_scores(const score *scores, range r) {
  score most = r.least + (((score)1 << r.bits) - 1);
  marks flags = {0, 0};
  EACH (i, ITEMS) {
    if (scores[i] > most) flags.above |= 1u << i;
    if (scores[i] >= r.least) flags.within |= 1u << i;
  }
  flags.within ^= flags.above;
  return flags;
}

INLINE amount winners_among(tally t, range r) { return t.above + LESSER(t.within, r.wanted); }

/* A bit for each of the thread's winners; `place` gets how many winners come before them. `seen` counts the tiles
   before, and then this one too. A barrier must come between two calls. */
INLINE u32 find_winners(selector *s, const score *scores, range r, tally *seen, amount *place) {
  marks flags = compare_scores(scores, r);
  u32 mine = count_bits(flags.above) | count_bits(flags.within) << 16, through = sum_through_lane(mine);
  u32 before = through - mine, total;
  if (WARPS == 1) {
    total = shuffle(through, LANES - 1);
  } else {
    if (lane_index() == LANES - 1) s->warps[warp_index()] = through;
    sync_block();
    u32 theirs = lane_index() < WARPS ? s->warps[lane_index()] : 0, warps = sum_through_lane(theirs);
    before += shuffle(warps - theirs, (int)warp_index());
    total = shuffle(warps, LANES - 1);
  }
  tally t = {seen->above + (before & 0xffff), seen->within + (before >> 16)};
  seen->above += total & 0xffff;
  seen->within += total >> 16;
  *place = winners_among(t, r);
  if (t.within >= r.wanted) return flags.above;
  NO_UNROLL
  while (t.within + count_bits(flags.within) > r.wanted) flags.within ^= 1u << highest_bit(flags.within);
  return flags.above | flags.within;
}

INLINE void store_position(char *positions, u32 size, i64 place, u64 position) {
  if (size == 4) {
    store_element(positions + place * 4, TYPE_I32, element_of(position, 0));
  } else {
    store_element(positions + place * 8, TYPE_I64, element_of(position, 0));
  }
}

#endif
