/* Scan in one launch. Settings: IN, OUT, OP, EXCLUSIVE, CARRIED, LIMITED, COSTLY, BLOCKS, IN_MOVE, OUT_MOVE, IN_WAY,
   OUT_WAY, SHIFTED and those of tile.h.

   A tile of a long line needs the totals of all tiles before it, and the slowest of those is still being loaded when
   it has itself arrived. So a block scans its tile, publishes the total, parks the tile in shared memory and goes on to
   another. When that one is published too, the parked tile's siblings are long there, and it is finished without a
   wait. Tiles are handed out by tickets, and a block waits only for lower numbers, whose blocks have started. */
#include "gpu/kernels/carried.h"
#include "gpu/kernels/cut.h"
#include "gpu/kernels/lean_scan.h"
#include "gpu/kernels/slots.h"
#include "gpu/kernels/store.h"

#define PARKED_TOGETHER LESSER(ITEMS, GREATER(VECTOR_BYTES / sizeof(accumulator), 1))

typedef struct __attribute__((aligned(VECTOR_BYTES))) parked_items {
  accumulator of[PARKED_TOGETHER];
} parked_items;

typedef struct shared_memory {
  warp_totals totals;
  staging stage;
#if POOLS_RUNS
  run_pool pool;
#endif
#if !SHORT
  u32 ticket;
  accumulator siblings[MOST_CARRIES][COLUMNS];
  parked_items parked[ITEMS / PARKED_TOGETHER][THREADS];
#endif
} shared_memory;

/* Prepends each thread's `left` siblings. An exact operator may gather them in `pending` and prepend that once.
   It `opens` the thread's first row if no rows have come before that one yet. */
INLINE void carry(accumulator *x, accumulator *pending, accumulator left, int w, bool opens) {
  if (EXACT) {
    pending[w] = combine(left, pending[w]);
  } else {
    prepend(x, left, RUNS * RUN, w);
    if (!PADS && EXCLUSIVE && opens) x[w] = left;
  }
}

INLINE void begin_carries(accumulator *pending) {
  EACH (w, WIDE) pending[w] = identity();
}

INLINE void end_carries(accumulator *x, const accumulator *pending) {
  EACH (w, EXACT ? WIDE : 0) prepend(x, pending[w], RUNS * RUN, w);
}

INLINE void scan_warps(const line_arguments *a, tile t, shared_memory *shared, accumulator *x) {
  fetched f;
  accumulator totals[RUNS * WIDE];
  fetch_tile(a, t, &f);
  read_tile(a, t, &f, &shared->stage, END_IGNORED, x);
#if POOLS_RUNS
  scan_leanly(a, &shared->pool, x, totals, EXCLUSIVE);
#elif IS_LEAN
  scan_leanly(a, 0, x, totals, EXCLUSIVE);
#else
  scan_in_warp(a, x, totals, EXCLUSIVE);
#endif
  if (joins(a, WARP_ROWS)) share_totals(&shared->totals, totals);
}

INLINE void carry_level(const line_arguments *a, const shared_memory *shared, accumulator *x, accumulator *pending,
                        u32 warps) {
  if (!(warp_in_tile() & warps) || !joins(a, warps * WARP_ROWS)) return;
  u32 first = warp_in_tile() & (0 - 2 * warps);
  bool opens = lane_index() < SIDE && warp_in_tile() == first + warps;
  EACH (w, WIDE)
    carry(x, pending, tree_of_warps(&shared->totals, first, warps, GREATER(WARPS / 2, 1), first_column() + w), w,
          opens);
}

INLINE void carry_from_warps(const line_arguments *a, const shared_memory *shared, accumulator *x) {
  accumulator pending[WIDE];
  begin_carries(pending);
#if COSTLY
  NO_UNROLL /* or the kernel would outgrow the cache of instructions */
      for (u32 warps = 1; warps < WARPS; warps *= 2) carry_level(a, shared, x, pending, warps);
#else
  EACH_LEVEL (warps, 1, WARPS) carry_level(a, shared, x, pending, warps);
#endif
  end_carries(x, pending);
}

INLINE void store_scanned(const line_arguments *a, tile t, shared_memory *shared, const accumulator *x) {
  outcome scanned = {x, EXCLUSIVE && !CARRIED, result_of_none()};
  store_tile(a, t, &scanned, &shared->stage);
}

