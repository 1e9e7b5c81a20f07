/* Top-k down the columns of matrices, which are read once, as they lie. Each column is cut into cells, of which the two
   best keys are noted. Its best k keys lie in its best k cells, and few of those have two and must be read again. */
#include "cpu/move.h"
#include "cpu/sort.h"
#include "cpu/tickets.h"

enum {
  CELLS_PER_WINNER = 16,  /* at least; with half as many, so much is read again that packing the columns is faster */
  USUAL_CELL = 64,        /* rows; the notes are then a twentieth of 4-byte keys */
  NARROWEST_ROW = 16,     /* bytes, for which a whole vector is spent */
  FEWEST_RANKED_ROWS = 4, /* between two visits to their notes */
  PREFETCHED_NOTES = 16 << 10, /* bytes for each column, so that a group's stay in L2 */
};

typedef struct column_job {
  tickets tickets;
  sort_job job, finals; /* for the keys, and for the ranks that are left of a column */
  const strided_sort_task *task;
  i64 matrices, height, width, k;
  i64 cell, cells;   /* its rows, and their number in a column */
  i64 lanes, groups; /* the columns that share their `leaders`, and such groups in a matrix */
  i64 strip, strips; /* the columns that are ranked together, and such strips in a matrix */
  i64 ranked_rows;
  i64 longest_list; /* of a column's cells or finalists */
  leaders *notes;   /* by matrix, group and cell */
} column_job;

static i64 most_finalists(const column_job *j) { return j->k * (j->cell + 1); }

/* Says whether this way pays. The notes are written and read, so they may have half the size of the rows, or an eighth
   where a matrix is small enough to be packed within a cache. */
static bool cut_cells(column_job *j) {
  const side *keys = &j->task->keys;
  const i64 row_bytes = j->width * lesser(magnitude(keys->inner), 2 * (i64)j->job.code.size); /* gaps are read too */
  const i64 leaf = j->job.leaf, tallest = j->height / j->k / CELLS_PER_WINNER;
  if (row_bytes < NARROWEST_ROW || magnitude(keys->inner) >= magnitude(keys->axis)) return false;
  j->lanes = WIDEST_VECTOR / j->job.rank_size;
  j->groups = divide_up(j->width, j->lanes);
  const i64 keys_per_note = j->height * row_bytes <= j->job.cpu->thresholds.leaf / 2 ? 8 : 2;
  const i64 lowest = divide_up(keys_per_note * j->groups * (i64)sizeof(leaders), row_bytes);
  j->cell = greater(greater(lowest, divide_up(j->height, leaf)), lesser(tallest, USUAL_CELL));
  j->cells = divide_up(j->height, j->cell);
  return j->cell <= lesser(tallest, SORT_BLOCK) && most_finalists(j) <= leaf;
}

INLINE char *element_at(const side *s, i64 matrix, i64 row, i64 column) {
  return s->data + matrix * s->outer + row * s->axis + column * s->inner;
}

INLINE block keys_at(const column_job *j, i64 matrix, i64 row, i64 rows, i64 column, i64 columns) {
  const side *keys = &j->task->keys;
  return (block){element_at(keys, matrix, row, column), keys->type, {1, rows, columns}, {0, keys->axis, keys->inner}};
}

static leaders *notes_of(const column_job *j, i64 matrix, i64 column) {
  return j->notes + (matrix * j->groups + (column >> lowest_bit(j->lanes))) * j->cells;
}

/* `spare` has room for the keys. */
static void rank_block(const sort_job *job, char *ranks, block keys, char *spare) {
  const i64 count = elements_in(&keys), columns = keys.shape[COLUMN];
  if (is_dense(&keys)) {
    job->sorter->rank(ranks, keys.data, count, &job->code);
  } else if (keys.strides[COLUMN] == job->code.size && columns >= TINY_RUN) {
    for (i64 row = 0; row < keys.shape[ROW]; row++)
      job->sorter->rank(ranks + row * columns * job->rank_size, rows_of(&keys, row, 1).data, columns, &job->code);
  } else {
    block packed = dense_like(spare, keys.type, &keys);
    simplify_blocks(&packed, &keys);
    move_block(&packed, &keys);
    job->sorter->rank(ranks, spare, count, &job->code);
  }
}

