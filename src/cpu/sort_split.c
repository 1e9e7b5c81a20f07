/* Sorting a span that is too long for a leaf, or that threads share. Each thread takes a stripe of it three times: to
   sample it and find the range of its ranks, to count its buckets, and to deal it into them. Then the buckets are
   sorted. */
#include "cpu/bucket_map.h"
#include "cpu/tickets.h"

/* Deeper passes are even, which bounds the depth: each takes at least eight bits off the range. */
enum { SAMPLED_PASSES = 2 };

/* What a seat holds during a pass. */
typedef struct stripe {
  union {
    key_samples samples;
    dealer keys;
  };
  dealer values;
  rank_range range;
  i64 places[MOST_BUCKETS]; /* its count of each bucket, and then where those go */
  u32 cells[MOST_CELLS];    /* in the first stripe */
} stripe;

typedef struct pass {
  tickets tickets;
  const sort_job *job;
  sort_span span;
  sort_span whole, cut; /* after the pass: the buckets that are wanted in full, and the next one alone */
  i64 cut_bucket;       /* its number */
  char *seat;
  int threads, depth;
  bucket_map map;
  bool is_last; /* each bucket has one rank */
  i64 buckets, bounds[MOST_BUCKETS + 1];
} pass;

typedef struct block_buffers {
  _Alignas(CACHE_LINE) char ranks[(SORT_BLOCK + SORT_SLACK) * sizeof(i64)];
  u32 buckets[SORT_BLOCK];
} block_buffers;

/* The buffers of these steps must be off the stack while the buckets are sorted. */
#define STEP __attribute__((noinline)) static void

i64 split_bytes(void) { return sizeof(stripe); }

static stripe *stripe_at(const pass *p, i64 number) { return (stripe *)(p->seat + number * p->job->seat_bytes); }
static i64 start_of(const pass *p, i64 number) { return stripe_start(p->span.count, p->threads, number); }

static rank_range rank_block(const pass *p, block_buffers *b, i64 first, i64 count) {
  const sort_job *job = p->job;
  return job->sorter->rank(b->ranks, p->span.keys.from + first * job->code.size, count, &job->code);
}

static rank_range joined(rank_range a, rank_range b) {
  return (rank_range){lesser(a.low, b.low), greater(a.high, b.high)};
}

STEP survey_stripes(void *argument, i64 begin, i64 end) {
  const pass *p = argument;
  block_buffers b;
  for (i64 number = begin; number < end; number++) {
    rank_range range = {INT64_MAX, INT64_MIN};
    for (i64 at = start_of(p, number), stop = start_of(p, number + 1); at < stop; at += SORT_BLOCK) {
      range = joined(range, rank_block(p, &b, at, lesser(stop - at, SORT_BLOCK)));
    }
    stripe_at(p, number)->range = range;
    take_samples(&stripe_at(p, number)->samples, p->job, &p->span, p->buckets, p->threads, number);
  }
}

/* Neighbours use different counters, so that a frequent bucket does not make each wait for the one before. */
STEP count_stripes(void *argument, i64 begin, i64 end) {
  const pass *p = argument;
  block_buffers b;
  for (i64 number = begin; number < end; number++) {
    i64 even[MOST_BUCKETS] = {0}, odd[MOST_BUCKETS] = {0};
    for (i64 at = start_of(p, number), stop = start_of(p, number + 1); at < stop; at += SORT_BLOCK) {
      i64 count = lesser(stop - at, SORT_BLOCK);
      rank_block(p, &b, at, count);
      if (p->job->sorter->find_buckets(b.buckets, b.ranks, count, &p->map)) {
        even[b.buckets[0]] += count;
        continue;
      }
      for (i64 i = 1; i < count; i += 2) even[b.buckets[i - 1]]++, odd[b.buckets[i]]++;
      even[b.buckets[count - 1]] += count & 1;
    }
    for (i64 bucket = 0; bucket < p->buckets; bucket++)
      stripe_at(p, number)->places[bucket] = even[bucket] + odd[bucket];
  }
}

static void place_buckets(pass *p) {
  i64 place = 0;
  for (i64 bucket = 0; bucket < p->buckets; bucket++) {
    p->bounds[bucket] = place;
    for (i64 number = 0; number < p->threads; number++) {
      i64 *own = &stripe_at(p, number)->places[bucket], count = *own;
      *own = place;
      place += count;
    }
  }
  p->bounds[p->buckets] = place;
}

static sort_array array_from(const sort_array *a, i64 bytes) {
  return (sort_array){
      advanced(a->from, bytes), advanced(a->out, bytes), {advanced(a->spare[0], bytes), advanced(a->spare[1], bytes)}};
}

/* A cut bucket does not fit in `out`. If it comes from the only spare array, it goes to the front of that. */
static bool stays(const pass *p, const sort_array *a) { return p->cut.wanted && a->from && !spare_for(a); }

