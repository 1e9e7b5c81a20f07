/* Sorts tiny lines, and puts all other segments in queues. Settings: SEGMENTED, WINDOWED, INDEX, FAR, TINY,
   LONG_QUEUES and those of sort_keys.h.

   A warp takes a batch of lines, and of those as many at a time as fit in its GROUP of places. A key's rank is the
   number of keys in its line that go before it. */
#include "gpu/kernels/offsets.h"
#include "gpu/kernels/report.h"
#include "gpu/kernels/sort_keys.h"

#define GROUP GREATER(2 * TINY, LANES)
#define ITEMS (GROUP / LANES)
#define INVERSE_BITS 19 /* enough for lines of 64 keys in 64 lanes */

/* A key of up to 32 bits has its position below it, which makes a stable comparison one of two numbers. */
typedef u64 marked_key;
INLINE marked_key mark(key x, u32 position) { return KEY_SIZE == 8 ? x : (u64)x << 32 | position; }
INLINE bool goes_before(marked_key x, u32 its_position, marked_key mine, u32 position) {
  return x < mine || (KEY_SIZE == 8 && x == mine && its_position < position);
}

typedef struct shared_memory {
  marked_key keys[WARPS][GROUP];
} shared_memory;

INLINE void queue_short(const sort_arguments *a, i64 begin, i64 length) {
  EACH (size, SHORT_CLASSES) {
    bool is_mine = length > (size ? a->longest[size - 1] : TINY) && length <= a->longest[size];
    lane_set lanes = vote(is_mine);
    if (!lanes) continue;
    u32 first = shuffle(lane_index() ? 0 : atomic_add(a->ledger->short_lines + size, count_bits(lanes)), 0);
    short_line line = {(u64)begin, (u64)length};
    if (is_mine) a->queues[size][first + count_bits(lanes & (((lane_set)1 << lane_index()) - 1))] = line;
  }
}

/* One atomic numbers both the line and its tiles, so a line's tiles are adjacent. */
INLINE void queue_long(const long_queue *q, i64 begin, i64 length) {
  NO_UNROLL
  for (lane_set rest = vote(length > q->shorter && (LONG_QUEUES == 1 || length <= q->longest)); rest;
       rest &= rest - 1) {
    long_line line = {shuffle_wide(begin, (int)lowest_lane(rest)), shuffle_wide(length, (int)lowest_lane(rest)), 0};
    u32 tiles = (u32)((line.length + q->tile - 1) / q->tile);
    u64 before = lane_index() ? 0 : atomic_add_wide(&q->ledger->long_lines, (u64)1 << 32 | tiles);
    u32 number = shuffle((u32)(before >> 32), 0);
    line.first_tile = shuffle((u32)before, 0);
    if (lane_index() == 0) q->lines[number] = line;
    NO_UNROLL
    for (u32 tile = lane_index(); tile < tiles; tile += LANES) q->line_of_tile[line.first_tile + tile] = number;
  }
}

typedef struct member {
  amount begin;         /* of a segment, or the number of a row */
  u32 length, position; /* the length is 0 if the line is left for the next group */
  item bits, value;
} member;

/* `through` is the sum of the lengths up to the lane's own line. If they are all one, its `inverse` is not 0. */
INLINE member find_member(u32 target, u32 end, i64 begin, u32 length, u32 through, u32 inverse) {
  int owner = inverse ? (int)LESSER(target * inverse >> INVERSE_BITS, LANES - 1) : owner_of(target, through);
  u32 its_end = shuffle(through, owner);
  member m = {FAR ? (amount)shuffle_wide(begin, owner) : shuffle((u32)begin, owner), shuffle(length, owner)};
  m.position = target + m.length - its_end;
  if (target >= its_end || its_end > end) m.begin = m.length = m.position = 0; /* key 0 exists, and is loaded in vain */
  return m;
}

INLINE u32 rank_in_line(const marked_key *line, member m) {
  u32 rank = 0;
  marked_key mine = line[m.position];
  UNROLL_BY_8
  for (u32 i = 0; i < m.length; i++) rank += goes_before(line[i], i, mine, m.position);
  return rank;
}

