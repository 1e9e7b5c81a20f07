/* Planning a segmented operation, and sharing it among threads. One job checks the offsets and finds the shares. The
   next does the shares, and then the pieces of the long segments, which are finer and so even out its end. */
#include "cpu/segments.h"

enum {
  BUNDLE_BYTES = 2 * CACHE_LINE, /* of a row of the output, so that threads seldom write to one cache line */
  SEGMENTS_PER_SHARE = 4,        /* at least, or bundles would leave the shares uneven */
  SWEPT_ROWS = 32, /* from this mean length, transposed segments are scanned faster alone, in wide strips */
};

typedef struct schedule {
  segment_job job;
  int threads;
  i64 stream_run, shares;
  i64 bundle, bundles; /* the adjacent strips that one thread takes in turn, and the number of those groups */
  double row_cost, segment_cost, first_cost, share_cost; /* in bytes of traffic for each strip */
  _Atomic i64 bad_position;

  /* Share k starts at starts[k]. A segment that costs more than a share is the last of its own. */
  i64 starts[MOST_SEGMENT_SHARES + 1];
  bool ends_long[MOST_SEGMENT_SHARES];
  i64 long_count;
  swept_segment *long_segments;
} schedule;

static side flipped(side s, i64 rows) {
  if (s.data && rows) s.data += (rows - 1) * s.axis;
  s.axis = -s.axis;
  return s;
}

static bool is_transposed(const side *s) { return s->axis != 0 && magnitude(s->axis) < magnitude(s->inner); }

/* The fewer columns a window has, the longer are its runs in a transposed side. One column needs no transposing, but
   starts on each segment by itself. */
static i64 widest_strip(const segment_task *task, bool scans) {
  const bool in = is_transposed(&task->in), out = is_transposed(&task->out);
  if (!in && !out) return task->width;
  if (!in || task->positions) return TRANSPOSE_SIDE;
  if (scans && !out) { /* whole rows are streamed, but must leave a window a cache line of each column */
    const i64 most = lesser(TRANSPOSED_STRIP, (i64)TRANSPOSE_SIDE * dtype_size(task->in.type));
    if (task->width <= most) return task->width;
    return task->rows / task->segments.count < SWEPT_ROWS ? TRANSPOSE_SIDE : TRANSPOSED_STRIP;
  }
  const i64 row_cost = dtype_size(task->in.type) + (scans ? dtype_size(task->out.type) : 0);
  const bool repays =
      task->rows >= LONE_COLUMN_ROWS && task->rows / task->segments.count * row_cost >= 2 * SEGMENT_COST;
  return repays ? 1 : TRANSPOSED_WINDOW;
}

static void plan_windows(const sb_context *ctx, const segment_task *task, segment_job *job) {
  const cpu_device *cpu = cpu_of(ctx);
  job->out = job->offsets.mirrored ? flipped(task->out, task->rows) : task->out;
  job->in = job->offsets.mirrored ? flipped(task->in, task->rows) : task->in;
  job->reader = reader_for(ctx, cpu->kernels, task->in.data, task->op >= FIRST_DEFINED);
  job->arithmetic = arithmetic_between(cpu->kernels, task->op, task->out.type, task->in.type);
  job->empty = is_locating(task->op) ? element_of(0, 0) : empty_in(&job->arithmetic, task->op, task->out.type);

  int size_bits = tile_size_bits(task->in.type, &job->arithmetic) + narrowing_of(&job->arithmetic);
  i64 whole_columns = (cpu->thresholds.window >> size_bits) / greater(task->rows, 1); /* that fit in a window */
  i64 widest =
      lesser(cpu->thresholds.strip >> size_bits, greater(widest_strip(task, job->method->scans), whole_columns));
  job->columns = even_strip(task->width, widest, dtype_size(job->arithmetic.type));
  job->window_rows = (cpu->thresholds.window >> size_bits) / job->columns;
  job->batch_segments = cpu->thresholds.offsets / (i64)sizeof(i64) >> (job->offsets.per_segment - 1);
  job->window_segments = job->method->scans ? job->batch_segments : job->window_rows >> is_locating(task->op);
}

static double cost_at(const schedule *s, i64 segment, i64 row) {
  return (double)segment * s->segment_cost + (double)row * s->row_cost;
}

static i64 strips_in_bundle(const schedule *s, i64 strips, i64 items) {
  const segment_task *task = s->job.task;
  const i64 written = s->job.columns * magnitude(task->out.inner);
  if (s->threads == 1 || !written) return 1;
  const double affordable = (double)strips * (double)task->segments.count / (double)(items * SEGMENTS_PER_SHARE);
  const i64 most = lesser(divide_up(BUNDLE_BYTES, written), strips);
  return affordable < (double)most ? greater((i64)affordable, 1) : divide_up(strips, divide_up(strips, most));
}