static void choose_targets(const pass *p, const sort_array *a, i64 size, sort_array *whole, sort_array *cut) {
  *cut = array_from(a, p->bounds[p->cut_bucket] * size);
  cut->from = spare_for(cut);
  whole->from = a->out && a->out != a->from ? a->out : spare_for(a);
  if (!stays(p, a)) return;
  cut->from = cut->spare[0] = a->spare[0];
  whole->spare[0] += p->cut.count * size;
}

static void find_cut(pass *p) {
  while (p->cut_bucket < p->buckets && p->bounds[p->cut_bucket + 1] <= p->span.wanted) p->cut_bucket++;
  p->cut.wanted = p->span.wanted - p->bounds[p->cut_bucket];
  p->cut.count = p->cut.wanted ? p->bounds[p->cut_bucket + 1] - p->bounds[p->cut_bucket] : 0;
  choose_targets(p, &p->span.keys, p->job->code.size, &p->whole.keys, &p->cut.keys);
  choose_targets(p, &p->span.values, p->job->value_size, &p->whole.values, &p->cut.values);
}

/* Where a stripe's part of the cut bucket begins in that. */
static i64 place_in_cut(const pass *p, i64 number) {
  return stripe_at(p, number)->places[p->cut_bucket] - p->bounds[p->cut_bucket];
}

/* The buckets that are not wanted go nowhere. What stays goes over the start of its stripe, which has been read. */
static void open_dealer(const pass *p, i64 number, bool is_for_values) {
  const cpu_device *cpu = p->job->cpu;
  stripe *s = stripe_at(p, number);
  dealer *d = is_for_values ? &s->values : &s->keys;
  const i64 size = is_for_values ? p->job->value_size : p->job->code.size;
  const char *whole = is_for_values ? p->whole.values.from : p->whole.keys.from;
  const i64 weight = lesser(2 * p->span.wanted, p->span.count); /* most of a row is dealt as all of it would be */
  d->streams = cpu->kernels->stream && 4 * weight * size >= cpu->thresholds.stream;
  for (i64 bucket = 0; bucket < p->buckets; bucket++) {
    d->next[bucket] = (uintptr_t)whole + (uintptr_t)(s->places[bucket] * size);
    d->first[bucket] = bucket < p->cut_bucket ? d->next[bucket] : UINTPTR_MAX;
  }
  if (!p->cut.wanted) return;
  const char *cut = is_for_values ? p->cut.values.from : p->cut.keys.from;
  i64 place = stays(p, is_for_values ? &p->span.values : &p->span.keys) ? start_of(p, number) : place_in_cut(p, number);
  d->first[p->cut_bucket] = d->next[p->cut_bucket] = (uintptr_t)(cut + place * size);
}

static void close_dealer(const pass *p, const dealer *d) {
  for (i64 bucket = 0; bucket < p->buckets; bucket++) {
    uintptr_t end = d->next[bucket], place = end - end % DEALT_BYTES;
    if (place < d->first[bucket]) place = d->first[bucket];
    if (place < end) memcpy((char *)place, d->lines[bucket] + place % DEALT_BYTES, end - place);
  }
  if (d->streams) p->job->cpu->kernels->fence();
}

static void deal_stripe(const pass *p, i64 number) {
  const sort_job *job = p->job;
  const sorters *table = job->cpu->kernels->sorters;
  const int key_size = job->code.size, value_size = job->value_size;
  const bool deals_keys = p->span.keys.out || !p->is_last;
  stripe *s = stripe_at(p, number);
  block_buffers b;
  if (deals_keys) open_dealer(p, number, false);
  if (value_size) open_dealer(p, number, true);
  for (i64 at = start_of(p, number), stop = start_of(p, number + 1); at < stop; at += SORT_BLOCK) {
    i64 count = lesser(stop - at, SORT_BLOCK);
    rank_block(p, &b, at, count);
    job->sorter->find_buckets(b.buckets, b.ranks, count, &p->map);
    if (deals_keys) table->deal[log_up(key_size)](&s->keys, p->span.keys.from + at * key_size, b.buckets, count);
    if (!value_size) continue;
    const char *values = advanced(p->span.values.from, at * value_size);
    if (!values) count_positions(value_size, b.ranks, p->span.position + at, count);
    table->deal[log_up(value_size)](&s->values, values ? values : b.ranks, b.buckets, count);
  }
  if (deals_keys) close_dealer(p, &s->keys);
  if (value_size) close_dealer(p, &s->values);
}

STEP deal_stripes(void *argument, i64 begin, i64 end) {
  for (i64 number = begin; number < end; number++) deal_stripe(argument, number);
}

STEP join_cut(const pass *p) {
  i64 places[MAX_THREADS + 1];
  for (int number = 0; number < p->threads; number++) places[number] = place_in_cut(p, number);
  places[p->threads] = p->cut.count;
  stripe_heads heads = {p->span.count, p->threads, places, p->is_last ? p->cut.wanted : p->cut.count};
  if (stays(p, &p->span.keys)) join_heads(p->job, p->seat, &heads, p->span.keys.spare[0], p->job->code.size);
  if (stays(p, &p->span.values)) join_heads(p->job, p->seat, &heads, p->span.values.spare[0], p->job->value_size);
}

