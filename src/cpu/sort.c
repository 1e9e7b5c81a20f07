/* Planning a sort, and sharing its rows or segments among threads. A thread sorts short ones alone, and then all take
   the long ones together. */
#include "cpu/sort.h"

#include <sys/mman.h>

#include "cpu/offsets.h"
#include "cpu/tickets.h"
#include "element/key.h"

enum {
  SMALL_SEAT_BYTES = 8 << 10, /* fits on the stack */
  HUGE_PAGE = 2 << 20,
};

typedef struct sort_plan {
  tickets tickets;
  sort_job job;
  const sort_task *task;
  offset_list offsets;
  int threads;
  i64 count, total, longest; /* of the rows or segments, and their keys */
  i64 wanted;                /* of a row */
  i64 fair_total;            /* what is_shared() compares them with */
  i64 seat_keys;             /* each seat's part of the spare arrays */
  char *spare_keys[2], *spare_values[2];
  _Atomic i64 bad_position, longest_seen;
} sort_plan;

static key_code code_of(const sort_task *task, int rank_size) {
  const int type = task->type, size = SIZE_OF(type), lift = 8 * (rank_size - size);
  const u64 sign = sign_bit_of(type) << lift;
  key_code code = {size, type == TYPE_BOOL, .shift = task->low_bit + lift};
  code.flip = (IS_FLOAT(type) || IS_SIGNED(type) ? 0 : sign) ^ (task->descending ? ~0ull : 0);
  code.mask = ~0ull >> (64 - task->high_bit) >> task->low_bit << code.shift;
  if (IS_FLOAT(type)) {
    int fraction_bits = type == TYPE_F16 ? 10 : type == TYPE_BF16 ? 7 : type == TYPE_F32 ? 23 : 52;
    u64 least_exponent = 1ull << (fraction_bits + lift);
    code.magnitude = sign - 1;
    code.infinity = sign - least_exponent;
    code.quiet_nan = code.infinity + least_exponent / 2;
  }
  return code;
}

sort_job start_sort_job(const sb_context *ctx, const sort_task *task) {
  const cpu_device *cpu = cpu_of(ctx);
  const int rank_size = SIZE_OF(task->type) == 8 ? 8 : 4;
  sort_job job = {cpu, &cpu->kernels->sorters->words[rank_size / 8], rank_size, code_of(task, rank_size)};
  job.value_size = task->moved ? task->value_size : 0;
  job.leaf = cpu->thresholds.leaf / 16;
  const bool is_plain = !task->moved && task->high_bit - task->low_bit == 8 * job.code.size;
  job.counts = is_plain && job.code.size < rank_size;
  if (is_plain && !job.counts) {
    job.most_words = cpu->kernels->vector_bytes / rank_size >= QUICK_LANES ? INT64_MAX : 4 * job.leaf;
  }
  return job;
}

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

static sb_status measure_segments(const sb_context *ctx, sort_plan *p) {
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
  p->fair_total = p->total / 4;
  return SB_OK;
}

static bool needs_passes(const sort_plan *p) {
  return p->longest > p->job.leaf || is_shared(&p->job, p->threads, p->longest, p->fair_total);
}

static i64 seat_budget(const sort_plan *p) {
  return FREE_SEAT_BYTES + p->total / 8 * (p->job.code.size + p->job.value_size);
}

static i64 least_seat_bytes(const sort_job *job) {
  return job->counts ? greater(count_bytes(job), split_bytes()) : split_bytes();
}

static int sorting_threads(const sb_context *ctx, const sort_plan *p) {
  return threads_for(ctx, (double)p->total * SORTED_KEY_COST + (double)p->count * SEGMENT_COST);
}

static void size_seats(const sb_context *ctx, sort_plan *p) {
  sort_job *job = &p->job;
  const i64 budget = seat_budget(p);
  p->threads = sorting_threads(ctx, p);
  if (!needs_passes(p)) p->threads = (int)lesser(p->threads, p->count);
  job->seat_bytes = leaf_bytes(lesser(p->longest, job->leaf));
  if (!needs_passes(p) && job->seat_bytes * p->threads <= budget) return;
  const i64 least = least_seat_bytes(job);
  p->threads = (int)lesser(p->threads, budget / least);
  job->leaf = lesser(job->leaf, (budget / p->threads - leaf_bytes(8)) / 16);
  job->seat_bytes = greater(leaf_bytes(job->leaf), least);
}

/* A fault for each small page would take about as long as a pass. The advice may be refused, which costs only time. */
static sb_status take_spare(sb_context *ctx, i64 bytes, char **spare) {
  void *data = NULL;
  TRY(take_scratch(ctx, (size_t)bytes, &data));
  *spare = data;
#ifdef MADV_HUGEPAGE
  i64 lead = (i64)(-(uintptr_t)data % HUGE_PAGE);
  if (bytes >= 2 * HUGE_PAGE && !ctx->allocator.allocate && !ctx->dry)
    madvise(*spare + lead, (size_t)((bytes - lead) & -HUGE_PAGE), MADV_HUGEPAGE);
#endif
  return SB_OK;
}

