/* Scan. Each tile is scanned by itself, and then joined with the subtrees to its left.

   Threads that share a line take its chunks in order. Each totals its chunk, publishes the largest subtree that ends
   there, collects the subtrees to its left, and scans the chunk while it is still in cache. */
#include "cpu/scan.h"

#include "cpu/move.h"

/* Repeats a row until it fills whole vectors, as long as a tile still has a group of such periods. */
static i64 period_for(const sweep *s, i64 row_bytes) {
  if (!s->arithmetic.combiner || is_narrow(&s->arithmetic)) return row_bytes;
  i64 period = row_bytes, most = lesser(s->widest_period, row_bytes * s->tile_rows / GROUP);
  while ((period & (s->kernels->vector_bytes - 1)) != 0 && 2 * period <= most) period *= 2;
  return period;
}

static void start_scan(const scan_job *job, carries *c, const piece *p) {
  const sweep *s = &job->sweep;
  i64 row_bytes = row_bytes_of(s, p->in.shape[COLUMN]);
  bool joins = s->lines->length > s->tile_rows || job->task->carry_count;
  start_carries(c, &s->arithmetic, row_bytes, joins ? period_for(s, row_bytes) : 0);
}

/* The task's own carries become the levels above those that the count of a line's tiles can reach. */
static void take_given_carries(const scan_job *job, stage *st, carries *c, i64 number) {
  const sweep *s = &job->sweep;
  const lines *l = s->lines;
  const int type = ACCUMULATOR_OF(l->out.type), lowest = log_up(l->length) - lowest_bit(s->tile_rows);
  const i64 size = dtype_size(type), strides[SWEEP_RANK] = {[OUTER] = l->inner * size, [INNER] = size};
  place at;
  find_place(&s->pieces, number, &at);
  const block nearest = block_at(&s->pieces, &at, job->task->carries, type, strides);
  for (int k = 0, level = (int)greater(lowest, 0); k < job->task->carry_count; k++, level++) {
    block row = rows_of(&nearest, 0, 1);
    row.data += k * l->outer * strides[OUTER];
    load_block(st, &row, &s->arithmetic, true);
    set_carry(c, level, row.data);
    c->count |= (u64)1 << level;
  }
}

/* An exclusive scan's results are moved down by a row. The first is then the total of all that came before. */
static void set_first_rows(const scan_job *job, const stage *st, const carries *c, const block *results) {
  if (c->count) {
    const bool rounds = results->type != c->arithmetic->type;
    total_carries(c, rounds ? st->next : results->data);
    if (rounds) find_converter(st->kernels, results->type, TYPE_F32)(results->data, st->next, results->shape[COLUMN]);
    return;
  }
  block rows = rows_of(results, 0, 1);
  const void *value = c->arithmetic->combiner ? (const void *)&job->empty : c->arithmetic->looped.definition->identity;
  block empty = {(char *)value, rows.type, {rows.shape[BATCH], 1, rows.shape[COLUMN]}};
  simplify_blocks(&rows, &empty);
  move_block(&rows, &empty);
}

/* Narrow rows leave most lanes of the scan's vectors empty. A join of their own, over dense rows, fills them. */
static bool joins_in_kernel(const stage *st, const carries *c, const block *tile) {
  i64 vector = st->kernels->vector_bytes;
  if (!c->arithmetic->combiner) return false;
  if (is_narrow(c->arithmetic)) return true;
  return tile->shape[COLUMN] == 1 ? !c->count || c->period == vector : c->row_bytes >= vector;
}

/* How a kernel that joins can write `out` itself; UNJOINED if it cannot. */
static scan_finish direct_finish(const stage *st, const block *out, int type) {
  int run = out->shape[COLUMN] > 1 ? COLUMN : ROW;
  if (SIZE_OF(type) < 4 || !same_bits(out->type, type) || out->strides[run] != dtype_size(type)) return UNJOINED;
  if (st->stream_run == NEVER_STREAM) return JOINED;
  i64 starts = (intptr_t)out->data | (out->shape[BATCH] > 1 ? out->strides[BATCH] : 0);
  if (run == COLUMN) starts |= out->strides[ROW];
  /* Streaming pays only if a kernel completes each cache line at once. */
  bool whole_lines = run == ROW || st->kernels->vector_bytes == CACHE_LINE;
  i64 bytes = out->shape[run] * dtype_size(type), vector = st->kernels->vector_bytes;
  if (whole_lines && (starts | bytes) % CACHE_LINE == 0) return STREAMED;
  return run == ROW && out->shape[BATCH] == 1 && vector > 16 && bytes % (GROUP * vector) == 0 ? SHIFTED : UNJOINED;
}