/* The offsets are not checked yet. If they are bad, the shares mean nothing, and are not used. */
static void plan_shares(const sb_context *ctx, schedule *s) {
  const segment_job *job = &s->job;
  const segment_task *task = job->task;
  double out_bytes = (double)job->columns * dtype_size(task->out.type);
  s->row_cost = (double)job->columns * dtype_size(task->in.type) + (job->method->scans ? out_bytes : 0);
  s->segment_cost = SEGMENT_COST + (job->method->scans ? 0 : task->scatter ? 2 * out_bytes : out_bytes);
  s->first_cost = ctx->dry ? 0 : cost_at(s, 0, begin_of(&job->offsets, 0));
  const i64 strips = (task->width - 1) / job->columns + 1;

  i64 count = task->segments.count;
  double cost = cost_at(s, count, ctx->dry ? task->rows : end_of(&job->offsets, count - 1)) - s->first_cost;
  s->threads = threads_for(ctx, cost * (double)strips);
  s->stream_run = stream_run_for(ctx, cost * (double)strips, task->out.data == task->in.data);
  const i64 items = (i64)s->threads * SHARES_PER_THREAD;
  s->bundle = strips_in_bundle(s, strips, items);
  s->bundles = divide_up(strips, s->bundle);
  s->shares = s->threads == 1 ? 1 : lesser(divide_up(items, s->bundles), MOST_SEGMENT_SHARES);
  s->share_cost = cost / (double)s->shares;
}