/* Most sorts touch little of these: a first pass goes straight to the outputs if it can. */
static sb_status take_spares(sb_context *ctx, sort_plan *p) {
  const sort_task *task = p->task;
  i64 alone = lesser(p->longest, p->fair_total / p->threads);
  p->seat_keys = p->threads > 1 && alone > p->job.leaf ? alone : 0;
  i64 keys = greater(p->longest, p->seat_keys * p->threads);
  for (int i = 0; i <= !task->sorted; i++) TRY(take_spare(ctx, keys * p->job.code.size, &p->spare_keys[i]));
  return task->moved ? take_spare(ctx, keys * task->value_size, &p->spare_values[0]) : SB_OK;
}

/* Where some keys lie in the input, the outputs and the spare arrays. */
typedef struct span_place {
  i64 in, out, spare;
} span_place;

INLINE sort_array array_at(const char *in, char *out, char *const spare[2], i64 size, span_place at) {
  return (sort_array){advanced(in, at.in * size),
                      advanced(out, at.out * size),
                      {advanced(spare[0], at.spare * size), advanced(spare[1], at.spare * size)}};
}

INLINE sort_span span_at(const sort_plan *p, span_place at, i64 count, i64 wanted, i64 position) {
  const sort_task *task = p->task;
  return (sort_span){array_at(task->keys, task->sorted, p->spare_keys, p->job.code.size, at),
                     array_at(task->values, task->moved, p->spare_values, p->job.value_size, at), count, wanted,
                     position};
}

INLINE sort_span rows_at(const sort_plan *p, i64 row, i64 rows, i64 seat) {
  return span_at(p, (span_place){row * p->longest, row * p->wanted, seat * p->seat_keys}, rows * p->longest, p->wanted,
                 0);
}

INLINE sort_span segment_at(const sort_plan *p, i64 begin, i64 end, i64 seat) {
  return span_at(p, (span_place){begin, begin, seat * p->seat_keys}, end - begin, end - begin, begin);
}

static void sort_own_rows(void *argument, i64 seat, i64 end_seat) {
  (void)end_seat;
  sort_plan *p = argument;
  const i64 length = p->longest, at_once = length <= TINY_SORT ? lesser(SORT_BLOCK / length, p->count) : 1;
  u32 bounds[SORT_BLOCK + 1];
  for (i64 i = 0; i <= at_once; i++) bounds[i] = (u32)(i * length);
  for (i64 row, end; draw_share(&p->tickets, &row, &end);) {
    for (; row < end; row += at_once) {
      i64 rows = lesser(at_once, end - row);
      sort_span span = rows_at(p, row, rows, seat);
      if (length <= TINY_SORT) {
        sort_tiny(&p->job, &span, bounds, rows, true);
      } else {
        sort_any(&p->job, &span, p->job.seats + seat * p->job.seat_bytes, 1);
      }
    }
  }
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
static void sort_segments(sort_plan *p) {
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

static void sort_each_row(sort_plan *p) {
  if (!is_shared(&p->job, p->threads, p->longest, p->fair_total)) {
    i64 share = p->threads == 1 ? p->count : divide_up(p->count, (i64)p->threads * SHARES_PER_THREAD);
    run_seats(p->threads, &p->tickets, p->count, share, sort_own_rows, p);
    return;
  }
  for (i64 row = 0; row < p->count; row++) {
    sort_span span = rows_at(p, row, 1, 0);
    sort_any(&p->job, &span, p->job.seats, p->threads);
  }
}

/* A dry run reads no offsets. Whatever they are, the seats keep to their budget, and the spares to all the keys. */
static sb_status take_most_for_segments(sb_context *ctx, sort_plan *p) {
  p->count = p->task->segments->count;
  p->threads = sorting_threads(ctx, p);
  i64 seat_bytes = greater(leaf_bytes(p->job.leaf), least_seat_bytes(&p->job));
  void *seats = NULL;
  TRY(take_scratch(ctx, (size_t)lesser(seat_budget(p), seat_bytes * p->threads), &seats));
  return take_spares(ctx, p);
}

sb_status sort_rows(sb_context *ctx, const sort_task *task, i64 wanted) {
  sort_plan p = {
      .job = start_sort_job(ctx, task), .task = task, .count = task->rows, .longest = task->length, .wanted = wanted};
  p.total = p.fair_total = task->rows * task->length;
  if (task->segments && ctx->dry) return p.total ? take_most_for_segments(ctx, &p) : SB_OK;
  if (task->segments) TRY(measure_segments(ctx, &p));
  if (!p.longest || !p.total) return SB_OK;
  size_seats(ctx, &p);
  _Alignas(CACHE_LINE) char small_seat[SMALL_SEAT_BYTES];
  void *seats = small_seat;
  if (p.job.seat_bytes * p.threads > SMALL_SEAT_BYTES)
    TRY(take_scratch(ctx, (size_t)(p.job.seat_bytes * p.threads), &seats));
  p.job.seats = seats;
  if (needs_passes(&p)) TRY(take_spares(ctx, &p));
  if (ctx->dry) return SB_OK;
  if (task->segments) {
    sort_segments(&p);
  } else {
    sort_each_row(&p);
  }
  return SB_OK;
}

sb_status cpu_sort(sb_context *ctx, const sort_task *task) { return sort_rows(ctx, task, task->length); }

/* Many threads may cut a leaf to an eighth, and share a row of more than half of that. The seats leave the slack. */
sort_traits cpu_describe_sort(const sb_context *ctx, int key_size, int value_size) {
  (void)key_size, (void)value_size;
  const i64 leaf_memory = cpu_of(ctx)->thresholds.leaf;
  return (sort_traits){.longest_short = leaf_memory / 16 / 16, .slack = leaf_memory / 8};
}
