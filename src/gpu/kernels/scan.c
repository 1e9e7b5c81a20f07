/* Scan in one launch. Settings: IN, OUT, OP, EXCLUSIVE, LAGGED, BLOCKS, IN_MOVE, OUT_MOVE and those of tile.h.

   A block takes its tile's number from a ticket and waits only for lower numbers, whose blocks have started. If LAGGED,
   block n publishes the total of tile n and then scans tile n - lag, which is still in the shared cache and whose left
   siblings are long published; so nobody waits, and memory is still read once. */
#include "element/empty.h"
#include "gpu/kernels/block.h"
#include "gpu/kernels/slots.h"
#include "gpu/kernels/store.h"

typedef struct shared_memory {
  u32 ticket;
  warp_totals totals, totals_ahead;
  accumulator siblings[SHORT ? 1 : MOST_CARRIES][COLUMNS];
  staging stage;
} shared_memory;

INLINE u32 take_ticket(const line_arguments *a, shared_memory *shared) {
  if (thread_index() == 0) {
    u32 ticket = atomic_add(a->counters, 1);
    if (ticket == block_count() - 1) atomic_add(a->counters, 0 - block_count()); /* zero again for the next launch */
    shared->ticket = ticket;
  }
  sync_block();
  return shared->ticket;
}

INLINE bool has_slot(const line_arguments *a, tile t) { return t.down + 1 < a->down; }

/* By the block's last threads, while its first ones look for siblings. */
INLINE void publish_tile(const line_arguments *a, u32 number, tile t, const warp_totals *totals) {
  u32 column = thread_index() % COLUMNS;
  if (thread_index() >= THREADS - COLUMNS) publish_total(a, number, t.down, column, tile_total(totals, column));
}

INLINE void total_ahead(const line_arguments *a, u32 number, shared_memory *shared) {
  tile t = tile_numbered(a, number);
  if (!has_slot(a, t)) return;
  fetched f;
  accumulator x[ITEMS], totals[RUNS * WIDE];
  fetch_tile(a, t, HINT_AGAIN, &f);
  read_tile(a, t, &f, &shared->stage, false, x);
  reduce_in_warp(a, x, totals);
  share_totals(&shared->totals_ahead, totals);
  publish_tile(a, number, t, &shared->totals_ahead);
}

INLINE void await_siblings(const line_arguments *a, u32 number, tile t, shared_memory *shared) {
  u32 column = thread_index() % COLUMNS;
  NO_UNROLL
  for (u32 bit = thread_index() / COLUMNS; bit < MOST_CARRIES && t.down >> bit; bit += THREADS / COLUMNS) {
    if (t.down >> bit & 1) shared->siblings[bit][column] = await_sibling(a, number, t.down, column, bit);
  }
  /* In place, the block that totals this tile must have read it before we write. Its slot says so. */
  if (LAGGED && a->in_place && has_slot(a, t) && thread_index() == THREADS - 1) {
    await_tree(slot_of(a, number, 0), 0, 1, 1, identity(), a->epoch);
  }
  sync_warp(); /* shuffles are slow in a warp that the waiting has split */
}

/* An exact operator may gather what comes before into `pending`, and prepend that once. */
INLINE void carry(accumulator *x, accumulator *pending, accumulator left, int w) {
  if (EXACT) {
    pending[w] = combine(left, pending[w]);
  } else {
    prepend(x, left, RUNS * RUN, w);
  }
}

INLINE void carry_into_warp(const line_arguments *a, tile t, const shared_memory *shared, accumulator *x) {
  accumulator pending[WIDE];
  EACH (w, WIDE) pending[w] = identity();
  EACH_LEVEL (warps, 1, WARPS) {
    if (!(warp_index() & warps) || !joins(a, warps * WARP_ROWS)) continue;
    u32 first = warp_index() & (0 - 2 * warps);
    EACH (w, WIDE) carry(x, pending, tree_of_warps(&shared->totals, first, warps, first_column() + w), w);
  }
  NO_UNROLL
  for (u32 rest = SHORT ? 0 : t.down; rest; rest &= rest - 1) {
    EACH (w, WIDE) carry(x, pending, shared->siblings[lowest_bit(rest)][first_column() + w], w);
  }
  if (EXACT) {
    EACH (w, WIDE) prepend(x, pending[w], RUNS * RUN, w);
  }
}

KERNEL(line_arguments, BLOCKS) {
  SHARED(shared_memory, shared);
  const line_arguments *a = &args;
  u32 number = SHORT ? block_index() : take_ticket(a, shared);
#if LAGGED
  total_ahead(a, number, shared);
  if (number < a->lag) return;
  number -= a->lag;
#endif
  tile t = tile_numbered(a, number);
  fetched f;
  accumulator x[ITEMS], totals[RUNS * WIDE];
  fetch_tile(a, t, HINT_ONCE, &f);
#if LAGGED
  await_siblings(a, number, t, shared);
#endif
  read_tile(a, t, &f, &shared->stage, false, x);
  scan_in_warp(a, x, totals, EXCLUSIVE);
  if (joins(a, WARP_ROWS)) {
    share_totals(&shared->totals, totals);
#if !SHORT && !LAGGED
    if (has_slot(a, t)) publish_tile(a, number, t, &shared->totals);
    await_siblings(a, number, t, shared);
    sync_block();
#endif
    carry_into_warp(a, t, shared, x);
  }
  outcome scanned = {x, EXCLUSIVE, empty_result(OP, OUT)};
  store_tile(a, t, &scanned, &shared->stage);
}
