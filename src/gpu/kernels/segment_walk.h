/* How warps share segments of any lengths.

   Segment s has the place begin + s * RUN on one line, so that its rows and its being there both count as work, and
   each warp takes an equal share of that line for one strip of columns. It packs the short segments that begin in its
   share into steps. Longer ones are cut into pieces, a power of two of steps counted from the segment's start and so
   subtrees, and a warp takes the pieces that begin in its share. No warp waits for another.

   The kernel defines TAKES_SHORT, TAKES_EMPTY, TINY, do_short_step and do_piece, and do_together if it SCATTERS. */
#ifndef SB_KERNELS_SEGMENT_WALK_H
#define SB_KERNELS_SEGMENT_WALK_H

#include "gpu/kernels/report.h"
#include "gpu/kernels/segment_step.h"

/* Longer ones could not share a step. Where that is one run, only a scatter's do, which are mostly that short. */
#define LONGEST_SHORT (SLOTS > 1 ? STEP / 2 : SCATTERS ? LESSER(RUN, 4) : -1)
#define LEAST_SHARE STEP

typedef struct segment {
  whole number, begin, length;
} segment;

/* No run has more than `most` rows, and `ends` says that the run is the last of its segment. */
INLINE void do_short_step(const worker *me, segment_run r, int most, whole number, bool ends);
INLINE void do_piece(const worker *me, segment s, whole piece);

#if SCATTERS && SLOTS == 1
/* The segments that these `lanes` bring, of 1 to `most` rows. */
INLINE void do_together(const worker *me, segment s, lane_set lanes, int most);
#endif

INLINE whole pieces_in(const worker *me, whole length) { return ((GREATER(length, 1) - 1) >> me->piece_log) + 1; }

INLINE u32 steps_in(const worker *me, segment s, whole piece) {
  whole rows = LESSER(s.length - (piece << me->piece_log), (whole)1 << me->piece_log);
  return ((u32)rows + STEP - 1) / STEP;
}

INLINE segment_run run_of_step(const worker *me, segment s, whole piece, u32 step) {
  segment_run r = run_within(s.begin, s.length, (piece << me->piece_log) + (whole)step * STEP, (u32)slot_index());
  r.row += DIRECTION * slot_index() * RUN;
  r.rows -= slot_index() * RUN;
  return r;
}

