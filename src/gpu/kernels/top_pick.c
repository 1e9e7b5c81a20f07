/* Top-k with a block for each row. Settings: BLOCKS, STRIDED and those of top_select.h.

   The best k of a level lie in the k cells with the best scores, if ties go to the first on both. So the block selects
   from all of the last level, and then from k cells of each level before it, however many ties there are. */
#include "gpu/kernels/line_start.h"
#include "gpu/kernels/note_bits.h"
#include "gpu/kernels/top_select.h"

#define MOST_WINNERS (THREADS * THREAD_WINNERS)
#define MOST_RANKED LESSER(THREADS, 128) /* winners, up to which comparing all pairs beats the network */

typedef struct shared_memory {
  selector select;
  score scores[MOST_WINNERS];
  amount positions[MOST_WINNERS];
  u32 cells[MOST_WINNERS]; /* the positions that won on the level above, in rising order */
  u32 seen_bits[2][2];     /* that are 1, and that are 0, in some score of a range */
} shared_memory;

typedef struct candidates {
  const char *row;
  i64 step, length;
  u64 turn;
  const u32 *cells;
  u32 count, cell_log; /* a cell_log of 0 stands for the whole row */
  bool are_keys;
} candidates;

/* Returns the position of the thread's first. */
INLINE amount load_tile(score *scores, const candidates *c, u32 first) {
  u32 number = first + thread_index() * ITEMS;
  amount at = number;
  if (c->cell_log && number < c->count)
    at = (amount)c->cells[number >> c->cell_log] << c->cell_log | (number & ((1u << c->cell_log) - 1));
  load_scores(scores, c->row + (i64)at * c->step, c->step, number < c->count ? c->length - (i64)at : 0, c->are_keys,
              c->turn);
  return at;
}

/* Passes over the digits that all scores in the range share, of which ties and small integers have up to seven. */
INLINE range skip_shared_digits(shared_memory *shared, const candidates *c, score *scores, range r) {
  if (thread_index() < 4) shared->seen_bits[thread_index() / 2][thread_index() % 2] = 0;
  score span = ((score)1 << r.bits) - 1, ones = 0, zeros = 0;
  NO_UNROLL
  for (u32 first = 0; first < c->count; first += TILE) {
    if (c->count > TILE) load_tile(scores, c, first);
    EACH (i, ITEMS) {
      if ((scores[i] ^ r.least) <= span) ones |= scores[i], zeros |= ~scores[i];
    }
  }
  sync_block();
  note_bits(shared->seen_bits[0], ones, sizeof ones);
  note_bits(shared->seen_bits[1], zeros, sizeof zeros);
  sync_block();
  ones = (score)join_words(shared->seen_bits[0]);
  score differing = ones & (score)join_words(shared->seen_bits[1]);
  r.bits = differing ? (highest_bit(differing) / TOP_DIGIT_BITS + 1) * TOP_DIGIT_BITS : 0;
  r.least = ones >> r.bits << r.bits;
  r.is_final = !differing;
  return r;
}

/* Lists the best k in the order of their positions. A single tile stays in registers throughout. */
INLINE void select_best(shared_memory *shared, const candidates *c, u32 k) {
  selector *s = &shared->select;
  score scores[ITEMS] = {0};
  amount at = 0;
  range r = whole_range(k);
  NO_UNROLL
  do {
    NO_UNROLL
    for (u32 first = 0; first < c->count; first += TILE) {
      if (c->count > TILE || r.bits == 8 * IN_SIZE) at = load_tile(scores, c, first);
      if (first + thread_index() * ITEMS < c->count) count_digits(s, scores, r);
    }
    sync_block();
    if (warp_index() == 0) narrow_range(&s->found, r, (char *)s->counts, sizeof *s->counts, true);
    sync_block();
    bool is_stuck = WIDE && s->found.count == r.count;
    r = s->found;
    if (is_stuck && !r.is_final) r = skip_shared_digits(shared, c, scores, r);
  } while (!r.is_final);

  tally seen = {0, 0};
  NO_UNROLL
  for (u32 first = 0; winners_among(seen, r) < k; first += TILE) {
    if (c->count > TILE) at = load_tile(scores, c, first);
    amount place;
    u32 winners = find_winners(s, scores, r, &seen, &place);
    EACH (i, ITEMS) {
      if (!(winners >> i & 1)) continue;
      shared->scores[place] = scores[i];
      shared->positions[place++] = at + i;
    }
    sync_block();
  }
}

