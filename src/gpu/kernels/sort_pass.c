/* One pass of the sort of long lines: each tile sorts itself by one digit in shared memory, learns from the tiles
   before it where its runs go, and writes them there. Settings: ROWS (keys to a thread), DESCENDING, WINDOW, BY_SLOTS,
   MOST_PEERS, TRUSTS, WIDENS (the last pass writes positions as i64), KEEPS (and only the first `kept` of each row),
   TAIL (the second spare has one), SHARED_BYTES and those of sort_tiles.h.

   Tiles are as large as shared memory allows, so that runs are long and few stores cover part of a sector. A key gets
   its slot from one atomic on its warp's counter. Nothing promises in which order lanes that meet there are served, so
   that is only TRUSTED: every key is checked against its neighbour as it is written, and a tile that fails is ranked
   again by votes. Lanes that meet are served one by one, so a warp whose keys look skewed votes at once. */
#include "gpu/kernels/sort_write.h"

#define BATCH 5 /* atomics in flight */
#define WARP_KEYS (ROWS * LANES)

/* A lane's keys are at first + i * LANES in the tile, as far as i * LANES < rest. */
typedef struct holding {
  u32 warp, first;
  int rest;
  item items[ROWS];
} holding;

INLINE bool is_full(const holding *h) { return h->rest + (int)lane_index() >= WARP_KEYS; }

INLINE void load_rows(holding *h, const char *tile, int size) {
  if (is_full(h)) {
    EACH (i, ROWS) h->items[i] = load_item(tile + h->first * size, i * LANES, size, HINT_NONE);
  } else {
    EACH (i, ROWS) h->items[i] = load_item(tile, i * LANES < h->rest ? h->first + i * LANES : 0, size, HINT_NONE);
  }
}

/* No second block hides this one's loads, so it brings a later tile into the cache. */
INLINE void prefetch_rows(const sort_arguments *a, const shared_memory *shared, const holding *h, const char *tile,
                          int size, u32 ahead) {
  if (!a->ahead || lane_index() || shared->tile.remaining < ahead + TILE) return;
  u64 at = (u64)(tile + (ahead + h->first) * (u64)size);
  prefetch((const char *)(at + -at % VECTOR_BYTES), WARP_KEYS * size - VECTOR_BYTES);
}

/* Keys alone are only checked for rising, which cannot tell these from others that are equal to them. */
INLINE bool has_twin(item bits) {
#if IN == TYPE_F32 && defined(__CUDA_ARCH__)
  return bits_of_f32(f32_of_bits((u32)bits) + 0.0f) != bits;
#else
  if (IN == TYPE_BOOL) return bits > 1;
  return IS_FLOAT(IN) && ((key)bits == (key)sign_bit_of(IN) || rising_key((key)bits) == (key)mask_of(IN));
#endif
}

/* Returns whether the warp may rank by atomics. */
INLINE bool count_digits(shared_memory *shared, const holding *h) {
  u32 *counters = shared->counters[h->warp], zeros[4] = {0};
  EACH (i, DIGIT_VALUES / LANES / 4)
    store_plain((char *)(counters + (i * LANES + lane_index()) * 4), zeros, VECTOR_BYTES);
  sync_warp();
  digit_field f = field_of(shared);
  if (!is_full(h)) {
    EACH (i, ROWS) {
      if (i * LANES < h->rest) atomic_add(counters + digit_of(f, h->items[i]), 1);
    }
    return false;
  }
  bool must_vote = !TRUSTS || count_bits(peers_of(digit_of(f, h->items[0]), ~(lane_set)0)) > MOST_PEERS;
  EACH (i, ROWS) {
    atomic_add(counters + digit_of(f, h->items[i]), 1);
    if (!WITH) must_vote |= has_twin(h->items[i]);
  }
  return !vote(must_vote);
}

INLINE void put_key(shared_memory *shared, u32 slot, item bits, u32 origin) {
  store_cell(shared, (int)slot, KEY_SIZE, bits);
  if (WITH) shared->origins[slot + MARGIN] = (u16)origin;
}

INLINE void rank_by_atomics(shared_memory *shared, const holding *h) {
  digit_field f = field_of(shared);
  EACH (batch, (ROWS + BATCH - 1) / BATCH) {
    u32 slots[BATCH];
    EACH (k, BATCH) {
      int i = batch * BATCH + k;
      if (i < ROWS) slots[k] = atomic_add(shared->counters[h->warp] + digit_of(f, h->items[i]), 1);
    }
    EACH (k, BATCH) {
      int i = batch * BATCH + k;
      if (i < ROWS) put_key(shared, slots[k], h->items[i], h->first + i * LANES);
    }
  }
}

