/* Reads long lines once, for where each value of each digit begins and for the digits that all keys share. Settings:
   DIGITS, COPIES, SHARED_BYTES and those of sort_tiles.h.

   Two digits share a word of counters, and words have a copy for each bank, so lanes do not meet whatever the keys. */
#include "gpu/kernels/sort_tiles.h"

#define PAIRS ((DIGITS + 1) / 2)
#define MOST_KEYS (COPIES << 15) /* between two sums, so that half a word holds a count */
#define ITEMS (KEY_SIZE == 8 ? 8 : 16)
#define VALUES_EACH (DIGIT_VALUES / LANES)

typedef struct __attribute__((aligned(VECTOR_BYTES))) shared_memory {
  u32 counters[PAIRS * DIGIT_VALUES][COPIES];
  u32 totals[2 * PAIRS][DIGIT_VALUES];
  u32 differing[2];
} shared_memory;

/* Returns the bits in which some key differs from `first`. */
INLINE key count_keys(const sort_arguments *a, shared_memory *shared, const char *keys, u32 count, key first) {
  key differing = 0;
  NO_UNROLL
  for (u32 place = thread_index(); place < count; place += ITEMS * THREADS) {
    key loaded[ITEMS];
    EACH (i, ITEMS) loaded[i] = (key)load_item(keys, LESSER(place + i * THREADS, count - 1), KEY_SIZE, HINT_NONE);
    EACH (i, ITEMS) {
      key x = key_of(a, loaded[i]);
      u32 one = place + i * THREADS < count; /* a branch would draw the loads down here, one behind the other */
      differing |= x ^ first;
      EACH (d, DIGITS) {
        u32 value = (u32)(x >> d * DIGIT_BITS) % DIGIT_VALUES;
        atomic_add(&shared->counters[d / 2 * DIGIT_VALUES + value][lane_index() % COPIES], one << d % 2 * 16);
      }
    }
  }
  return differing;
}

/* Also clears the counters. The sum of the blocks' scans is the scan of their sums. */
INLINE void add_to_bases(const sort_arguments *a, shared_memory *shared, u32 line) {
  sync_block();
  NO_UNROLL
  for (u32 i = thread_index(); i < PAIRS * DIGIT_VALUES; i += THREADS) {
    u32 low = 0, high = 0;
    EACH (copy, COPIES) {
      u32 *word = &shared->counters[i][(i + copy) % COPIES];
      low += *word & 0xffff;
      high += *word >> 16;
      *word = 0;
    }
    shared->totals[i / DIGIT_VALUES * 2][i % DIGIT_VALUES] = low;
    shared->totals[i / DIGIT_VALUES * 2 + 1][i % DIGIT_VALUES] = high;
  }
  sync_block();
  NO_UNROLL
  for (u32 d = warp_index(); d < DIGITS; d += WARPS) {
    u32 *counts = shared->totals[d] + lane_index() * VALUES_EACH, sum = 0;
    EACH (i, VALUES_EACH) sum += counts[i];
    sum = sum_through_lane(sum);
    EACH (i, VALUES_EACH) counts[VALUES_EACH - 1 - i] = sum -= counts[VALUES_EACH - 1 - i];
    sync_warp();
    EACH (i, VALUES_EACH) {
      u32 value = i * LANES + lane_index();
      add_to_amount(bases_of(a, line, d) + value, shared->totals[d][value]);
    }
  }
}

KERNEL(sort_arguments, 1) {
  SHARED(shared_memory, shared);
  const sort_arguments *a = &args;
  u32 zeros[4] = {0};
  NO_UNROLL
  for (u32 i = thread_index(); i < sizeof shared->counters / VECTOR_BYTES; i += THREADS) {
    store_plain((char *)shared->counters + i * VECTOR_BYTES, zeros, VECTOR_BYTES);
  }
  if (thread_index() < 2) shared->differing[thread_index()] = 0;
  sync_block();
  follow_last_kernel();

  u32 tiles = tile_count(a), each = (tiles + block_count() - 1) / block_count();
  u32 tile = LESSER(block_index() * each, tiles), end = LESSER(tile + each, tiles);
  NO_UNROLL
  for (u64 i = (u64)tile * DIGIT_VALUES + thread_index(); i < (u64)end * DIGIT_VALUES; i += THREADS) {
    ((amount *)a->states)[i] = 0;
  }
  key differing = 0;
  while (tile < end) {
    u32 number = line_number(a, tile);
    long_line line = line_numbered(a, number);
    const char *keys = a->in.keys + line.begin * KEY_SIZE;
    i64 skipped = (tile - line.first_tile) * a->tile;
    u32 count = (u32)LESSER(line.length - skipped, (i64)LESSER(end - tile, MOST_KEYS / a->tile) * a->tile);
    differing |= count_keys(a, shared, keys + skipped * KEY_SIZE, count,
                            key_of(a, (key)load_item(keys, 0, KEY_SIZE, HINT_NONE)));
    add_to_bases(a, shared, number);
    tile += (count + a->tile - 1) / a->tile;
  }
  note_bits(shared->differing, differing, sizeof differing);
  sync_block();
  if (thread_index() < 2 && shared->differing[thread_index()]) {
    atomic_or(a->ledger->differing + thread_index(), shared->differing[thread_index()]);
  }
}
