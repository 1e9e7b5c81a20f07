/* Sorts short lines, a block to each, digit by digit in shared memory. Settings: SEGMENTED, ROWS (the most keys to a
   thread), BLOCKS, SHARED_BYTES and those of sort_keys.h.

   Only what is compared goes through the passes, with where it came from. The elements themselves move once, at the
   end. */
#include "gpu/kernels/sort_keys.h"

#define DIGITS_EACH GREATER(DIGIT_VALUES / THREADS, 1)

typedef struct __attribute__((aligned(VECTOR_BYTES))) shared_memory {
  u16 counters[WARPS][DIGIT_VALUES];
  key keys[ROWS * THREADS];
  u16 origins[ROWS * THREADS];
  u32 sums[WARPS], differing[2];
} shared_memory;

/* Warps have equal parts of the line. A lane's key i is at place first + i * LANES. */
typedef struct holding {
  u32 first, length;
  int rows; /* of the warp */
  key keys[ROWS];
  u32 origins[ROWS];
} holding;

#define EACH_ROW(i, h) \
  EACH (i, ROWS)       \
    if (i < (h)->rows)

INLINE bool holds(const holding *h, int i) { return h->first + i * LANES < ANEW(h->length); }

/* Turns the warps' counts into the places where their keys of each digit begin. */
INLINE void place_digits(shared_memory *shared) {
  u32 first = thread_index() * DIGITS_EACH, total = 0;
  bool has_digits = first < DIGIT_VALUES;
  if (has_digits) {
    EACH (d, DIGITS_EACH) {
      EACH (w, WARPS) total += shared->counters[w][first + d];
    }
  }
  u32 place = sum_through_lane(total);
  if (WARPS > 1) {
    if (lane_index() == LANES - 1) shared->sums[warp_index()] = place;
    sync_block();
    EACH (w, LESSER(WARPS, DIGIT_VALUES / LANES) - 1) place += (u32)w < warp_index() ? shared->sums[w] : 0;
  }
  place -= total;
  if (!has_digits) return;
  EACH (d, DIGITS_EACH) {
    EACH (w, WARPS) {
      u32 count = shared->counters[w][first + d];
      shared->counters[w][first + d] = (u16)place;
      place += count;
    }
  }
}

INLINE void sort_by_digit(shared_memory *shared, holding *h, u32 shift) {
  u16 *counters = shared->counters[warp_index()];
  u32 zeros[4] = {0};
  store_plain((char *)(counters + lane_index() * (DIGIT_VALUES / LANES)), zeros, 2 * DIGIT_VALUES / LANES);
  sync_warp();
  EACH_ROW (i, h) {
    u32 digit = (u32)(h->keys[i] >> shift) % DIGIT_VALUES, rank = 0;
    TAKE_IN_ORDER(rank, counters, digit, holds(h, i));
    h->origins[i] |= rank << 16;
  }
  sync_block();
  place_digits(shared);
  sync_block();
  EACH_ROW (i, h) {
    if (!holds(h, i)) continue;
    u32 place = counters[(u32)(h->keys[i] >> shift) % DIGIT_VALUES] + (h->origins[i] >> 16);
    shared->keys[place] = h->keys[i];
    shared->origins[place] = (u16)h->origins[i];
  }
  sync_block();
  EACH_ROW (i, h) {
    h->keys[i] = shared->keys[h->first + i * LANES];
    h->origins[i] = holds(h, i) ? shared->origins[h->first + i * LANES] : 0;
  }
}

/* `to` may be `from`. */
INLINE void move_items(const holding *h, char *to, const char *from, int size) {
  item moved[ROWS];
  EACH (i, ROWS) moved[i] = load_item(from, h->origins[i], size, HINT_NONE);
  sync_block();
  EACH_ROW (i, h) {
    if (holds(h, i)) store_item(to, h->first + i * LANES, size, moved[i]);
  }
}

INLINE void sort_line(const sort_arguments *a, shared_memory *shared, i64 begin, i64 target, u32 length) {
  const char *keys = a->in.keys + begin * KEY_SIZE;
  u32 part = (length + THREADS - 1) / THREADS * LANES, warp_first = shuffle(warp_index(), 0) * part;
  holding h;
  h.first = warp_first + lane_index();
  h.length = LESSER(length, warp_first + part);
  h.rows = ((int)h.length - (int)warp_first + LANES - 1) / LANES;
  if (thread_index() < 2) shared->differing[thread_index()] = 0;
  EACH (i, ROWS) {
    h.origins[i] = holds(&h, i) ? h.first + i * LANES : 0;
    h.keys[i] = (key)load_item(keys, h.origins[i], KEY_SIZE, HINT_NONE);
  }
  key first = key_of(a, (key)load_item(keys, 0, KEY_SIZE, HINT_NONE)), differing = 0;
  EACH (i, ROWS) {
    h.keys[i] = key_of(a, h.keys[i]);
    differing |= h.keys[i] ^ first;
  }
  sync_block();
  note_bits(shared->differing, differing, sizeof differing);
  sync_block();
  differing = (key)join_words(shared->differing);
  NO_UNROLL
  for (u32 shift = 0; shift < 8 * KEY_SIZE; shift += DIGIT_BITS) {
    if ((differing >> shift) % DIGIT_VALUES) sort_by_digit(shared, &h, shift);
  }

  if (!SEGMENTED) h.length = LESSER(h.length, (u32)a->kept);
  if (a->out.keys) move_items(&h, a->out.keys + target * KEY_SIZE, keys, KEY_SIZE);
  char *values = a->out.values + target * VALUE_SIZE;
  if (WITH == WITH_VALUES) move_items(&h, values, a->in.values + begin * VALUE_SIZE, VALUE_SIZE);
  EACH_ROW (i, &h) {
    if (WITH != WITH_POSITIONS || !holds(&h, i)) continue;
    store_item(values, h.first + i * LANES, VALUE_SIZE, (u64)(SEGMENTED ? begin : 0) + h.origins[i]);
  }
  sync_block();
}

KERNEL(sort_arguments, BLOCKS) {
  SHARED(shared_memory, shared);
  const sort_arguments *a = &args;
  if (SEGMENTED) follow_last_kernel();
  i64 lines = SEGMENTED ? a->ledger->short_lines[a->stage] : limited(a->rows, &a->rows_limit);
  u32 row_length = (u32)limited(a->length, &a->length_limit);
  NO_UNROLL
  for (i64 line = block_index(); line < lines && (SEGMENTED || row_length); line += block_count()) {
    short_line queued = {0, 0};
    if (SEGMENTED) queued = a->queues[a->stage][line];
    i64 begin = SEGMENTED ? (i64)queued.begin : line * a->length;
    sort_line(a, shared, begin, SEGMENTED ? begin : line * a->kept, SEGMENTED ? (u32)queued.length : row_length);
  }
}
