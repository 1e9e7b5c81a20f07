/* Planning a sort, and sharing its rows among threads. A thread sorts short ones alone, and then all take
   the long ones together. */
#include "cpu/sort_plan.h"
#include "element/key.h"

enum {
  SMALL_SEAT_BYTES = 8 << 10, /* fits on the stack */
  SHORT_WORD_ROW = 256,       /* rows of up to this many keys alone are sorted together, */
  WORD_ROWS = 12,             /* this many at once */
};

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

static sb_status take_spare(sb_context *ctx, i64 bytes, char **spare) {
  void *data = NULL;
  TRY(take_scratch(ctx, (size_t)bytes, &data));
  *spare = data;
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

INLINE sort_span rows_at(const sort_plan *p, i64 row, i64 rows, i64 seat) {
  return span_at(p, (span_place){row * p->longest, row * p->wanted, seat * p->seat_keys}, rows * p->longest, p->wanted,
                 0);
}

static void sort_own_rows(void *argument, i64 seat, i64 end_seat) {
  (void)end_seat;
  sort_plan *p = argument;
  const i64 length = p->longest;
  const bool are_words = length <= lesser(SHORT_WORD_ROW, p->job.most_words) && p->wanted == length;
  const i64 at_once = lesser(length <= TINY_SORT ? SORT_BLOCK / length : are_words ? WORD_ROWS : 1, p->count);
  char *memory = p->job.seats + seat * p->job.seat_bytes;
  u32 bounds[SORT_BLOCK + 1];
  for (i64 i = 0; i <= at_once; i++) bounds[i] = (u32)(i * length);
  for (i64 row, end; draw_share(&p->tickets, &row, &end);) {
    for (; row < end; row += at_once) {
      i64 rows = lesser(at_once, end - row);
      sort_span span = rows_at(p, row, rows, seat);
      if (length <= TINY_SORT) {
        sort_tiny(&p->job, &span, bounds, rows, true);
      } else if (rows == 1) {
        sort_any(&p->job, &span, memory, 1);
      } else if (!sort_rows_as_words(&p->job, &span, rows)) {
        for (i64 i = 0; i < rows; i++) {
          span = rows_at(p, row + i, 1, seat);
          sort_any(&p->job, &span, memory, 1);
        }
      }
    }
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
  if (task->segments) TRY(measure_sorted_segments(ctx, &p));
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
    sort_each_segment(&p);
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
  return (sort_traits){.longest_short = leaf_memory / 16 / 16,
                       .slack = leaf_memory / 8,
                       .threads = thread_limit(ctx),
                       .bundle = leaf_memory / 2};
}