static void copy_array(const sort_array *a, int size, i64 position, i64 first, i64 count) {
  if (!a->out || a->out == a->from || count <= 0) return;
  if (a->from) {
    memcpy(a->out + first * size, a->from + first * size, (size_t)(count * size));
  } else {
    count_positions(size, a->out + first * size, position + first, count);
  }
}

static void copy_span(const sort_job *job, const sort_span *span, i64 first, i64 end) {
  copy_array(&span->keys, job->code.size, 0, first, end - first);
  copy_array(&span->values, job->value_size, span->position, first, end - first);
}

/* For when each bucket is in order. */
static void copy_stripes(void *argument, i64 begin, i64 end) {
  const pass *p = argument;
  i64 first = stripe_start(p->span.wanted, p->threads, begin), stop = stripe_start(p->span.wanted, p->threads, end);
  i64 whole = p->bounds[p->cut_bucket];
  copy_span(p->job, &p->whole, first, lesser(stop, whole));
  copy_span(p->job, &p->cut, greater(first - whole, 0), stop - whole);
}

static i64 count_sampled_buckets(const pass *p) {
  i64 size = lesser(p->job->leaf / 8, divide_up(p->span.count, 4 * (i64)p->threads));
  return lesser(greater(1ll << log_up(divide_up(p->span.count, greater(size, 1))), FEWEST_BUCKETS), MOST_BUCKETS);
}

static void choose_buckets(pass *p, rank_range range) {
  p->is_last = ((u64)range.high - (u64)range.low) >> p->job->code.shift < MOST_BUCKETS;
  if (p->is_last || p->depth >= SAMPLED_PASSES) {
    p->buckets = map_evenly(&p->map, p->job, range);
  } else {
    stripe *first = stripe_at(p, 0);
    map_by_sample(&p->map, first->cells, p->job, &first->samples, p->threads, range, p->buckets);
  }
}

static void sort_at_depth(const sort_job *job, const sort_span *span, char *seat, int threads, int depth);

static void sort_bucket(const pass *p, i64 bucket, char *seat, int threads) {
  i64 first = p->bounds[bucket], count = p->bounds[bucket + 1] - first;
  if (!count || first >= p->span.wanted) return;
  sort_span span = {array_from(&p->whole.keys, first * p->job->code.size),
                    array_from(&p->whole.values, first * p->job->value_size), count, count};
  sort_at_depth(p->job, bucket == p->cut_bucket ? &p->cut : &span, seat, threads, p->depth + 1);
}

static bool is_shared_bucket(const pass *p, i64 bucket) {
  return is_shared(p->job, p->threads, p->bounds[bucket + 1] - p->bounds[bucket], p->span.count / 2);
}

static void sort_own_buckets(void *argument, i64 seat, i64 end_seat) {
  (void)end_seat;
  pass *p = argument;
  for (i64 bucket, end; draw_share(&p->tickets, &bucket, &end);) {
    if (!is_shared_bucket(p, bucket)) sort_bucket(p, bucket, (char *)stripe_at(p, seat), 1);
  }
}

static void split_span(const sort_job *job, const sort_span *span, char *seat, int threads, int depth) {
  pass p = {.job = job, .span = *span, .whole = *span, .cut = *span, .seat = seat, .threads = threads, .depth = depth};
  p.buckets = count_sampled_buckets(&p);
  run_items(threads, threads, survey_stripes, &p);
  rank_range range = stripe_at(&p, 0)->range;
  for (int number = 1; number < threads; number++) range = joined(range, stripe_at(&p, number)->range);
  if (range.low < range.high) {
    choose_buckets(&p, range);
    run_items(threads, threads, count_stripes, &p);
    place_buckets(&p);
    find_cut(&p);
    run_items(threads, threads, deal_stripes, &p);
    if (p.cut.wanted) join_cut(&p);
  }
  if (range.low == range.high || p.is_last) {
    run_items(threads, threads, copy_stripes, &p);
    return;
  }
  run_seats(threads, &p.tickets, p.buckets, 1, sort_own_buckets, &p);
  for (i64 bucket = 0; bucket < p.buckets; bucket++) {
    if (is_shared_bucket(&p, bucket)) sort_bucket(&p, bucket, seat, threads);
  }
}

static void sort_at_depth(const sort_job *job, const sort_span *span, char *seat, int threads, int depth) {
  if (threads == 1 && span->count <= job->most_words && sort_as_words(job, span, seat)) return;
  if (threads == 1 && span->count <= job->leaf) {
    sort_leaf(job, span, seat);
  } else {
    split_span(job, span, seat, threads, depth);
  }
}

void sort_any(const sort_job *job, const sort_span *span, char *seat, int threads) {
  if (is_counted(job, span->count)) {
    sort_by_counting(job, span, seat, threads);
  } else {
    sort_at_depth(job, span, seat, threads, 0);
  }
}