#if SHORT
INLINE void do_tile(const line_arguments *a, u32 number, shared_memory *shared) {
  accumulator x[ITEMS];
  tile t = tile_numbered(a, number);
  scan_warps(a, t, shared, x);
  carry_from_warps(a, shared, x);
  if (CARRIED) prepend_given(a, t, 0, x);
  store_scanned(a, t, shared, x);
}

KERNEL(line_arguments, BLOCKS) {
  SHARED(shared_memory, shared);
  CUT_LINES(a, args, true);
  EACH_OF_MINE (number, a->tiles) do_tile(a, number, shared);
}

#else
INLINE slot_place place_of(const line_arguments *a, u32 number, tile t, u32 column) {
  slot_place p = {a->slots + ((u64)number * COLUMNS + column) * ACCUMULATOR_WORDS,
                  a->strips.value * COLUMNS * ACCUMULATOR_WORDS, t.down, a->epoch};
  return p;
}

/* The block's last threads publish, while its first ones go on to look for siblings. */
INLINE void begin_tile(const line_arguments *a, u32 number, shared_memory *shared, accumulator *x) {
  tile t = tile_numbered(a, number);
  u32 column = thread_index() % COLUMNS;
  scan_warps(a, t, shared, x);
  if (thread_index() >= THREADS - COLUMNS && t.down + 1 < a->down) {
    publish_total(place_of(a, number, t, column), tree_of_warps(&shared->totals, 0, WARPS, WARPS, column));
  }
  sync_warp();
  carry_from_warps(a, shared, x);
}

INLINE void swap_with_parked(shared_memory *shared, accumulator *x) {
  EACH (i, ITEMS / PARKED_TOGETHER) {
    parked_items old = shared->parked[i][thread_index()], fresh;
    EACH (k, PARKED_TOGETHER) {
      fresh.of[k] = x[i * PARKED_TOGETHER + k];
      x[i * PARKED_TOGETHER + k] = old.of[k];
    }
    shared->parked[i][thread_index()] = fresh;
  }
}

/* The task's carries are further siblings, at the levels above the line's own, as far as there are rows for them. */
INLINE void finish_tile(const line_arguments *a, u32 number, shared_memory *shared, accumulator *x) {
  tile t = tile_numbered(a, number);
  u32 column = thread_index() % COLUMNS;
  u32 above = CARRIED ? log_above(a->down) : 0, given = CARRIED ? LESSER(a->carry_count, MOST_CARRIES - above) : 0;
  u32 levels = t.down | ((1u << given) - 1) << above;
  NO_UNROLL
  for (u32 k = (THREADS - 1 - thread_index()) / COLUMNS; k < given; k += THREADS / COLUMNS) {
    shared->siblings[above + k][column] = given_carry(a, spot_of(a, t, 0, column), k);
  }
  NO_UNROLL
  for (u32 bit = thread_index() / COLUMNS; bit < MOST_CARRIES && t.down >> bit; bit += THREADS / COLUMNS) {
    if (t.down >> bit & 1) shared->siblings[bit][column] = await_sibling(place_of(a, number, t, column), bit);
  }
  sync_block();
  accumulator pending[WIDE];
  begin_carries(pending);
  NO_UNROLL
  for (u32 rest = levels; rest; rest &= rest - 1) {
    bool opens = thread_index() < SIDE && rest == levels;
    EACH (w, WIDE) carry(x, pending, shared->siblings[lowest_bit(rest)][first_column() + w], w, opens);
  }
  end_carries(x, pending);
  if (CARRIED) prepend_given(a, t, given, x);
  store_scanned(a, t, shared, x);
}

KERNEL(line_arguments, BLOCKS) {
  SHARED(shared_memory, shared);
  CUT_LINES(a, args, true);
  if (block_index() >= a->tiles) return;
  bool one_each = a->tiles <= block_count(); /* then no block need ask whether there is more */
  u32 tickets = one_each ? a->tiles : a->tiles + block_count();
  u32 parked = NO_TILE;
  NO_UNROLL
  do {
    accumulator x[ITEMS];
    u32 fresh = one_each && parked != NO_TILE ? NO_TILE : take_ticket(a->counters, tickets, a->tiles, &shared->ticket);
    if (fresh != NO_TILE) {
      begin_tile(a, fresh, shared, x);
    } else {
      EACH (i, ITEMS) x[i] = identity();
    }
    swap_with_parked(shared, x);
    if (parked != NO_TILE) finish_tile(a, parked, shared, x);
    parked = fresh;
  } while (parked != NO_TILE);
}
#endif