/* The first segment that begins at or after the share's part of the cost. */
static i64 find_start(const schedule *s, i64 share) {
  double cost = s->first_cost + (double)share * s->share_cost;
  i64 low = 0, high = s->job.task->segments.count;
  while (share && low < high) {
    i64 middle = low + (high - low) / 2;
    if (cost_at(s, middle, begin_of(&s->job.offsets, middle)) < cost) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/* Whether the segment before a share's start is worth cutting into pieces. */
static bool follows_long(const schedule *s, i64 start) {
  const offset_list *offsets = &s->job.offsets;
  if (s->shares == 1 || start == 0) return false;
  double cost = cost_at(s, 0, end_of(offsets, start - 1)) - cost_at(s, 0, begin_of(offsets, start - 1));
  return cost > s->share_cost && cost * (double)s->bundle > 2 * (double)cpu_of(s->job.ctx)->thresholds.chunk;
}

static void survey_shares(void *argument, i64 begin, i64 end) {
  schedule *s = argument;
  const offset_list *offsets = &s->job.offsets;
  i64 each = divide_up(offsets->count, s->shares);
  i64 bad = find_bad_offset(offsets, begin * each, lesser(end * each, offsets->count));
  for (i64 seen = atomic_load(&s->bad_position); bad < seen;) {
    if (atomic_compare_exchange_weak(&s->bad_position, &seen, bad)) break;
  }
  for (i64 share = begin; share < end; share++) {
    s->starts[share + 1] = share + 1 < s->shares ? find_start(s, share + 1) : s->job.task->segments.count;
    s->ends_long[share] = follows_long(s, s->starts[share + 1]);
  }
}

static sb_status survey(schedule *s) {
  const offset_list *offsets = &s->job.offsets;
  atomic_init(&s->bad_position, offsets->count);
  s->starts[0] = 0;
  run_items(s->threads, s->shares, survey_shares, s);
  i64 bad = atomic_load(&s->bad_position);
  if (bad < offsets->count) return fail_bad_offset(bad, offsets->rows);
  s->long_count = 0;
  for (i64 share = 0; share < s->shares; share++) {
    s->ends_long[share] &= s->starts[share] < s->starts[share + 1];
    s->long_count += s->ends_long[share];
  }
  return SB_OK;
}

static size_t whole_lines(size_t bytes) { return (bytes + CACHE_LINE - 1) & -(size_t)CACHE_LINE; }

/* Adds their pieces to `items`. */
static sb_status plan_long_segments(sb_context *ctx, schedule *s, i64 *items) {
  const segment_job *job = &s->job;
  void *scratch = NULL;
  TRY(take_scratch(ctx, (size_t)s->long_count * sizeof(swept_segment), &scratch));
  swept_segment *next = s->long_segments = scratch;
  size_t bytes = 0;
  for (i64 share = 0; share < s->shares; share++) {
    if (!s->ends_long[share]) continue;
    i64 segment = s->starts[share + 1] - 1, row = begin_of(&job->offsets, segment);
    segment_place at = {segment, row, end_of(&job->offsets, segment) - row, 0, job->task->width};
    next->scratch_bytes = 0;
    job->method->plan(job, &at, (i64)(s->share_cost / s->row_cost) + 1, next);
    next->first_item = *items;
    *items += next->pieces;
    bytes += whole_lines(next++->scratch_bytes);
  }
  if (bytes) TRY(take_scratch(ctx, bytes, &scratch));
  for (swept_segment *each = s->long_segments; each < next; each++) {
    if (each->scratch_bytes) job->method->give_scratch(each, scratch);
    scratch = (char *)scratch + whole_lines(each->scratch_bytes);
  }
  return SB_OK;
}

/* For a dry run, which reads no offsets: the most that plan_long_segments can take. A scan's pieces are chunks. The
   others' have at least half a share, but for the last of each segment. Strips at most double a piece's width. */
static sb_status take_most_for_long_segments(sb_context *ctx, const schedule *s) {
  const segment_task *task = s->job.task;
  if (s->shares == 1) return SB_OK;
  i64 size = dtype_size(s->job.arithmetic.type);
  i64 least_rows = least_chunk_rows(ctx, task->width, dtype_size(task->in.type), size);
  i64 pieces = s->job.method->scans ? task->rows / least_rows + s->shares : 4 * s->shares;
  size_t piece_bytes = 2 * (size_t)(task->width * (size + (is_locating(task->op) ? (i64)sizeof(i64) : 1)));
  void *scratch = NULL;
  return take_scratch(ctx, (size_t)s->shares * (sizeof(swept_segment) + CACHE_LINE) + (size_t)pieces * piece_bytes,
                      &scratch);
}

static const swept_segment *long_segment_of(const schedule *s, i64 item) {
  i64 low = 0;
  for (i64 count = s->long_count; count > 1; count -= count / 2) {
    if (s->long_segments[low + count / 2].first_item <= item) low += count / 2;
  }
  return &s->long_segments[low];
}

/* Not inlined, so that its buffers are off the stack when the long segments are finished. */
__attribute__((noinline)) static void do_items(void *argument, i64 begin, i64 end) {
  const schedule *s = argument;
  stage_memory memory;
  stage st = open_stage(cpu_of(s->job.ctx)->kernels, s->stream_run, &memory);
  for (i64 item = begin; item < end; item++) {
    i64 share = item / s->bundles;
    if (share >= s->shares) {
      const swept_segment *owner = long_segment_of(s, item);
      s->job.method->do_pieces(owner, &st, item - owner->first_item, item - owner->first_item + 1);
      continue;
    }
    i64 first = s->starts[share], last = s->starts[share + 1] - s->ends_long[share];
    const i64 span = s->bundle * s->job.columns, left = item % s->bundles * span;
    for (i64 column = left; first < last && column < lesser(left + span, s->job.task->width); column += s->job.columns)
      walk_segments(&s->job, &st, first, last, column);
  }
  close_stage(&st);
}

static void finish_long_segments(void *argument, i64 begin, i64 end) {
  const schedule *s = argument;
  for (i64 i = begin; i < end; i++) {
    if (s->long_segments[i].scratch_bytes) s->job.method->finish(&s->long_segments[i]);
  }
}

sb_status run_segments(sb_context *ctx, const segment_task *task, const segment_method *method) {
  schedule s; /* mostly the shares, which would take too long to clear */
  s.job = (segment_job){ctx, task, method, list_offsets(&task->segments, task->rows, method->scans && task->reverse)};
  read_offset_maps(ctx, &s.job.offsets);
  if (task->width == 0) {
    if (ctx->dry) return SB_OK;
    i64 bad = find_bad_offset(&s.job.offsets, 0, s.job.offsets.count);
    return bad < s.job.offsets.count ? fail_bad_offset(bad, task->rows) : SB_OK;
  }
  plan_windows(ctx, task, &s.job);
  plan_shares(ctx, &s);
  if (ctx->dry) return take_most_for_long_segments(ctx, &s);
  TRY(survey(&s));
  i64 items = s.shares * s.bundles;
  if (s.long_count) TRY(plan_long_segments(ctx, &s, &items));
  if (task->scatter) TRY(clear_bins(ctx, task->scatter));
  if (!s.long_count) {
    run_items(s.threads, items, do_items, &s);
    return SB_OK;
  }
  run_in_shares(s.threads, items, 1, do_items, &s);
  if (method->finish) run_items(s.threads, s.long_count, finish_long_segments, &s);
  return SB_OK;
}