/* The slot of a piece, if its segment has several. Twice the whole pieces before it leave room for the cut ones. */
INLINE i64 slot_of_piece(const worker *me, segment s, whole piece) {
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

/* Each lane brings one segment, and `through` counts the runs of the short ones up to and including its own. The step
   takes those of the first `lanes`, which fit. */
INLINE void pack_step(const worker *me, segment s, u32 through, u32 lanes) {
  u32 slot = (u32)slot_index();
  int owner = owner_of(slot, through);
  u32 its_end = shuffle(through, owner), its_length = shuffle((u32)s.length, owner);
  bool fits = (u32)owner < lanes && slot < its_end;
  u32 number = fits ? slot + runs_in(its_length) - its_end : 0;
  segment_run r = run_within(shuffle_whole(s.begin, owner), fits ? (whole)its_length : 0, (whole)number * RUN, number);
  do_short_step(me, r, RUN, s.number - (int)lane_index() + owner, fits && slot + 1 == its_end);
}

/* Where no segment that is taken has more than TINY rows, each is one run, and there is nothing to pack. */
INLINE void step_through_tiny(const worker *me, segment s, bool taken) {
  NO_UNROLL
  for (int first = 0; first < LANES; first += SLOTS) {
    int owner = first + slot_index();
    whole length = taken ? s.length : -1;
    if (SIDE > 1) length = shuffle_whole(length, owner);
    segment_run r = run_within(SIDE > 1 ? shuffle_whole(s.begin, owner) : s.begin, length, 0, 0);
    do_short_step(me, r, LESSER(TINY, RUN), s.number - (int)lane_index() + owner, length >= 0);
  }
}

INLINE whole place_of(segment s) { return s.begin + s.number * RUN; }

/* An offset as it is loaded: using it at once, or even a condition on the load, would wait for it. */
typedef struct offset_words {
  u32 words[2];
} offset_words;

#define OFFSET_BYTES (FAR ? SIZE_OF(INDEX) : 4)

INLINE offset_words fetch_offset(const segment_arguments *a, const char *offsets, whole number) {
  offset_words loaded = {{0}};
  load_guide(a, true, loaded.words, offsets + number * a->step, OFFSET_BYTES, OFFSET_BYTES, HINT_NONE);
  return loaded;
}

INLINE whole value_of(offset_words loaded) { return (whole)unpack(loaded.words, 0, OFFSET_BYTES).low; }

/* Of the last segment whose place is at most `place`, rounded down to a multiple of LANES. Bad offsets do no harm. */
INLINE whole number_before(const segment_arguments *a, whole count, whole place) {
  whole found = 0;
  NO_UNROLL
  for (u32 shift = highest_bit((u64)(count - 1) | 1) / LOG_OF(LANES) * LOG_OF(LANES); shift; shift -= LOG_OF(LANES)) {
    bool exists = lane_index() > 0 && (int)lane_index() <= (count - 1 - found) >> shift;
    segment s = {found + ((whole)(exists ? lane_index() : 0) << shift), 0, 0};
    s.begin = value_of(fetch_offset(a, a->begins, s.number));
    found += (whole)count_bits(vote(exists && place_of(s) <= place)) << shift;
  }
  return found;
}

typedef struct share {
  whole low, high, count;  /* places, and the number of all segments */
  whole number;            /* of the lane's next segment, */
  offset_words begin, end; /* whose offsets are on their way */
} share;

INLINE void fetch_next(const segment_arguments *a, share *mine) {
  mine->begin = fetch_offset(a, a->begins, LESSER(mine->number, mine->count - 1));
  mine->end = fetch_offset(a, a->ends, LESSER(mine->number, mine->count - 1));
}

INLINE void do_long(const worker *me, const share *mine, segment s) {
  whole piece = (GREATER(mine->low - place_of(s), 0) + ((whole)1 << me->piece_log) - 1) >> me->piece_log;
  whole end = pieces_in(me, LESSER(s.length, mine->high - place_of(s)));
  NO_UNROLL
  for (; piece < end; piece++) do_piece(me, s, piece);
}

INLINE void walk_share(const worker *me, share *mine) {
  for (bool goes_on = true; goes_on;) {
    segment s = {mine->number, value_of(mine->begin), value_of(mine->end) - value_of(mine->begin)};
    bool is_here = s.number < mine->count && place_of(s) < mine->high;
    bool is_short = s.length <= LONGEST_SHORT, is_taken = is_here && is_short && place_of(s) >= mine->low;

    /* Segments beyond one step wait for the next round, so that steps are full. */
    bool packs = TAKES_SHORT && SLOTS > 1 && vote(is_taken && s.length > LESSER(TINY, RUN));
    u32 through = packs ? sum_through_lane(is_taken ? runs_in((u32)s.length) : 0) : 0;
    u32 lanes = packs ? count_bits(vote(through <= SLOTS)) : LANES;
    goes_on = !vote(!is_here && lane_index() < lanes);
    is_here &= lane_index() < lanes;
    mine->number += (int)lanes;
    fetch_next(me->a, mine);

    if (packs) {
      pack_step(me, s, through, lanes);
    } else if (TAKES_SHORT && SLOTS > 1 && vote(is_taken)) {
      step_through_tiny(me, s, is_taken);
    }
#if SCATTERS && SLOTS == 1
    do_together(me, s, vote(is_taken && s.length <= 2), 2);
    if (LONGEST_SHORT > 2) do_together(me, s, vote(is_taken && s.length > 2), LONGEST_SHORT);
#endif
    bool is_wanted = TAKES_SHORT ? !is_short && (TAKES_EMPTY || s.length) : s.length > (whole)1 << me->piece_log;
    NO_UNROLL
    for (lane_set rest = vote(is_here && is_wanted && place_of(s) + s.length >= mine->low); rest; rest &= rest - 1) {
      int lane = (int)lowest_lane(rest);
      segment one = {s.number - (int)lane_index() + lane, shuffle_whole(s.begin, lane), shuffle_whole(s.length, lane)};
      do_long(me, mine, one);
    }
  }
}

/* False if there is nothing in it. Bad offsets give a share that nobody walks. */
INLINE bool find_share(const segment_arguments *a, u64 number, share *mine) {
  mine->count = (whole)limited(a->count, &a->count_limit);
  if (!mine->count) return false;
  whole origin = value_of(fetch_offset(a, a->begins, 0));
  whole span = value_of(fetch_offset(a, a->ends, mine->count - 1)) - origin + mine->count * RUN;
  whole size = GREATER(span / (whole)a->shares + 1, LEAST_SHARE);
  mine->low = origin + (whole)number * size;
  mine->high = mine->low + size;
  if (number >= a->shares || mine->low - origin >= span) return false;
  mine->number = number_before(a, mine->count, mine->low) + (int)lane_index();
  fetch_next(a, mine);
  return true;
}

typedef struct block_memory {
  warp_memory of[WARPS];
} block_memory;

/* The last kernel of a call `reports` what the survey found. */
INLINE void walk_segments(const segment_arguments *a, block_memory *shared, bool reports) {
  u32 warp_here = shuffle(warp_index(), 0); /* now the compiler knows that lanes agree */
  u64 warp = (u64)block_index() * WARPS + warp_here, number = divide(warp, &a->strips);
  share mine = {0};
  u32 piece_log = piece_log_of(a, limited(a->rows, &a->report.rows_limit));
  bool has_work = find_share(a, number, &mine);
  await_last_kernel();
  if (!reports) admit_next_kernel();
  bool is_bad = !SCATTERS && was_found(a, FOUND_BAD);
  if (is_bad && reports && block_index() == 0 && thread_index() == 0) report(&a->report);
  if (is_bad || !has_work || (!TAKES_SHORT && !was_found(a, FOUND_PIECES))) return;

  worker me = {a, shared->of + warp_here, 0, false, (u32)(warp - number * a->strips.value), piece_log};
  me.column =
      SPREAD ? (i64)me.strip * SIDE * WIDE + lane_index() % SIDE : ((i64)me.strip * SIDE + lane_index() % SIDE) * WIDE;
  me.has_column = SIDE == 1 || me.column < a->width;
  if (!me.has_column) me.column = a->width - WIDE;
  walk_share(&me, &mine);
}

#endif
