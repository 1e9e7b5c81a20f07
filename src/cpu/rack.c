#include "cpu/rack.h"

#include "cpu/move.h"
#include "cpu/packs.h"

/* The number of the shelf that lies at `place`. */
static int shelf_at(const rack *r, int place) {
  static const u8 reversed[] = {0, 16, 8, 24, 4, 20, 12, 28, 2, 18, 10, 26, 6, 22, 14, 30,
                                1, 17, 9, 25, 5, 21, 13, 29, 3, 19, 11, 27, 7, 23, 15, 31};
  _Static_assert(sizeof reversed == RACK_HEIGHT, "every shelf needs a place");
  return reversed[place] >> (lowest_bit(RACK_HEIGHT) - lowest_bit(r->height));
}

/* ---- laying out ---- */

static void measure_shelves(rack *r, const stretch *lines, int count) {
  int ends[RACK_HEIGHT] = {0}, whole = 0, tallest = 0; /* ends[k] stretches have k as their last row */
  for (int i = 0; i < count; i++) {
    ends[(lines[i].rows - 1) & (RACK_HEIGHT - 1)]++;
    whole += (int)(lines[i].rows - 1) / RACK_HEIGHT;
    tallest |= (int)lines[i].rows - 1;
  }
  r->count = count + whole;
  r->height = 1 << log_up(lesser(tallest + 1, RACK_HEIGHT));
  for (int row = r->height - 1, filled = whole; row >= 0; row--) r->filled[row] = filled += ends[row];
  char *next = r->memory;
  for (int place = 0; place < r->height; place++) {
    r->shelves[shelf_at(r, place)] = next;
    next += r->filled[shelf_at(r, place)] * r->row_bytes;
  }
}

/* A counting sort. The stretches of k rows come after those that reach shelf k. */
static void list_stretches(rack *r, const stretch *lines, int count, i64 pitch, i64 advance) {
  int next[RACK_HEIGHT + 1] = {0};
  memcpy(next, r->filled, (size_t)r->height * sizeof *next);
  for (int i = 0; i < count; i++) {
    stretch rest = lines[i];
    for (; rest.rows > RACK_HEIGHT; rest.rows -= RACK_HEIGHT) {
      r->stretches[next[RACK_HEIGHT]++] = (stretch){rest.from, rest.to, RACK_HEIGHT};
      rest.from += RACK_HEIGHT * pitch;
      rest.to += advance;
    }
    r->stretches[next[rest.rows]++] = rest;
  }
}

/* ---- moving rows ---- */

/* The rows outside the rack. They move `inward` from a stretch's `from`, and otherwise to its `to`. */
typedef struct passage {
  i64 pitch, ahead;
} passage;

INLINE void move_rows(bool inward, i64 bytes, const rack *r, passage p, i64 slot, i64 first) {
  const stretch s = r->stretches[slot];
  for (i64 row = first; row < s.rows; row++) {
    char *shelved = r->shelves[row] + slot * bytes;
    if (inward) {
      for (i64 at = 0; at < bytes; at += CACHE_LINE) prefetch(s.from + row * p.pitch + at + p.ahead);
      move_bytes(shelved, s.from + row * p.pitch, bytes);
    } else {
      move_bytes(s.to + row * bytes, shelved, bytes);
    }
  }
}

INLINE void move_each(bool inward, i64 bytes, const rack *r, passage p, i64 first_slot) {
  for (i64 slot = first_slot; slot < r->count; slot++) move_rows(inward, bytes, r, p, slot, 0);
}