/* That spares L1 a buffer. But a vector that overlaps the one just stored would have to wait for it. */
static bool scans_in_place(const stage *st, const carries *c, const block *tile) {
  if (is_narrow(c->arithmetic) || tile->data != st->other || !is_dense(tile)) return false;
  const i64 run = tile->shape[COLUMN] > 1 ? c->row_bytes : tile->shape[ROW] * c->row_bytes;
  return (run & (st->kernels->vector_bytes - 1)) == 0;
}

INLINE void store_results(const scan_job *job, stage *st, const carries *c, block *out, block *results) {
  if (job->task->exclusive) set_first_rows(job, st, c, results);
  st->out_ahead = to_next_tile(&job->sweep, out);
  store_block(st, out, results);
}

/* Scans into a buffer, and joins, shifts, converts and moves from there. */
static void scan_through_buffer(const scan_job *job, stage *st, carries *c, const block *tile, i64 ahead,
                                scan_target *target, block *out) {
  bool exclusive = job->task->exclusive, joins = joins_in_kernel(st, c, tile);
  bool in_place = joins && !exclusive && scans_in_place(st, c, tile);
  block results = dense_like(in_place ? tile->data : next_buffer(st), job->sweep.arithmetic.type, out);
  target->data = results.data + (exclusive ? c->row_bytes : 0);
  target->batch_stride = results.strides[BATCH];
  target->pitch = c->row_bytes;
  target->finish = joins ? JOINED : UNJOINED;
  scan_with(c->arithmetic, target, tile, ahead);
  if (target->finish == UNJOINED) {
    i64 bytes = (tile->shape[BATCH] - 1) * results.strides[BATCH] + tile->shape[ROW] * c->row_bytes;
    bool direct = !exclusive && is_number(out->type) && takes_results(st, out, results.type); /* so aligned */
    join_carries(c, direct ? out->data : target->data, target->data, bytes);
    if (direct) return;
  }
  store_results(job, st, c, out, &results);
}

/* The kernel widens the tile and rounds its results. */
static void scan_halves(const scan_job *job, stage *st, const carries *c, const block *tile, i64 ahead,
                        scan_target *target, block *out) {
  block results = dense_like(next_buffer(st), out->type, out);
  target->batch_stride = results.strides[BATCH];
  target->pitch = results.strides[ROW];
  target->data = results.data + (job->task->exclusive ? target->pitch : 0);
  target->finish = JOINED;
  scan_with(&job->sweep.widening, target, tile, ahead);
  store_results(job, st, c, out, &results);
}

static bool keeps_halves(const sweep *s, const carries *c) {
  return s->widening.combiner && s->lines->out.type == s->widening.type &&
         (!c->count || 2 * c->period > s->kernels->vector_bytes);
}

static void scan_tile(const scan_job *job, stage *st, carries *c, const piece *p, i64 first) {
  const sweep *s = &job->sweep;
  const scan_task *task = job->task;
  block tile;
  const bool has_halves = keeps_halves(s, c);
  i64 ahead = load_tile(s, has_halves ? &s->widening : &s->arithmetic, st, &p->in, first, &tile);
  i64 rows = tile.shape[ROW], rest = task->lines.length - (p->first + first + rows);
  block out = rows_of(&p->out, first, rest ? rows : rows + task->out_length - task->lines.length);
  scan_target target = {out.data, out.strides[BATCH],       out.strides[ROW],
                        UNJOINED, subtrees_at(c, c->count), rest ? next_carry(c) : NULL};
  if (!task->exclusive && joins_in_kernel(st, c, &tile)) target.finish = direct_finish(st, &out, s->arithmetic.type);
  if (has_halves) {
    scan_halves(job, st, c, &tile, ahead, &target, &out);
  } else if (target.finish == UNJOINED) {
    scan_through_buffer(job, st, c, &tile, ahead, &target, &out);
  } else {
    scan_with(c->arithmetic, &target, &tile, ahead);
  }
  if (rest) push_carry(c, target.total);
}

static char *subtree_of(const scan_job *job, i64 number) {
  return job->subtrees + number * row_bytes_of(&job->sweep, job->sweep.columns);
}

/* Waits for the subtrees left of a piece, one for each bit of `levels`, and makes them the carries. Those bits are of
   the chunk's number in its line, which has `shift` bits fewer than a tile's. */
static void collect_subtrees(const scan_job *job, carries *c, i64 number, u64 levels, int shift) {
  i64 bundles = job->sweep.bundles, chunk = number / bundles;
  c->count = levels << shift;
  for (; levels; levels &= levels - 1) {
    int level = lowest_bit(levels);
    i64 left = number - (chunk - (chunk >> level << level) + 1) * bundles;
    for (int turns = 0; !atomic_load_explicit(&job->published[left], memory_order_acquire);) wait_a_moment(&turns);
    set_carry(c, level + shift, subtree_of(job, left));
  }
}

