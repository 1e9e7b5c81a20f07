/* Finds flags and numbers them, in one launch. Settings: IN (the source's type), FAR, BLOCKS and LOAD_HINT.

   A thread holds the flags of 32 adjacent positions as one word. A block counts its tile's flags and publishes that, as
   a scan does, and then finishes its tile before, whose left siblings are long there and which has cost it two
   registers meanwhile. To finish, it lists the flagged positions in shared memory, so that adjacent threads write
   adjacent results.

   Where the results were read for the flags anyway, they would have left the cache by then. So a kernel with HELD_BYTES
   lists the results themselves, as soon as the tile before has made room.

   The kernel defines `task`, TRACKS_LAST, LISTS_OTHERS, HELD_BYTES, find_flags, write_tile, and maybe fetch_held. */
#ifndef SB_KERNELS_SIFT_H
#define SB_KERNELS_SIFT_H

#include "element/compare.h"
#include "gpu/kernels/input.h"

#define IN_SIZE SIZE_OF(IN)
#define WARP_FLAGS (LANES * THREAD_FLAGS)
#define TILE_FLAGS (THREADS * THREAD_FLAGS)

typedef struct accumulator {
  amount count;
#if TRACKS_LAST
  amount last; /* the position of the last flag */
#endif
} accumulator;

INLINE accumulator identity(void) {
  accumulator none = {0};
  return none;
}

INLINE accumulator combine(accumulator left, accumulator right) {
  left.count += right.count;
#if TRACKS_LAST
  left.last = GREATER(left.last, right.last);
#endif
  return left;
}

#include "gpu/kernels/slots.h"

#if HELD_BYTES == 8
typedef u64 listed;
#elif HELD_BYTES == 4
typedef u32 listed;
#else
typedef u16 listed;
#endif

typedef u32 held_words[WORDS_OF(sizeof(listed))];

/* A tile when all before it are known. */
typedef struct sifted {
  i64 first, length; /* its first position, and the whole source's length */
  accumulator before;
  u32 count;
  /* The flagged positions, counted from `first`, or their results; then the others, if LISTS_OTHERS. */
  const listed *list;
} sifted;

/* This thread's flags, of which `rest` positions from the warp's `first` on exist. */
INLINE u32 find_flags(const sift_arguments *a, i64 first, int rest);
INLINE void write_tile(const task *t, const sifted *s);

#if HELD_BYTES
/* Starts the load of the result for a position. */
INLINE void fetch_held(const task *t, bool wanted, i64 position, u32 *words);
#endif

/* Each lane has the flag of position row * LANES + lane; the threads that hold those positions get them. */
INLINE void gather_row(u32 *flags, int row, bool flag) {
  lane_set votes = vote(flag);
  if (lane_index() / (LANES / 32) == (u32)row) *flags = (u32)(votes >> lane_index() % (LANES / 32) * 32);
}

#define ROWS_AT_ONCE LESSER(THREAD_FLAGS, 64 / GREATER(IN_SIZE, 4))

INLINE i64 source_step(const sift_arguments *a) { return DENSE ? IN_SIZE : a->source.step; }

/* Starts the loads of ROWS_AT_ONCE rows. What does not exist is zero. */
INLINE void load_rows(const sift_arguments *a, i64 first, int rest, int row, u32 (*words)[WORDS_OF(IN_SIZE)]) {
  const char *at = a->source.data + (first + lane_index()) * source_step(a);
  EACH (j, ROWS_AT_ONCE) {
    EACH (i, WORDS_OF(IN_SIZE)) words[j][i] = 0;
    load_guide(a, (row + j) * LANES < rest - (int)lane_index(), words[j], at + (row + j) * LANES * source_step(a),
               IN_SIZE, ALIGNMENT_OF(IN), LOAD_HINT);
  }
}

typedef struct shared_memory {
  listed list[TILE_FLAGS];
  accumulator warps[WARPS], before;
  u32 ticket;
} shared_memory;

typedef struct counted {
  u32 number, flags;
  u32 rank, count; /* the tile's flags before this thread's, and in all */
} counted;

INLINE accumulator scan_lanes(accumulator x) {
  EACH_LEVEL (distance, 1, LANES) {
    accumulator left = shuffle_accumulator(x, (int)lane_index() - distance);
    if (lane_index() >= (u32)distance) x = combine(left, x);
  }
  return x;
}

INLINE slot_place place_of(const sift_arguments *a, u32 number) {
  slot_place p = {a->slots + (u64)number * ACCUMULATOR_WORDS, ACCUMULATOR_WORDS, number, a->epoch};
  return p;
}

