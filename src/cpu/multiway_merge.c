/* Merging sorted runs. The result is made a block at a time: a search finds each run's piece of the block, and the
   pieces are put in order in a thread's cache. So memory is read and written once, however many runs there are. */
#include "core/key_order.h"
#include "cpu/sort.h"
#include "cpu/tickets.h"

typedef struct merge_plan {
  tickets tickets;
  sort_job job;
  const multiway_task *task;
  i64 block;
  bool streams;
} merge_plan;

/* Keys `begins[r]` up to `ends[r]` of each run. */
typedef struct pieces {
  i64 begins[MOST_MERGED_RUNS], ends[MOST_MERGED_RUNS];
} pieces;

/* The grades that the pieces span. Some piece has a key. */
static void find_span(const multiway_task *task, const pieces *p, u64 *low, u64 *high) {
  *low = UINT64_MAX, *high = 0;
  for (int r = 0; r < task->run_count; r++) {
    if (p->begins[r] == p->ends[r]) continue;
    u64 first = grade_at(&task->sort, task->sort.keys, p->begins[r]);
    u64 last = grade_at(&task->sort, task->sort.keys, p->ends[r] - 1);
    if (first < *low) *low = first;
    if (last > *high) *high = last;
  }
}

/* Moves `heads` past the next `count` keys of the result, by halving the grades of the keys that are in doubt. */
static void advance(const multiway_task *task, i64 *heads, i64 count) {
  const int runs = task->run_count;
  pieces doubt;
  for (int r = 0; r < runs; r++) {
    doubt.begins[r] = heads[r];
    doubt.ends[r] = lesser(heads[r] + count, task->bounds[r + 1]);
  }
  for (u64 low, high; count && (find_span(task, &doubt, &low, &high), low < high);) {
    i64 passed = 0;
    for (int r = 0; r < runs; r++) {
      heads[r] = first_above(&task->sort, task->sort.keys, doubt.begins[r], doubt.ends[r], low + (high - low) / 2);
      passed += heads[r] - doubt.begins[r];
    }
    memcpy(passed <= count ? doubt.begins : doubt.ends, heads, (size_t)runs * sizeof *heads);
    if (passed <= count) count -= passed;
  }
  for (int r = 0; r < runs; r++) {
    i64 tied = lesser(count, doubt.ends[r] - doubt.begins[r]);
    heads[r] = doubt.begins[r] + tied;
    count -= tied;
  }
}

/* Moves `ends` from `begins` past half of `most` keys to all of them, and says how many. Where the runs mingle evenly,
   one search of each is enough: for the first grade at which some run has given its part. */
static i64 advance_roughly(const multiway_task *task, const i64 *begins, i64 *ends, i64 most) {
  const i64 part = most / task->run_count;
  u64 limit = UINT64_MAX;
  for (int r = 0; r < task->run_count; r++) {
    if (begins[r] + part >= task->bounds[r + 1]) continue;
    u64 grade = grade_at(&task->sort, task->sort.keys, begins[r] + part);
    if (grade < limit) limit = grade;
  }
  i64 passed = 0;
  for (int r = 0; limit && r < task->run_count; r++) {
    i64 end = lesser(begins[r] + part, task->bounds[r + 1]);
    ends[r] = first_above(&task->sort, task->sort.keys, begins[r], end, limit - 1);
    passed += ends[r] - begins[r];
  }
  if (passed > most / 2) return passed;
  advance(task, ends, most - passed);
  return most;
}

static bool are_in_order(const multiway_task *task, const pieces *p) {
  u64 last = 0;
  for (int r = 0; r < task->run_count; r++) {
    if (p->begins[r] == p->ends[r]) continue;
    if (grade_at(&task->sort, task->sort.keys, p->begins[r]) < last) return false;
    last = grade_at(&task->sort, task->sort.keys, p->ends[r] - 1);
  }
  return true;
}

static void join_pieces(const multiway_task *task, const pieces *p, char *out, const char *in, i64 size) {
  for (int r = 0; r < task->run_count; r++) {
    i64 bytes = (p->ends[r] - p->begins[r]) * size;
    memcpy(out, in + p->begins[r] * size, (size_t)bytes);
    out += bytes;
  }
}

/* Each piece that has keys is padded with the greatest word, and ends at `bounds[i + 1]` bytes. Says how many there
   are, or 0 if some keys cannot be words. */