INLINE void sort_batch(const sort_arguments *a, marked_key *keys, i64 begin, u32 length) {
  u32 through = sum_through_lane(length), all = shuffle(through, LANES - 1);
  u32 usual = shuffle(length, 0);
  u32 inverse = !usual || vote(length && (length != usual || through != (lane_index() + 1) * usual))
                    ? 0
                    : ((1u << INVERSE_BITS) + usual - 1) / usual;
  NO_UNROLL
  for (u32 done = 0; done < all;) {
    member m[ITEMS];
    EACH (i, ITEMS) {
      m[i] = find_member(done + i * LANES + lane_index(), done + GROUP, begin, length, through, inverse);
      i64 place = SEGMENTED ? (i64)(m[i].begin + m[i].position) : (i64)m[i].begin * a->length + m[i].position;
      m[i].bits = load_item(a->in.keys, place, KEY_SIZE, HINT_ONCE);
      if (WITH == WITH_VALUES) m[i].value = load_item(a->in.values, place, VALUE_SIZE, HINT_ONCE);
      if (WITH == WITH_POSITIONS) m[i].value = (item)(SEGMENTED ? m[i].begin : 0) + m[i].position;
    }
    EACH (i, ITEMS) keys[i * LANES + lane_index()] = mark(key_of(a, (key)m[i].bits), m[i].position);
    sync_warp();
    EACH (i, ITEMS) {
      u32 rank = rank_in_line(keys + i * LANES + lane_index() - m[i].position, m[i]);
      i64 place = SEGMENTED ? (i64)(m[i].begin + rank) : (i64)m[i].begin * a->kept + rank;
      bool is_kept = m[i].length && (SEGMENTED || rank < a->kept);
      if (is_kept && a->out.keys) store_item(a->out.keys, place, KEY_SIZE, m[i].bits);
      if (is_kept && WITH) store_item(a->out.values, place, VALUE_SIZE, m[i].value);
      done += count_bits(vote(m[i].length));
    }
    sync_warp();
  }
}

INLINE void clip_to_window(const tiny_arguments *a, i64 *begin, i64 *length) {
  i64 end = *begin + *length;
  if (a->crossing && *begin < a->first && a->first < end) a->crossing[0] = *begin, a->crossing[1] = end;
  *begin = capped_length(*begin - a->first, a->sort.length);
  *length = capped_length(end - a->first, a->sort.length) - *begin;
}

KERNEL(tiny_arguments, 1) {
  SHARED(shared_memory, shared);
  const sort_arguments *a = &args.sort;
  const segment_arguments *s = &args.segments;
  if (SEGMENTED) {
    follow_last_kernel();
    bool is_bad = was_found(s, FOUND_BAD);
    if (is_bad && block_index() == 0 && thread_index() == 0) report(&s->report);
    if (is_bad) return;
  }
  i64 lines = SEGMENTED ? limited(s->count, &s->count_limit) : limited(a->rows, &a->rows_limit);
  i64 row_length = limited(a->length, &a->length_limit);
  NO_UNROLL
  for (i64 first = ((i64)block_index() * WARPS + warp_index()) * args.batch; first < lines;
       first += (i64)block_count() * WARPS * args.batch) {
    i64 line = first + lane_index();
    bool exists = lane_index() < args.batch && line < lines;
    i64 begin = SEGMENTED ? offset_at(exists, s, s->begins, line) : line;
    i64 length = SEGMENTED ? offset_at(exists, s, s->ends, line) - begin : exists ? row_length : 0;
    if (WINDOWED) clip_to_window(&args, &begin, &length);
    if (SEGMENTED && vote(length > TINY)) {
      queue_short(a, begin, length);
      EACH (size, LONG_QUEUES) queue_long(&args.longs[size], begin, length);
    }
    sort_batch(a, shared->keys[warp_index()], begin, length <= TINY ? (u32)length : 0);
  }
}