INLINE void rank_row_by_votes(shared_memory *shared, const holding *h, digit_field f, int i, bool exists, item bits) {
  u32 digit = digit_of(f, bits), slot = 0;
  TAKE_IN_ORDER(slot, shared->counters[h->warp], digit, exists);
  if (exists) put_key(shared, slot, bits, h->first + i * LANES);
}

INLINE void rank_by_votes(shared_memory *shared, const holding *h) {
  digit_field f = field_of(shared);
  if (h->rest + (int)lane_index() <= 0) return;
  EACH (i, ROWS) rank_row_by_votes(shared, h, f, i, i * LANES < h->rest, h->items[i]);
}

/* Each counter has got to the first slot of the next warp. The registers may hold values by now. */
INLINE void rank_again(shared_memory *shared, const holding *h) {
  if (thread_index() < DIGIT_VALUES) {
    NO_UNROLL
    for (int w = WARPS - 1; w >= 0; w--) {
      shared->counters[w][thread_index()] =
          w ? shared->counters[w - 1][thread_index()] : shared->pieces[thread_index()].slot;
    }
  }
  sync_block();
  NO_UNROLL
  for (int i = 0; i < ROWS; i++) {
    item bits = load_item(shared->tile.from.keys, i * LANES < h->rest ? h->first + i * LANES : 0, KEY_SIZE, HINT_NONE);
    rank_row_by_votes(shared, h, field_of(shared), i, i * LANES < h->rest, bits);
  }
  sync_block();
}

INLINE void write_tile(shared_memory *shared, bool cuts, u32 warp, holding *h) {
  targets kept;
  while (sync_block_or(write_keys(shared, cuts, warp, &kept))) rank_again(shared, h);
  if (!WITH) return;

  EACH (i, ROWS) store_cell(shared, scattered(h->first + i * LANES), VALUE_SIZE, h->items[i]);
  sync_block();
  if (WIDENS && !shared->passes_after) {
    write_values(shared, cuts, warp, &kept, 8);
  } else {
    write_values(shared, cuts, warp, &kept, VALUE_SIZE);
  }
  sync_block();
}

INLINE void sort_tile(const sort_arguments *a, shared_memory *shared, u32 warp) {
  holding h;
  h.warp = warp;
  h.first = warp * WARP_KEYS + lane_index();
  h.rest = (int)shared->tile.keys - (int)h.first;
  load_rows(&h, shared->tile.from.keys, KEY_SIZE);
  prefetch_rows(a, shared, &h, shared->tile.from.keys, KEY_SIZE, a->ahead);
  bool is_trusted = count_digits(shared, &h), has_digit = warp < DIGIT_VALUES / LANES;
  place_runs(a, shared, has_digit);
  if (has_digit) aim_run(a, shared); /* while the other warps rank */
  sync_warp();
  bool loads_values = WITH == WITH_VALUES || (WITH == WITH_POSITIONS && shared->passes_before);
  if (loads_values) prefetch_rows(a, shared, &h, shared->tile.from.values, VALUE_SIZE, 0);

  if (is_trusted) {
    rank_by_atomics(shared, &h);
  } else {
    rank_by_votes(shared, &h);
  }
  if (loads_values) {
    load_rows(&h, shared->tile.from.values, VALUE_SIZE); /* they arrive while the keys leave */
  } else {
    EACH (i, WITH ? ROWS : 0) h.items[i] = (item)shared->tile.position + h.first + i * LANES;
  }
  sync_block();
  if (KEEPS && shared->head < (amount)a->length) {
    write_tile(shared, true, warp, &h);
  } else {
    write_tile(shared, false, warp, &h);
  }
}

/* Tiles are handed out by tickets, so any that a block waits for is with a block that has started. */
KERNEL(sort_arguments, 1) {
  SHARED(shared_memory, shared);
  const sort_arguments *a = &args;
  u32 warp = shuffle(warp_index(), 0); /* now the compiler knows that lanes agree */
  if (thread_index() == 0) shared->tile.number = atomic_add(a->ledger->tickets + a->stage, 1);
  follow_last_kernel();
  u32 needed = needed_passes(a);
  if (!(needed >> a->stage & 1)) return;
  if (thread_index() == 0) describe_pass(a, needed, shared);
  NO_UNROLL
  for (bool is_first = true;; is_first = false) {
    if (thread_index() == 0) {
      u32 tiles = tile_count(a);
      if (!is_first)
        shared->tile.number = tiles <= block_count() ? tiles : atomic_add(a->ledger->tickets + a->stage, 1);
      shared->tile.keys = 0;
      if (shared->tile.number < tiles) describe_tile(a, shared->tile.number, shared);
    }
    sync_block();
    if (!shared->tile.keys) return;
    sort_tile(a, shared, warp);
  }
}
