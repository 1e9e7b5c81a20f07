/* How warps share segments of any lengths.

   Segment s has the place begin + s * RUN on one line, so that its rows and its being there both count as work, and
   each warp takes an equal share of that line for one strip of columns. It packs the short segments that begin in its
   share into steps. Longer ones are cut into pieces, a power of two of steps counted from the segment's start and so
   subtrees, and a warp takes the pieces that begin in its share. No warp waits for another.

   The kernel defines TAKES_SHORT, TAKES_EMPTY, do_short_step and do_piece. */
#ifndef SB_KERNELS_SEGMENT_WALK_H
#define SB_KERNELS_SEGMENT_WALK_H

#include "gpu/kernels/report.h"
#include "gpu/kernels/segment_step.h"

#define LONGEST_SHORT (SLOTS > 1 ? STEP / 2 : -1)
#define LEAST_SHARE STEP

typedef struct segment {
  i64 number, begin, length;
} segment;

/* `ends` says that the run is the last of its segment. */
INLINE void do_short_step(const worker *me, segment_run r, i64 number, bool ends);
INLINE void do_piece(const worker *me, segment s, i64 piece);

INLINE i64 pieces_in(const worker *me, i64 length) { return ((GREATER(length, 1) - 1) >> me->piece_log) + 1; }

INLINE u32 steps_in(const worker *me, segment s, i64 piece) {
  i64 rows = LESSER(s.length - (piece << me->piece_log), (i64)1 << me->piece_log);
  return ((u32)rows + STEP - 1) / STEP;
}

INLINE segment_run run_of_step(const worker *me, segment s, i64 piece, u32 step) {
  segment_run r = run_within(s.begin, s.length, (piece << me->piece_log) + step * STEP, (u32)slot_index());
  r.row += DIRECTION * slot_index() * RUN;
  r.rows -= slot_index() * RUN;
  return r;
}

/* The slot of a piece, if its segment has several. Twice the whole pieces before it leave room for the cut ones. */
INLINE i64 slot_of_piece(const worker *me, segment s, i64 piece) {
  return (2 * (s.begin >> me->piece_log) + piece) * (i64)me->a->strips.value + me->strip;
}

typedef union bundle_words {
  bundle value;
  u32 words[sizeof(bundle) / 4];
} bundle_words;

INLINE char *partial_at(const worker *me, i64 slot) {
  return me->a->partials + (slot * SIDE + lane_index() % SIDE) * (i64)sizeof(bundle);
}

#define BUNDLE_ALIGNMENT LESSER(sizeof(bundle) & -sizeof(bundle), VECTOR_BYTES)

/* The identity unless it is `wanted`. */
INLINE bundle load_partial(bool wanted, const worker *me, i64 slot, int hint) {
  bundle_words b = {empty_bundle()};
  load_pack(wanted, b.words, partial_at(me, slot), sizeof b, BUNDLE_ALIGNMENT, hint);
  return b.value;
}

INLINE u32 runs_in(u32 length) { return GREATER((length + RUN - 1) / RUN, TAKES_EMPTY); }

/* Each lane brings one segment, which is short or else not `taken`. A step takes as many whole ones as fit. */
INLINE void pack_steps(const worker *me, segment s, bool taken) {
  u32 length = (u32)s.length, through = taken ? runs_in(length) : 0; /* the runs up to and including this lane's */
  EACH_LEVEL (distance, 1, LANES) {
    u32 before = shuffle(through, (int)lane_index() - distance);
    through += lane_index() >= (u32)distance ? before : 0;
  }
  u32 all = shuffle(through, LANES - 1);
  NO_UNROLL
  for (u32 done = 0; done < all;) {
    u32 target = done + (u32)slot_index();
    int owner = 0;
    EACH_LEVEL (part, 1, LANES)
      owner += shuffle(through, owner + LANES / 2 / part - 1) <= target ? LANES / 2 / part : 0;
    u32 its_end = shuffle(through, owner), its_length = shuffle(length, owner);
    bool fits = target < all && its_end <= done + SLOTS;
    u32 number = fits ? target + runs_in(its_length) - its_end : 0;
    segment_run r = run_within(shuffle_wide(s.begin, owner), fits ? its_length : 0, number * RUN, number);
    do_short_step(me, r, s.number - lane_index() + owner, fits && target + 1 == its_end);
    done += count_bits(vote(fits)) / SIDE;
  }
}