static int encode_pieces(const merge_plan *m, const pieces *p, char *words, i64 *bounds) {
  const int size = m->job.code.size;
  int count = 0;
  for (int r = 0; r < m->task->run_count; r++) {
    i64 length = p->ends[r] - p->begins[r];
    if (!length) continue;
    char *piece = words + bounds[count];
    if (!m->job.sorter->encode(piece, m->task->sort.keys + p->begins[r] * size, length, &m->job.code)) return 0;
    for (; length * size & (MERGED_BYTES - 1); length++) set_word(size, piece, length, greatest_word(size));
    bounds[count + 1] = bounds[count] + length * size;
    count++;
  }
  return count;
}

/* Says false, with nothing written, if some keys cannot be words. */
static bool merge_as_words(const merge_plan *m, const pieces *p, char *seat, char *out, i64 bytes) {
  i64 bounds[MOST_MERGED_RUNS + 1];
  bounds[0] = 0;
  char *from = seat, *to = seat + m->job.seat_bytes / 2;
  const int count = encode_pieces(m, p, from, bounds);
  if (count < 2) return false;
  for (int width = 1; width < count; width *= 2) {
    for (int i = 0; i < count; i += 2 * width) {
      i64 begin = bounds[i], middle = bounds[lesser(i + width, count)], end = bounds[lesser(i + 2 * width, count)];
      m->job.sorter->merge(to + begin, from + begin, middle - begin, end - begin,
                           2 * width < count ? &PLAIN_WORDS : &m->job.code);
    }
    char *merged = to;
    to = from;
    from = merged;
  }
  if (m->streams) {
    m->job.cpu->kernels->stream(out, from, bytes);
  } else {
    memcpy(out, from, (size_t)bytes);
  }
  return true;
}

static void merge_block(const merge_plan *m, const pieces *p, char *seat, i64 first, i64 count) {
  const sort_task *sort = &m->task->sort;
  const i64 size = m->job.code.size;
  char *keys = sort->sorted + first * size, *values = advanced(sort->moved, first * m->job.value_size);
  const bool is_sorted = are_in_order(m->task, p);
  if (!is_sorted && m->job.most_words && merge_as_words(m, p, seat, keys, count * size)) return;
  join_pieces(m->task, p, keys, sort->keys, size);
  if (values) join_pieces(m->task, p, values, sort->values, m->job.value_size);
  if (!is_sorted) sort_any(&m->job, &(sort_span){{keys, keys}, {values, values}, count, count}, seat, 1);
}

static void merge_own_blocks(void *argument, i64 seat, i64 end_seat) {
  (void)end_seat;
  merge_plan *m = argument;
  const multiway_task *task = m->task;
  const size_t list_bytes = (size_t)task->run_count * sizeof(i64);
  pieces p;
  memcpy(p.ends, task->bounds, list_bytes);
  for (i64 passed = 0, first, end; draw_share(&m->tickets, &first, &end); passed = end) {
    advance(task, p.ends, first - passed);
    for (i64 count; first < end; first += count) {
      memcpy(p.begins, p.ends, list_bytes);
      count = end - first;
      if (count > m->block) {
        count = advance_roughly(task, p.begins, p.ends, m->block);
      } else {
        advance(task, p.ends, count);
      }
      merge_block(m, &p, m->job.seats + seat * m->job.seat_bytes, first, count);
    }
  }
  if (m->streams) m->job.cpu->kernels->fence();
}

sb_status cpu_multiway_merge(sb_context *ctx, const multiway_task *task) {
  const i64 length = task->sort.length;
  merge_plan m = {.job = start_sort_job(ctx, &task->sort), .task = task};
  m.block = lesser(m.job.leaf / 2, length);
  m.streams = stream_run_for(ctx, 2.0 * (double)length * m.job.code.size, false) != NEVER_STREAM;
  m.job.seat_bytes = leaf_bytes(m.block + task->run_count * MERGED_BYTES / 8);

  /* With four blocks for each thread, the seats are no larger than the keys. */
  const i64 blocks = divide_up(length, m.block);
  const int threads = (int)lesser(threads_for(ctx, (double)length * SORTED_KEY_COST), divide_up(blocks, 4));
  void *seats = NULL;
  TRY(take_scratch(ctx, (size_t)(m.job.seat_bytes * threads), &seats));
  m.job.seats = seats;
  const i64 share = m.block * divide_up(blocks, (i64)threads * SHARES_PER_THREAD);
  if (!ctx->dry) run_seats(threads, &m.tickets, length, share, merge_own_blocks, &m);
  return SB_OK;
}