INLINE counted count_tile(const sift_arguments *a, i64 length, u32 number, bool publishes, shared_memory *shared) {
  i64 first = (i64)number * TILE_FLAGS + warp_index() * WARP_FLAGS;
  counted c = {number, find_flags(a, first, (int)GREATER(LESSER(length - first, WARP_FLAGS), 0)), 0, 0};
  accumulator mine = {count_bits(c.flags)}, total = identity();
#if TRACKS_LAST
  if (c.flags) mine.last = (amount)first + lane_index() * THREAD_FLAGS + highest_bit(c.flags);
#endif
  accumulator through = scan_lanes(mine);
  if (lane_index() == LANES - 1) shared->warps[warp_index()] = through;
  sync_block();
  EACH (w, WARPS) {
    if (warp_index() == (u32)w) c.rank = (u32)(total.count + through.count - mine.count);
    total = combine(total, shared->warps[w]);
  }
  c.count = (u32)total.count;
  if (publishes && thread_index() == THREADS - 1 && ((i64)number + 1) * TILE_FLAGS < length)
    publish_total(place_of(a, number), total);
  return c;
}

INLINE void list_flags(listed *list, u32 flags) {
  u32 first = thread_index() * THREAD_FLAGS;
  NO_UNROLL
  for (; flags; flags &= flags - 1) *list++ = (listed)(first + lowest_bit(flags));
}

INLINE void finish_tile(const task *t, i64 length, counted c, shared_memory *shared) {
  if (warp_index() == 0) {
    bool has_sibling = lane_index() < MOST_CARRIES && c.number >> lane_index() & 1;
    accumulator sibling = has_sibling ? await_sibling(place_of(&t->sift, c.number), lane_index()) : identity();
    sibling = scan_lanes(sibling);
    if (lane_index() == LANES - 1) shared->before = sibling;
  }
  if (!HELD_BYTES) list_flags(shared->list + c.rank, c.flags);
  if (!HELD_BYTES && LISTS_OTHERS)
    list_flags(shared->list + c.count + thread_index() * THREAD_FLAGS - c.rank, ~c.flags);
  sync_block();
  sifted s = {(i64)c.number * TILE_FLAGS, length, shared->before, c.count, shared->list};
  write_tile(t, &s);
}

#if HELD_BYTES
INLINE void fetch_results(const task *t, i64 length, u32 number, held_words *words) {
  i64 first = (i64)number * TILE_FLAGS + warp_index() * WARP_FLAGS + lane_index();
  int rest = number == NO_TILE ? 0 : (int)GREATER(LESSER(length - first, WARP_FLAGS), 0);
  EACH (row, THREAD_FLAGS) {
    EACH (i, WORDS_OF(HELD_BYTES)) words[row][i] = 0;
    fetch_held(t, row * LANES < rest, first + row * LANES, words[row]);
  }
}

INLINE void list_results(counted c, held_words *words, listed *list) {
  u32 bit = 1u << lane_index() % 32;
  sync_block();
  EACH (row, THREAD_FLAGS) {
    int owner = (row * LANES + (int)lane_index()) / 32;
    u32 flags = shuffle(c.flags, owner), rank = shuffle(c.rank, owner) + count_bits(flags & (bit - 1));
    u32 other = c.count + warp_index() * WARP_FLAGS + row * LANES + lane_index() - rank;
    if (LISTS_OTHERS || flags & bit)
      list[flags & bit ? rank : other] = (listed)unpack(words[row], 0, sizeof(listed)).low;
  }
}
#endif

/* True for one thread of the launch, that of the last tile. */
INLINE bool ends_source(const sifted *s) { return thread_index() == 0 && s->first + TILE_FLAGS >= s->length; }

INLINE void sift(const task *t, shared_memory *shared) {
  const sift_arguments *a = &t->sift;
  i64 length = limited(a->source.length, &a->source_limit);
  u32 tiles = (u32)((GREATER(length, 1) + TILE_FLAGS - 1) / TILE_FLAGS);
  if (block_index() >= tiles) return;
  bool one_each = tiles <= block_count();
  u32 tickets = one_each ? tiles : tiles + block_count();
  counted parked = {NO_TILE};
  NO_UNROLL
  do {
    counted fresh = {one_each && parked.number != NO_TILE ? NO_TILE
                                                          : take_ticket(a->tickets, tickets, tiles, &shared->ticket)};
    if (fresh.number != NO_TILE) fresh = count_tile(a, length, fresh.number, true, shared);
#if HELD_BYTES
    held_words results[THREAD_FLAGS];
    fetch_results(t, length, fresh.number, results);
#endif
    if (parked.number != NO_TILE) finish_tile(t, length, parked, shared);
#if HELD_BYTES
    if (fresh.number != NO_TILE) list_results(fresh, results, shared->list);
#endif
    parked = fresh;
  } while (parked.number != NO_TILE);
}

#endif
