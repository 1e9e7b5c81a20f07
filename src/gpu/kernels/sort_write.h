/* How a tile of sort_pass.c leaves shared memory: a warp to each piece of a run, or BY_SLOTS, a thread to each key,
   which suits tiles whose runs are much shorter than a warp. Only a pass that `cuts` its line at the head pays for
   that. */
#ifndef SB_KERNELS_SORT_WRITE_H
#define SB_KERNELS_SORT_WRITE_H

#include "gpu/kernels/sort_runs.h"

/* Slots a power of two apart are in different banks. */
INLINE int scattered(u32 slot) { return (int)(slot ^ (slot >> 5 ^ slot >> 10) % 32); }

/* Pairs must keep their input order. Keys alone need only stay sorted by the digits done so far, which `lift` brings to
   the top. The slot may lie a little outside the tile. */
INLINE bool is_before_its_left(const shared_memory *shared, int slot, item bits, key lift) {
  if (!TRUSTS) return false;
  if (WITH) return shared->origins[slot + MARGIN - 1] > shared->origins[slot + MARGIN];
  key left = rising_key((key)load_cell(shared, slot - 1, KEY_SIZE)) * lift, mine = rising_key((key)bits) * lift;
  return DESCENDING ? left < mine : left > mine;
}

INLINE key lift_of(const shared_memory *shared) {
  return TRUSTS && !WITH && shared->mask ? (key)1 << (8 * sizeof(key) - DIGIT_BITS - shared->shift) : 0;
}

INLINE item value_of_slot(const shared_memory *shared, int slot, bool exists) {
  return load_cell(shared, scattered(exists ? shared->origins[slot + MARGIN] : 0), VALUE_SIZE);
}

INLINE bool has_tail(const shared_memory *shared) { return TAIL && shared->passes_after; }

#if BY_SLOTS
typedef struct targets {
  amount of[ROWS];
} targets;

INLINE void store_at(const shared_memory *shared, bool cuts, char *to, char *tail, amount place, int size, item x) {
  bool is_in_head = !cuts || place < shared->head;
  if (is_in_head || has_tail(shared)) store_item(TAIL && !is_in_head ? tail : to, (i64)place, size, x);
}

/* Says whether it saw two neighbours in a run that are out of order. */
INLINE bool write_keys(const shared_memory *shared, bool cuts, u32 warp, targets *kept) {
  digit_field f = field_of(shared);
  key lift = lift_of(shared);
  char *to = shared->tile.to.keys;
  int count = (int)shared->tile.keys;
  bool is_wrong = false;
  EACH (i, ROWS) {
    int slot = i * THREADS + (int)thread_index();
    item bits = load_cell(shared, slot, KEY_SIZE);
    piece p = shared->pieces[digit_of(f, bits)];
    kept->of[i] = p.target + (u32)(slot - p.slot);
    is_wrong |= is_before_its_left(shared, slot, bits, lift) & (slot > p.slot) & (slot < count);
    if (slot < count && (!WITH || to)) store_at(shared, cuts, to, shared->tail.keys, kept->of[i], KEY_SIZE, bits);
  }
  return is_wrong;
}

INLINE void write_values(const shared_memory *shared, bool cuts, u32 warp, const targets *kept, int size) {
  char *to = shared->tile.to.values;
  int count = (int)shared->tile.keys;
  EACH (i, ROWS) {
    int slot = i * THREADS + (int)thread_index();
    item value = value_of_slot(shared, slot, slot < count);
    if (slot < count) store_at(shared, cuts, to, shared->tail.values, kept->of[i], size, value);
  }
}

#else
typedef int targets; /* pieces know theirs */

/* A lane's part of a piece: row r has `slot` + r * LANES. */
typedef struct stripe {
  int first, slot, rest;
  char *at;
} stripe;

INLINE stripe stripe_of(piece p, char *to, int size) {
  int first = p.first + (int)lane_index();
  stripe s = {first, p.slot + first, p.length - first, to + ((i64)p.target + first) * size};
  HIDE_POINTER(s.at);
  return s;
}

INLINE bool has_row(stripe s, int r) { return r * LANES < s.rest && (r > 0 || s.first >= 0); }

/* The keys at the end of a run that are not in the head. */
INLINE int past_head(const shared_memory *shared, bool cuts, piece p) {
  amount end = p.target + p.length;
  return cuts && end > shared->head ? (int)LESSER(end - shared->head, p.length) : 0;
}

/* A run that the head cuts is still checked whole, since keys may have changed places across the cut. */
INLINE bool is_wanted(const shared_memory *shared, bool cuts, piece p) {
  return p.length && (!cuts || p.target < shared->head || has_tail(shared));
}

INLINE void store_stripe(const shared_memory *shared, bool cuts, piece p, stripe s, char *tail, int size,
                         const item *items) {
  int past = past_head(shared, cuts, p);
  s.rest -= past;
  EACH (r, PIECE_ROWS) {
    if (has_row(s, r)) store_item(s.at, r * LANES, size, items[r]);
  }
  if (!past || !has_tail(shared)) return;
  stripe whole = stripe_of(p, tail, size);
  EACH (r, PIECE_ROWS) {
    if (has_row(whole, r) && !has_row(s, r)) store_item(whole.at, r * LANES, size, items[r]);
  }
}

INLINE bool write_keys(const shared_memory *shared, bool cuts, u32 warp, targets *kept) {
  key lift = lift_of(shared);
  char *to = shared->tile.to.keys;
  u32 pieces = shared->piece_count;
  bool is_wrong = false;
  NO_UNROLL
  for (u32 number = warp; number < pieces; number += WARPS) {
    piece p = shared->pieces[number];
    if (!is_wanted(shared, cuts, p)) continue;
    stripe s = stripe_of(p, to, KEY_SIZE);
    item keys[PIECE_ROWS];
    EACH (r, PIECE_ROWS) {
      keys[r] = load_cell(shared, s.slot + r * LANES, KEY_SIZE);
      is_wrong |=
          is_before_its_left(shared, s.slot + r * LANES, keys[r], lift) & (r * LANES < s.rest) & (r > 0 || s.first > 0);
    }
    if (WITH && !to) continue;
    store_stripe(shared, cuts, p, s, shared->tail.keys, KEY_SIZE, keys);
  }
  return is_wrong;
}

INLINE void write_values(const shared_memory *shared, bool cuts, u32 warp, const targets *kept, int size) {
  char *to = shared->tile.to.values;
  u32 pieces = shared->piece_count;
  NO_UNROLL
  for (u32 number = warp; number < pieces; number += WARPS) {
    piece p = shared->pieces[number];
    if (!is_wanted(shared, cuts, p)) continue;
    stripe s = stripe_of(p, to, size);
    item values[PIECE_ROWS];
    EACH (r, PIECE_ROWS) values[r] = value_of_slot(shared, s.slot + r * LANES, has_row(s, r));
    store_stripe(shared, cuts, p, s, shared->tail.values, size, values);
  }
}
#endif

#endif