static void note_cell(const column_job *j, i64 item, char *seat) {
  const i64 column = item % j->strips * j->strip, columns = lesser(j->strip, j->width - column);
  const i64 number = item / j->strips;
  const bool interleave = magnitude(j->task->keys.outer) < magnitude(j->task->keys.axis);
  const i64 cell = interleave ? number / j->matrices : number % j->cells;
  const i64 matrix = interleave ? number % j->matrices : number / j->cells;
  const i64 first = cell * j->cell, height = lesser(j->cell, j->height - first);
  for (i64 row = 0; row < height; row += j->ranked_rows) {
    const i64 rows = lesser(j->ranked_rows, height - row);
    rank_block(&j->job, seat, keys_at(j, matrix, first + row, rows, column, columns), seat + j->job.seat_bytes / 2);
    j->job.sorter->find_leaders(notes_of(j, matrix, column) + cell, j->cells, seat, row, rows, columns);
  }
}

static void note_cells(void *argument, i64 seat, i64 end_seat) {
  (void)end_seat;
  column_job *j = argument;
  for (i64 item, end; draw_share(&j->tickets, &item, &end);) {
    for (; item < end; item++) note_cell(j, item, j->job.seats + seat * j->job.seat_bytes);
  }
}

/* The keys of a column that may be among its first k, in their order. */
typedef struct finalists {
  char *ranks;
  u32 *positions;
  i64 count, k, limit;
} finalists;

INLINE bool qualifies(const finalists *f, i64 rank, i64 ahead) {
  return (rank < f->limit) | ((rank == f->limit) & (f->count + ahead < f->k));
}

INLINE void enter(int size, finalists *f, i64 rank, i64 position) {
  set_word(size, f->ranks, f->count, rank);
  f->positions[f->count] = (u32)position;
  f->count += qualifies(f, rank, 0);
}

INLINE void enter_cell(int size, const column_job *j, finalists *f, i64 matrix, i64 column, i64 first) {
  _Alignas(CACHE_LINE) char keys[SORT_BLOCK * sizeof(i64)], ranks[(SORT_BLOCK + SORT_SLACK) * sizeof(i64)];
  const i64 height = lesser(j->cell, j->height - first);
  rank_block(&j->job, ranks, keys_at(j, matrix, first, height, column, 1), keys);
  for (i64 row = 0; row < height; row++) enter(size, f, word_at(size, ranks, row), first + row);
}

/* The seat's first two arrays are for this, and then for the leaf. */
INLINE i64 list_finalists(int size, const column_job *j, finalists f, i64 matrix, i64 column, char *seat) {
  const leaders *notes = notes_of(j, matrix, column);
  const i64 lane = column & (j->lanes - 1), cells = j->cells;
  char *bests = seat, *list = seat + leaf_array_bytes(j->longest_list);
  for (i64 cell = 0; cell < cells; cell++) set_word(size, bests, cell, word_at(size, notes[cell].best, lane));
  j->job.sorter->sort(memcpy(list, bests, (size_t)(cells * size)), cells, f.k, &PLAIN_WORDS);
  f.limit = word_at(size, list, f.k - 1);
  const i64 listed = j->job.sorter->list_up_to((u32 *)list, bests, cells, f.limit, f.k);
  for (i64 i = 0; i < listed; i++) {
    const i64 cell = ((const u32 *)list)[i], first = cell * j->cell;
    if (qualifies(&f, word_at(size, notes[cell].second, lane), 1)) {
      enter_cell(size, j, &f, matrix, column, first);
    } else {
      enter(size, &f, word_at(size, bests, cell), first + word_at(size, notes[cell].row, lane));
    }
  }
  return f.count;
}

/* Each column of a group fetches its part of the next group's notes. */
static void prefetch_notes(const column_job *j, i64 matrix, i64 column) {
  const i64 lane = column & (j->lanes - 1), bytes = j->cells * (i64)sizeof(leaders);
  const i64 part = bytes / lesser(j->lanes, j->width - (column - lane));
  prefetch_run((const char *)notes_of(j, matrix, column) + bytes + lane * part, lesser(part, PREFETCHED_NOTES));
}

