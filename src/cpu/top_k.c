/* Top-k. A row that fits in cache is laid out in at least 2k columns. The k-th least of the columns' least ranks is a
   limit that few keys pass, and those are sorted. A longer row is cut into pieces, whose winners form a shorter row. */
#include "cpu/sort.h"
#include "cpu/tickets.h"

typedef struct top_k_round {
  tickets tickets;
  sort_job job;
  top_k_task task;
  const char *origins; /* the position of each key in the caller's row, unless this is that row */
  i64 pieces;          /* of a row */
  i64 longest;         /* piece of any round */
} top_k_round;

/* A seat has room for a leaf, and for the keys that pass and their positions. Few pass, so little of it is touched. */
static i64 seat_bytes_for(i64 longest) { return 2 * leaf_bytes(longest); }

/* More columns let fewer keys pass, about 1.4k with 2k and 1.15k with 4k, but take longer to sort. */
static i64 count_columns(i64 k, i64 length) {
  return greater(1ll << log_up(k * (length >= 64 * k ? 4 : 2)), WIDEST_VECTOR / 4);
}

/* Lists the keys that may be among the first k, and says how many. */
static i64 filter_keys(const sort_job *job, const char *keys, i64 length, i64 k, char *ranks, char *list) {
  const i64 columns = count_columns(k, length);
  job->sorter->rank(ranks, keys, length, &job->code);
  job->sorter->find_least(list, ranks, length >> log_up(columns), columns);
  job->sorter->sort(list, columns, k, &PLAIN_WORDS);
  return job->sorter->list_up_to((u32 *)list, ranks, length, word_at(job->rank_size, list, k - 1), k);
}

static void take_piece(const top_k_round *r, i64 item, char *seat) {
  const sort_job *job = &r->job;
  const top_k_task *task = &r->task;
  const int key_size = job->code.size, position_size = job->value_size;
  i64 row = item, first = 0, length = task->length;
  if (r->pieces > 1) {
    i64 piece = item % r->pieces, longer = length % r->pieces;
    row = item / r->pieces;
    first = length / r->pieces * piece + lesser(piece, longer);
    length = length / r->pieces + (piece < longer);
  }
  sort_span span = {.count = length, .wanted = task->k, .position = first};
  first += row * task->length;
  span.keys = (sort_array){task->keys + first * key_size, advanced(task->values, item * task->k * key_size)};
  span.values = (sort_array){advanced(r->origins, first * position_size),
                             advanced(task->positions, item * task->k * position_size)};
  if (length >= 2 * count_columns(task->k, length)) {
    char *list = seat + leaf_array_bytes(length), *keys = seat + leaf_bytes(length),
         *positions = keys + leaf_array_bytes(length);
    index_list passed = {(const u32 *)list, 1, ~0u};
    span.count = filter_keys(job, span.keys.from, length, task->k, seat, list);
    pick_elements(key_size, keys, span.keys.from, passed, span.count);
    if (r->origins) {
      pick_elements(position_size, positions, span.values.from, passed, span.count);
    } else if (position_size) {
      pick_positions(position_size, positions, span.position, passed, span.count);
    }
    span.keys.from = keys;
    span.values.from = positions;
  }
  sort_leaf(job, &span, seat);
}

static void take_pieces(void *argument, i64 seat, i64 end_seat) {
  (void)end_seat;
  top_k_round *r = argument;
  for (i64 item, end; draw_share(&r->tickets, &item, &end);) {
    for (; item < end; item++) take_piece(r, item, r->job.seats + seat * r->job.seat_bytes);
  }
}

static int threads_for_round(const sb_context *ctx, const top_k_round *r) {
  i64 items = r->task.rows * r->pieces;
  double traffic = (double)r->task.rows * (double)r->task.length * 2 * r->job.rank_size;
  return (int)lesser(threads_for(ctx, traffic + (double)items * (double)(r->task.k + TINY_SORT) * SORTED_KEY_COST),
                     items);
}

static void run_round(const sb_context *ctx, top_k_round *r, int seats) {
  int threads = (int)lesser(threads_for_round(ctx, r), seats);
  i64 items = r->task.rows * r->pieces;
  if (!ctx->dry)
    run_seats(threads, &r->tickets, items, divide_up(items, (i64)threads * SHARES_PER_THREAD), take_pieces, r);
}

/* Only the last round writes to the outputs. */
static sb_status run_rounds(sb_context *ctx, top_k_round *r, const top_k_task *task, int seats) {
  while (r->pieces > 1) {
    i64 length = r->pieces * task->k, winners = (task->rows * length + 7) / 8 * 8;
    void *scratch = NULL;
    TRY(take_scratch(ctx, (size_t)(winners * (r->job.code.size + r->job.value_size)), &scratch));
    r->task.values = scratch;
    r->task.positions = task->positions ? r->task.values + winners * r->job.code.size : NULL;
    run_round(ctx, r, seats);
    r->task.keys = r->task.values;
    r->origins = r->task.positions;
    r->task.length = length;
    r->pieces = divide_up(length, r->longest);
  }
  r->task.values = task->values;
  r->task.positions = task->positions;
  run_round(ctx, r, seats);
  return SB_OK;
}

sb_status cpu_top_k(sb_context *ctx, const top_k_task *task) {
  sort_task sort = {.rows = task->rows,
                    .length = task->length,
                    .type = task->type,
                    .keys = task->keys,
                    .sorted = task->values,
                    .descending = task->descending,
                    .high_bit = 8 * SIZE_OF(task->type),
                    .moved = task->positions,
                    .value_size = task->position_size};
  top_k_round r = {.job = start_sort_job(ctx, &sort), .task = *task};
  r.longest = lesser(task->length, lesser(greater(r.job.leaf / 4, task->k * 8 * FILTERED_RATIO), r.job.leaf));
  if (r.longest < FILTERED_RATIO * task->k || task->length <= TINY_SORT) return sort_rows(ctx, &sort, task->k);
  r.pieces = divide_up(task->length, r.longest);
  r.job.seat_bytes = seat_bytes_for(r.longest);
  i64 budget = FREE_SEAT_BYTES + task->rows * task->length / 2 * (r.job.code.size + r.job.value_size);
  int seats = (int)lesser(threads_for_round(ctx, &r), greater(budget / r.job.seat_bytes, 1));
  void *scratch = NULL;
  TRY(take_scratch(ctx, (size_t)(seats * r.job.seat_bytes), &scratch));
  r.job.seats = scratch;
  return run_rounds(ctx, &r, task, seats);
}
