/* Sharing the segments of a sort among threads. A thread sorts short ones alone, and then all take the long ones. */
#include "cpu/sort_plan.h"

static void raise_to(_Atomic i64 *most, i64 value) {
  for (i64 seen = atomic_load(most); value > seen && !atomic_compare_exchange_weak(most, &seen, value);) continue;
}

static void lower_to(_Atomic i64 *least, i64 value) {
  for (i64 seen = atomic_load(least); value < seen && !atomic_compare_exchange_weak(least, &seen, value);) continue;
}

/* An offset as a place in the task's row. */
static i64 in_window(const sort_plan *p, i64 offset) {
  return p->task->window ? capped_length(offset - p->task->window->first, p->task->length) : offset;
}

static i64 segment_begin(const sort_plan *p, i64 segment) { return in_window(p, begin_of(&p->offsets, segment)); }
static i64 segment_end(const sort_plan *p, i64 segment) { return in_window(p, end_of(&p->offsets, segment)); }

static void find_crossing(const sort_plan *p, const segment_window *w) {
  i64 low = 0;
  for (i64 high = p->count - 1; low < high;) {
    i64 middle = low + (high - low) / 2;
    if (end_of(&p->offsets, middle) <= w->first) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const index_span s = {begin_of(&p->offsets, low), end_of(&p->offsets, low)};
  if (s.begin < w->first && w->first < s.end) *w->crossing = s;
}

/* Segment `first` + i is from batch[i * per_segment] up to the next offset. Says how many there are. */
static i64 read_batch(const sort_plan *p, i64 *batch, i64 first, i64 end) {
  i64 step = p->offsets.per_segment, count = lesser(end - first, p->job.cpu->thresholds.offsets / 16);
  read_offsets(&p->offsets, batch, first * step, (count - 1) * step + 2);
  for (i64 i = 0; p->task->window && i < (count - 1) * step + 2; i++) batch[i] = in_window(p, batch[i]);
  return count;
}

static void survey_segments(void *argument, i64 begin, i64 end) {
  sort_plan *p = argument;
  const i64 step = p->offsets.per_segment;
  i64 bad = find_bad_offset(&p->offsets, begin * step, (end - 1) * step + 2), batch[BATCH_OFFSETS], longest = 0;
  lower_to(&p->bad_position, bad);
  for (i64 count; bad == p->offsets.count && begin < end; begin += count) {
    count = read_batch(p, batch, begin, end);
    for (i64 i = 0; i < count; i++) longest = greater(longest, batch[i * step + 1] - batch[i * step]);
  }
  raise_to(&p->longest_seen, longest);
}

/* Threads share a segment that is over a quarter of one's part, since it may come last. But short stripes cost several
   times their keys, so a short one must be over a whole part. */
static i64 choose_fair_total(const sb_context *ctx, const sort_plan *p) {
  const i64 threads = thread_limit(ctx), shortest_stripe = p->job.leaf / 2;
  return lesser(greater(p->total / 4, threads * threads * shortest_stripe), p->total);
}

sb_status measure_sorted_segments(const sb_context *ctx, sort_plan *p) {
  const segment_window *window = p->task->window;
  p->offsets = list_offsets(p->task->segments, window ? window->rows : p->task->length, false);
  p->count = p->task->segments->count;
  atomic_init(&p->bad_position, p->offsets.count);
  atomic_init(&p->longest_seen, 0);
  run_items(threads_for(ctx, (double)p->count * SEGMENT_COST), p->count, survey_segments, p);
  i64 bad = atomic_load(&p->bad_position);
  if (bad < p->offsets.count) return fail_bad_offset(bad, p->offsets.rows);
  if (window && window->crossing) find_crossing(p, window);
  p->longest = atomic_load(&p->longest_seen);
  p->total = segment_end(p, p->count - 1) - segment_begin(p, 0);
  p->fair_total = choose_fair_total(ctx, p);
  return SB_OK;
}

INLINE sort_span segment_at(const sort_plan *p, i64 begin, i64 end, i64 seat) {
  return span_at(p, (span_place){begin, begin, seat * p->seat_keys}, end - begin, end - begin, begin);
}

/* Sorts the first of some segments, or as many as are tiny and adjacent. Says how many. */
static i64 sort_next_segments(const sort_plan *p, const i64 *offsets, i64 count, i64 seat) {
  const i64 step = p->offsets.per_segment, begin = offsets[0];
  if (offsets[1] - begin > TINY_SORT) {
    sort_span span = segment_at(p, begin, offsets[1], seat);
    if (!is_shared(&p->job, p->threads, span.count, p->fair_total))
      sort_any(&p->job, &span, p->job.seats + seat * p->job.seat_bytes, 1);
    return 1;
  }
  u32 bounds[BATCH_OFFSETS / 2 + 1];
  i64 taken = 0, end = begin;
  for (bounds[0] = 0; taken < count && offsets[0] == end; offsets += step) {
    if (offsets[1] - end > TINY_SORT || offsets[1] - begin > SORT_BLOCK) break;
    end = offsets[1];
    bounds[++taken] = (u32)(end - begin);
  }
  sort_span span = segment_at(p, begin, end, seat);
  if (span.count) sort_tiny(&p->job, &span, bounds, taken, false);
  return taken;
}

/* The first segment that begins at or after a share's part of the cost. */
static i64 share_start(const sort_plan *p, i64 share) {
  if (share == 0 || share == p->tickets.count) return share ? p->count : 0;
  i64 cost = segment_begin(p, 0) + divide_up(p->total + p->count, p->tickets.count) * share, low = 0;
  for (i64 high = p->count; low < high;) {
    i64 middle = low + (high - low) / 2;
    if (segment_begin(p, middle) + middle < cost) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static void sort_own_segments(void *argument, i64 seat, i64 end_seat) {
  (void)end_seat;
  sort_plan *p = argument;
  i64 batch[BATCH_OFFSETS];
  for (i64 share, next; draw_share(&p->tickets, &share, &next);) {
    for (i64 first = share_start(p, share), end = share_start(p, next), count; first < end; first += count) {
      count = read_batch(p, batch, first, end);
      for (i64 i = 0; i < count;) i += sort_next_segments(p, batch + i * p->offsets.per_segment, count - i, seat);
    }
  }
}

/* A shared segment costs more than a share, so it is the last of its own. */
void sort_each_segment(sort_plan *p) {
  _Static_assert(SHARES_PER_THREAD > 4, "a share must be less than a thread's part of fair_total");
  i64 part = greater(p->total / ((i64)p->threads * SHARES_PER_THREAD), 1);
  i64 shares = p->threads == 1 ? 1 : divide_up(p->total + p->count, greater(part, p->job.leaf / 16));
  run_seats(p->threads, &p->tickets, shares, 1, sort_own_segments, p);
  if (!is_shared(&p->job, p->threads, p->longest, p->fair_total)) return;
  for (i64 share = 1, first = 0; share <= shares; share++) {
    i64 end = share_start(p, share);
    if (end == first) continue;
    first = end;
    sort_span span = segment_at(p, segment_begin(p, end - 1), segment_end(p, end - 1), 0);
    if (is_shared(&p->job, p->threads, span.count, p->fair_total)) sort_any(&p->job, &span, p->job.seats, p->threads);
  }
}