static void finish_column(const column_job *j, i64 number, char *seat) {
  const strided_sort_task *task = j->task;
  const i64 matrix = number / j->width, column = number % j->width;
  char *ranks = seat + leaf_bytes(j->longest_list);
  const finalists f = {ranks, (u32 *)(ranks + leaf_array_bytes(j->longest_list)), .k = j->k};
  u32 *winners = f.positions + j->longest_list;
  prefetch_notes(j, matrix, column);
  const i64 count = j->job.rank_size == 4 ? list_finalists(4, j, f, matrix, column, seat)
                                          : list_finalists(8, j, f, matrix, column, seat);
  sort_leaf(&j->finals, &(sort_span){{ranks}, {(char *)f.positions, (char *)winners}, count, j->k}, seat);
  for (i64 i = 0; task->moved.data && i < j->k; i++)
    set_word(task->sort.value_size, element_at(&task->moved, matrix, i, column), 0, winners[i]);
  for (i64 i = 0; task->sorted.data && i < j->k; i++) {
    move_bytes(element_at(&task->sorted, matrix, i, column), element_at(&task->keys, matrix, winners[i], column),
               j->job.code.size);
  }
}

static void finish_columns(void *argument, i64 seat, i64 end_seat) {
  (void)end_seat;
  column_job *j = argument;
  for (i64 number, end; draw_share(&j->tickets, &number, &end);) {
    for (; number < end; number++) finish_column(j, number, j->job.seats + seat * j->job.seat_bytes);
  }
}

/* Strips are wide, since memory is fastest in its own order. */
static void size_seats(const sb_context *ctx, column_job *j) {
  sort_task ranks = order_of(j->job.rank_size == 4 ? SB_I32 : SB_I64, 0);
  j->finals = start_sort_job(ctx, &ranks);
  j->finals.value_size = sizeof(u32);
  j->strips = divide_up(j->width, j->job.leaf / 8);
  j->strip = lesser(divide_up(j->groups, j->strips) * j->lanes, j->width);
  j->strips = divide_up(j->width, j->strip);
  const i64 in_l1 = cpu_of(ctx)->thresholds.tile / (j->strip * j->job.rank_size);
  j->ranked_rows = lesser(greater(in_l1, FEWEST_RANKED_ROWS), j->cell);
  j->longest_list = greater(j->cells, most_finalists(j));
  j->job.seat_bytes = greater(2 * leaf_bytes(j->longest_list), leaf_bytes(j->ranked_rows * j->strip));
}

sb_status cpu_top_k_of_columns(sb_context *ctx, const strided_sort_task *task, bool *is_done) {
  const i64 columns = task->sort.rows, keys = columns * task->sort.length;
  column_job j = {.job = start_sort_job(ctx, &task->sort),
                  .task = task,
                  .matrices = columns / task->inner,
                  .height = task->sort.length,
                  .width = task->inner,
                  .k = task->kept};
  if (!cut_cells(&j)) return SB_OK;
  *is_done = true;
  size_seats(ctx, &j);
  const i64 budget = FREE_SEAT_BYTES + keys / 2 * j.job.code.size;
  const int threads =
      (int)lesser(threads_for(ctx, (double)keys * 2 * j.job.rank_size), greater(budget / j.job.seat_bytes, 1));
  void *notes = NULL, *seats = NULL;
  TRY(take_scratch(ctx, (size_t)(j.matrices * j.groups * j.cells) * sizeof(leaders), &notes));
  TRY(take_scratch(ctx, (size_t)(threads * j.job.seat_bytes), &seats));
  if (ctx->dry) return SB_OK;
  j.notes = notes;
  j.job.seats = seats;
  const i64 items = j.matrices * j.cells * j.strips, shares = (i64)threads * SHARES_PER_THREAD;
  run_seats(threads, &j.tickets, items, divide_up(items, shares), note_cells, &j);
  const i64 neighbours = greater(divide_up(columns, shares), lesser(j.lanes, columns / threads));
  run_seats(threads, &j.tickets, columns, neighbours, finish_columns, &j);
  return SB_OK;
}