/* A bitonic network whose exchanges all put the better first, so that those past k can be left out. */
INLINE void sort_winners(shared_memory *shared, u32 k) {
  NO_UNROLL
  for (u32 half = 1; half < k; half *= 2) {
    NO_UNROLL
    for (u32 distance = half; distance; distance /= 2) {
      u32 left = thread_index() + (thread_index() & -distance);
      u32 right = left ^ (distance == half ? 2 * half - 1 : distance);
      if (right < k) {
        score x = shared->scores[left], y = shared->scores[right];
        amount p = shared->positions[left], q = shared->positions[right];
        if (y > x || (y == x && q < p)) {
          shared->scores[left] = y, shared->scores[right] = x;
          shared->positions[left] = q, shared->positions[right] = p;
        }
      }
      sync_block();
    }
  }
}

/* How many are better than winner i, while they are in the order of their positions. */
INLINE u32 rank_winner(const score *scores, u32 k, u32 i) {
  u32 rank = 0;
  for (u32 j = 0; j < k; j++) rank += (scores[j] > scores[i]) | ((scores[j] == scores[i]) & (j < i));
  return rank;
}

INLINE const char *row_of(const top_pick_arguments *a, u32 level, i64 row) {
  if (STRIDED && !level) return line_start(&a->keys, (u64)row, &a->inner);
  return a->levels[level].data + row * a->levels[level].pitch * IN_SIZE;
}

INLINE i64 step_of(const top_pick_arguments *a, u32 level) { return STRIDED && !level ? a->keys.axis : IN_SIZE; }

INLINE void write_winners(const top_pick_arguments *a, shared_memory *shared, i64 row) {
  const char *keys = row_of(a, 0, row);
  if (a->k > MOST_RANKED) sort_winners(shared, a->k);
  NO_UNROLL
  for (u32 i = thread_index(); i < a->k; i += THREADS) {
    i64 at = (i64)shared->positions[i];
    element value = load_element(true, keys + at * step_of(a, 0), IN);
    u32 rank = a->k > MOST_RANKED ? i : rank_winner(shared->scores, a->k, i);
    if (STRIDED) {
      if (a->positions)
        store_position(line_start(&a->places, (u64)row, &a->inner) + rank * a->places.axis, a->position_size, 0,
                       (u64)at);
      if (a->values) store_element(line_start(&a->best, (u64)row, &a->inner) + rank * a->best.axis, IN, value);
    } else {
      if (a->positions) store_position(a->positions, a->position_size, row * a->k + rank, (u64)at);
      if (a->values) store_element(a->values + (row * a->k + rank) * IN_SIZE, IN, value);
    }
  }
}

KERNEL(top_pick_arguments, BLOCKS) {
  SHARED(shared_memory, shared);
  clear_digits(&shared->select);
  sync_block();
  await_last_kernel();
  NO_UNROLL
  for (i64 row = block_index(); row < args.rows; row += block_count()) {
    NO_UNROLL
    for (u32 level = args.last_level;; level--) {
      const top_level *l = &args.levels[level];
      u32 count = l->cell_log ? args.k << l->cell_log : (u32)l->length;
      candidates c = {row_of(&args, level, row),
                      step_of(&args, level),
                      l->length,
                      args.turn,
                      shared->cells,
                      count,
                      l->cell_log,
                      !level};
      select_best(shared, &c, args.k);
      if (level == 0) break;
      NO_UNROLL
      for (u32 i = thread_index(); i < args.k; i += THREADS) shared->cells[i] = (u32)shared->positions[i];
      sync_block();
    }
    write_winners(&args, shared, row);
  }
}