INLINE i64 place_of(segment s) { return s.begin + s.number * RUN; }

INLINE segment segment_at(const segment_arguments *a, i64 number, i64 count) {
  segment s = {number, offset_at(number < count, a, a->begins, number), 0};
  s.length = offset_at(number < count, a, a->ends, number) - s.begin;
  return s;
}

/* Of the last segment whose place is at most `place`, rounded down to a multiple of LANES. */
INLINE i64 number_before(const segment_arguments *a, i64 count, i64 place) {
  i64 found = 0;
  NO_UNROLL
  for (u32 shift = highest_bit((u64)(count - 1) | 1) / LOG_OF(LANES) * LOG_OF(LANES); shift; shift -= LOG_OF(LANES)) {
    bool exists = lane_index() <= (u64)(count - 1 - found) >> shift;
    segment s = {found + ((i64)(exists ? lane_index() : 0) << shift), 0, 0};
    s.begin = offset_at(exists, a, a->begins, s.number);
    found += (i64)(count_bits(vote(exists && place_of(s) <= place)) - 1) << shift;
  }
  return found;
}

INLINE void walk_share(const worker *me, i64 count, i64 low, i64 high) {
  i64 piece_rows = (i64)1 << me->piece_log;
  segment next = segment_at(me->a, number_before(me->a, count, low) + lane_index(), count);
  for (bool goes_on = true; goes_on;) {
    segment s = next;
    bool begins_before_end = s.number < count && place_of(s) < high;
    goes_on = !vote(!begins_before_end);
    next = segment_at(me->a, s.number + LANES, goes_on ? count : 0);

    bool is_short = s.length <= LONGEST_SHORT;
    if (TAKES_SHORT && SLOTS > 1) pack_steps(me, s, begins_before_end && is_short && place_of(s) >= low);
    bool is_wanted = TAKES_SHORT ? !is_short && (TAKES_EMPTY || s.length) : s.length > piece_rows;
    NO_UNROLL
    for (lane_set rest = vote(begins_before_end && is_wanted && place_of(s) + s.length >= low); rest;
         rest &= rest - 1) {
      int lane = (int)lowest_lane(rest);
      segment one = {s.number - lane_index() + lane, shuffle_wide(s.begin, lane), shuffle_wide(s.length, lane)};
      i64 piece = (GREATER(low - place_of(one), 0) + piece_rows - 1) >> me->piece_log;
      i64 end = pieces_in(me, LESSER(one.length, high - place_of(one)));
      NO_UNROLL
      for (; piece < end; piece++) do_piece(me, one, piece);
    }
  }
}

typedef struct block_memory {
  warp_memory of[WARPS];
} block_memory;

/* The last kernel of a call `reports` what the survey found. */
INLINE void walk_segments(const segment_arguments *a, block_memory *shared, bool reports) {
  i64 count = limited(a->count, &a->count_limit);
  i64 origin = offset_at(count > 0, a, a->begins, 0), end = offset_at(count > 0, a, a->ends, count - 1);
  bool is_bad = was_found(a, FOUND_BAD);
  if (is_bad && reports && block_index() == 0 && thread_index() == 0) report(&a->report);
  if (is_bad || (!TAKES_SHORT && !was_found(a, FOUND_PIECES))) return;

  u64 warp = (u64)block_index() * WARPS + shuffle(warp_index(), 0); /* now the compiler knows that lanes agree */
  u64 share = divide(warp, &a->strips);
  worker me = {a, shared->of + warp_index(), 0, false, (u32)(warp - share * a->strips.value), 0};
  me.column = ((i64)me.strip * SIDE + lane_index() % SIDE) * WIDE;
  me.has_column = SIDE * WIDE == 1 || me.column < a->width;
  me.piece_log = piece_log_of(a, limited(a->rows, &a->report.rows_limit));

  i64 span = end - origin + count * RUN, size = GREATER(span / a->shares + 1, LEAST_SHARE), low = (i64)share * size;
  if (low < span) walk_share(&me, count, origin + low, origin + low + size);
}

#endif