/* Transposes the rows that a pack's worth of dense stretches all have, in whole squares, and returns their number. */
INLINE i64 move_squares(bool inward, int bytes, const rack *r, passage p, i64 slot) {
  const int side = PACK_BYTES / bytes;
  const i64 rows = r->stretches[slot + side - 1].rows & -side;
  char *starts[PACK_BYTES];
  UNROLLED for (int i = 0; i < side; i++) {
    starts[i] = inward ? (char *)r->stretches[slot + i].from : r->stretches[slot + i].to;
    for (int at = 0; inward && at < RACK_HEIGHT * bytes; at += CACHE_LINE) prefetch(starts[i] + at + p.ahead);
  }
  for (i64 row = 0; row < rows; row += side) {
    pack x[PACK_BYTES];
    UNROLLED for (int i = 0; i < side; i++) {
      x[i] = load_pack(inward ? starts[i] + row * bytes : r->shelves[row + i] + slot * bytes);
    }
    transpose_packs(bytes, x);
    UNROLLED for (int i = 0; i < side; i++) {
      store_pack(inward ? r->shelves[row + i] + slot * bytes : starts[i] + row * bytes, x[i]);
    }
  }
  return rows;
}

INLINE void move_narrow(bool inward, int bytes, const rack *r, passage p) {
  const int side = PACK_BYTES / bytes;
  i64 slot = 0;
  for (; p.pitch == bytes && slot + side <= r->count; slot += side) {
    i64 moved = move_squares(inward, bytes, r, p, slot);
    for (int i = 0; i < side && moved < r->stretches[slot + i].rows; i++)
      move_rows(inward, bytes, r, p, slot + i, moved);
  }
  move_each(inward, bytes, r, p, slot);
}

INLINE void move_stretches(bool inward, const rack *r, passage p) {
  switch (r->row_bytes) {
    case 1: move_narrow(inward, 1, r, p); break;
    case 2: move_narrow(inward, 2, r, p); break;
    case 4: move_narrow(inward, 4, r, p); break;
    case 8: move_narrow(inward, 8, r, p); break;
    case 16: move_narrow(inward, 16, r, p); break;
    case 12: move_each(inward, 12, r, p, 0); break;
    case 24: move_each(inward, 24, r, p, 0); break;
    case 32: move_each(inward, 32, r, p, 0); break;
    default: move_each(inward, r->row_bytes, r, p, 0);
  }
}

void fill_rack(rack *r, const stretch *lines, int count, i64 pitch, i64 advance, i64 ahead) {
  measure_shelves(r, lines, count);
  list_stretches(r, lines, count, pitch, advance);
  move_stretches(true, r, (passage){pitch, ahead});
}

/* ---- combining ---- */

/* Whether all shelves are equally full, so that neighbours form one array. */
static bool is_full(const rack *r) { return r->filled[r->height - 1] == r->count; }

/* For the `shelves` from each place on. The right one is never the fuller. */
static void combine_shelves(const rack *r, int out, int left, int right, int shelves) {
  i64 count = r->filled[shelf_at(r, right)] * r->columns * shelves;
  if (!count) return;
  r->op->loop(r->shelves[shelf_at(r, out)], r->shelves[shelf_at(r, left)], 1, r->shelves[shelf_at(r, right)], 1, count);
}

/* At each level, the right half of a subtree takes in the last row of its left half. The level's bit of a shelf's
   number is `bit` of its place, and the lower ones, which that last row has all set, lie above it. */
void scan_rack(rack *r) {
  for (int bit = r->height / 2; bit; bit /= 2) {
    int shelves = is_full(r) ? bit : 1, last = r->height - 2 * bit;
    for (int place = bit; place < r->height; place = (place + shelves) | bit) {
      combine_shelves(r, place, last + (place & (bit - 1)), place, shelves);
    }
  }
  move_stretches(false, r, (passage){r->row_bytes, 0});
}

INLINE void move_totals(i64 bytes, const rack *r) {
  for (i64 slot = 0; slot < r->count; slot++) move_bytes(r->stretches[slot].to, r->memory + slot * bytes, bytes);
}

/* A subtree's total takes the place of its first row, so one without a right half is already done. */
void reduce_rack(rack *r) {
  for (int bit = r->height / 2; bit; bit /= 2) {
    int shelves = is_full(r) ? bit : 1;
    for (int place = 0; place < bit; place += shelves) combine_shelves(r, place, place, place + bit, shelves);
  }
  switch (r->row_bytes) {
    case 4: move_totals(4, r); break;
    case 8: move_totals(8, r); break;
    default: move_totals(r->row_bytes, r);
  }
}