/* A chunk publishes before it waits for more than its own subtree needs, so no chain of waits is longer than the tree
   is deep. */
static void start_chunk(const scan_job *job, stage *st, carries *c, const piece *p, i64 number) {
  const sweep *s = &job->sweep;
  u64 chunk = (u64)(number / s->bundles);
  int shift = lowest_bit(s->pieces.cuts[ALONG].step) - lowest_bit(s->tile_rows);
  if (number + s->bundles < s->pieces.count) {
    const char *total = total_lines(s, st, c, &p->in);
    collect_subtrees(job, c, number, chunk & ~(chunk + 1), shift);
    join_carries(c, subtree_of(job, number), total, c->row_bytes);
    atomic_store_explicit(&job->published[number], true, memory_order_release);
  }
  start_scan(job, c, p);
  collect_subtrees(job, c, number, chunk, shift);
}

void scan_pieces(const scan_job *job, stage *st, i64 begin, i64 end) {
  const sweep *s = &job->sweep;
  carries c;
  for (i64 number = begin; number < end; number++) {
    piece p;
    find_piece(s, number, &p);
    if (job->subtrees) {
      start_chunk(job, st, &c, &p, number);
    } else {
      start_scan(job, &c, &p);
    }
    if (job->task->carry_count) take_given_carries(job, st, &c, number);
    for (i64 first = 0; first < p.in.shape[ROW]; first += s->tile_rows) scan_tile(job, st, &c, &p, first);
  }
}

static void scan_share(void *argument, i64 begin, i64 end) {
  const scan_job *job = argument;
  stage_memory memory;
  stage st = open_stage(job->sweep.kernels, job->sweep.stream_run, &memory);
  scan_pieces(job, &st, begin, end);
  close_stage(&st);
}

void plan_scan(const sb_context *ctx, const scan_task *task, scan_job *job) {
  job->task = task;
  job->subtrees = NULL;
  plan_sweep(ctx, &task->lines, task->op, task->out_length, task->carry_count, &job->sweep);
  if (task->call_bytes) {
    job->sweep.stream_run = stream_run_for(ctx, task->call_bytes, task->lines.out.data == task->lines.in.data);
  }
  if (task->exclusive) job->empty = empty_in(&job->sweep.arithmetic, task->op, task->lines.out.type);
}

/* Nothing follows the last chunks. */
static i64 published_pieces(const sweep *s) { return s->pieces.count - s->bundles; }

size_t share_scan(const sb_context *ctx, scan_job *job) {
  sweep *s = &job->sweep;
  cut_bundles(s, chunk_rows(ctx, s));
  return (size_t)published_pieces(s) * ((size_t)row_bytes_of(s, s->columns) + sizeof(atomic_bool));
}

void give_scan_scratch(scan_job *job, void *scratch) {
  i64 count = published_pieces(&job->sweep);
  job->subtrees = scratch;
  job->published = (atomic_bool *)subtree_of(job, count);
  for (i64 i = 0; i < count; i++) atomic_init(&job->published[i], false);
}

static bool should_share_lines(const sb_context *ctx, const sweep *s) {
  if (s->threads == 1 || s->lines->length <= chunk_rows(ctx, s)) return false;
  return s->bundles * 100 < divide_up(s->bundles, s->threads) * s->threads * WHOLE_LINES_PERCENT;
}

sb_status scan_by_sweep(sb_context *ctx, const scan_task *task, const copy_task *before) {
  scan_job job; /* mostly the tiling, which would take too long to clear */
  const sweep *s = &job.sweep;
  plan_scan(ctx, task, &job);
  const bool shares = should_share_lines(ctx, s);
  void *scratch = NULL;
  if (shares) TRY(take_scratch(ctx, share_scan(ctx, &job), &scratch));
  if (ctx->dry) return SB_OK;
  if (before) TRY(cpu_copy(ctx, before));
  if (!shares) {
    run_items(s->threads, s->bundles, scan_share, &job);
    return SB_OK;
  }
  give_scan_scratch(&job, scratch);
  run_in_shares(s->threads, s->pieces.count, 1, scan_share, &job);
  return SB_OK;
}

sb_status cpu_scan(sb_context *ctx, const scan_task *task) {
  const lines *l = &task->lines;
  const combiner *small = kernels_for_small_line(ctx, l, task->op);
  if (!small || task->exclusive || task->carry_count || l->out.axis != l->in.axis) return scan_any_layout(ctx, task);
  if (ctx->dry) return SB_OK;
  block tile = line_as_tile(l);
  small->scan(&(scan_target){l->out.data, .finish = JOINED, .left = NO_SUBTREES}, &tile, 0);
  return SB_OK;
}
