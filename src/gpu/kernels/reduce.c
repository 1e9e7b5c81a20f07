/* Reduce in one launch. Settings: IN, OUT, OP, LIMITED, BLOCKS, IN_MOVE, OUT_MOVE, IN_WAY, OUT_WAY, SHIFTED and those
   of tile.h.

   A block totals one chunk of a strip: a power of two of tiles, and so a subtree. If a line has several chunks, the
   block that finishes last joins their partial results. No block waits for another. */
#include "gpu/kernels/block.h"
#include "gpu/kernels/cut.h"
#include "gpu/kernels/store.h"

#define PARTIALS_EACH 4 /* that a thread joins in one step */

typedef struct shared_memory {
  warp_totals totals[2]; /* in turn, so that one barrier a step is enough */
  accumulator stack[SHORT ? 1 : STACK_DEPTH][COLUMNS];
  staging stage;
  bool is_last;
} shared_memory;

INLINE void total_fetched(const line_arguments *a, tile t, fetched *f, staging *stage, int end, accumulator *totals) {
  accumulator x[ITEMS];
  int rows[RUNS];
  read_tile(a, t, f, stage, end, x);
  EACH (j, RUNS) rows[j] = input_run(a, t, f, j).rows;
  reduce_in_warp(a, x, rows, totals);
}

/* For staged elements of 1 or 2 bytes, the tests for the line's end would take longer than memory does. */
INLINE void total_in_warps(const line_arguments *a, tile t, shared_memory *shared, accumulator *totals) {
  fetched f;
  fetch_tile(a, t, &f);
  bool tests_cost = !SHORT && IN_MOVE == MOVE_STAGED && IN_SIZE < 4 && PADS && OP != OP_LOGSUMEXP;
  if (tests_cost && a->in.length >= ((i64)t.down + 1) * ROWS) {
    total_fetched(a, t, &f, &shared->stage, END_ELSEWHERE, totals);
  } else {
    total_fetched(a, t, &f, &shared->stage, PADS ? END_PADDED : END_IGNORED, totals);
  }
}

/* How many of `most` warps have any of `left` things, with `each` to a warp. All, if the kernel PADS. */
INLINE u32 warps_with(i64 left, u32 each, u32 most) {
  return PADS ? most : (u32)LESSER(left + each - 1, most * each) / each;
}

INLINE datum line_result(const line_arguments *a, accumulator total) {
  return LIMITED && !a->in.length ? result_of_none() : result_of(total);
}

#if SHORT
INLINE void do_chunk(const line_arguments *a, tile t, shared_memory *shared) {
  accumulator totals[RUNS * WIDE];
  total_in_warps(a, t, shared, totals);
  if (joins(a, WARP_ROWS)) {
    u32 warps = (1u << a->span_log) / WARP_ROWS;
    share_totals(shared->totals, totals);
    if (warp_index() & (warps - 1)) return;
    warps = warps_with(a->in.length, WARP_ROWS, warps);
    EACH (w, WIDE) totals[w] = tree_of_warps(shared->totals, warp_index(), warps, WARPS, first_column() + w);
  }
  run first = run_from(a, &a->out, 0, t, 0, 0);
  EACH (j, RUNS) {
    run r = run_after(a, &a->out, 0, t, first, j);
    datum results[WIDE];
    EACH (w, WIDE) results[w] = line_result(a, totals[TOTAL(j, w)]);
    store_across(a, r.rows > 0, r.at, results); /* out's lines have length 1 */
  }
}

#else
/* The stack is a binary counter: after n steps, level l holds a subtree of 2^l steps if bit l of n is set. Column c
   belongs to thread c. */
INLINE void push_step(shared_memory *shared, u32 step, const accumulator *totals, u32 warps) {
  u32 column = thread_index(), level = 0;
  share_totals(&shared->totals[step % 2], totals);
  if (column >= COLUMNS) return;
  accumulator total = tree_of_warps(&shared->totals[step % 2], 0, warps, WARPS, column);
  NO_UNROLL
  for (; step >> level & 1; level++) total = combine(shared->stack[level][column], total);
  shared->stack[level][column] = total;
}

INLINE accumulator total_of_steps(const shared_memory *shared, u32 steps) {
  accumulator total = shared->stack[lowest_bit(steps)][thread_index()];
  NO_UNROLL
  while ((steps &= steps - 1)) total = combine(shared->stack[lowest_bit(steps)][thread_index()], total);
  return total;
}

INLINE u32 push_chunk(const line_arguments *a, tile t, shared_memory *shared) {
  t.down *= a->chunk_tiles;
  u32 steps = LESSER(a->chunk_tiles, a->down - t.down);
  NO_UNROLL
  for (u32 step = 0; step < steps; step++, t.down++) {
    accumulator totals[RUNS * WIDE];
    total_in_warps(a, t, shared, totals);
    push_step(shared, step, totals, warps_with(a->in.length - (i64)t.down * ROWS, WARP_ROWS, WARPS));
  }
  return steps;
}

INLINE char *partial_of(const line_arguments *a, u64 strip, u32 chunk, u32 column) {
  return a->partials + ((strip * a->chunks + chunk) * COLUMNS + column) * sizeof(accumulator);
}

/* Stores this block's partial result, and says whether those of all the strip's blocks can now be read. */
INLINE bool hand_in(const line_arguments *a, tile chunk, shared_memory *shared, u32 steps) {
  if (thread_index() < COLUMNS) {
    accumulator_words total = {total_of_steps(shared, steps)};
    store_pack(partial_of(a, chunk.strip, chunk.down, thread_index()), total.words, sizeof total, 4, HINT_NONE);
    finish_stores();
  }
  sync_block();
  if (thread_index() == 0) {
    fence_device(); /* the barrier has put the other threads' stores before this */
    shared->is_last = atomic_add(a->counters + chunk.strip, 1) == a->chunks - 1;
    if (shared->is_last) {
      atomic_add(a->counters + chunk.strip, 0 - a->chunks); /* zero again for the next launch */
      fence_device();
    }
  }
  sync_block();
  return shared->is_last;
}

INLINE u32 push_partials(const line_arguments *a, u64 strip, shared_memory *shared) {
  u32 step = 0;
  NO_UNROLL
  for (u32 done = 0; done < a->chunks; done += THREADS / SIDE * PARTIALS_EACH, step++) {
    accumulator x[PARTIALS_EACH * WIDE], totals[WIDE];
    EACH (i, PARTIALS_EACH * WIDE) {
      u32 chunk = done + thread_index() / SIDE * PARTIALS_EACH + i / WIDE;
      accumulator_words partial = {identity()};
      const char *at = partial_of(a, strip, chunk, first_column() + i % WIDE);
      load_pack(chunk < a->chunks, partial.words, at, sizeof partial, 4, HINT_AGAIN);
      x[i] = partial.value;
    }
    int left = (int)(a->chunks - done - thread_index() / SIDE * PARTIALS_EACH);
    EACH (w, WIDE) {
      totals[w] = tree_of_first(x + w, PARTIALS_EACH, WIDE, left);
      EACH_LEVEL (lanes, SIDE, LANES) join_right_lane(totals + w, lanes, left > lanes / SIDE * PARTIALS_EACH);
    }
    push_step(shared, step, totals, warps_with(a->chunks - done, LANES / SIDE * PARTIALS_EACH, WARPS));
  }
  return step;
}

INLINE void do_chunk(const line_arguments *a, tile chunk, shared_memory *shared) {
  u32 steps = push_chunk(a, chunk, shared);
  if (a->chunks > 1) {
    if (!hand_in(a, chunk, shared, steps)) return;
    steps = push_partials(a, chunk.strip, shared);
  }
  spot line = spot_of(a, chunk, 0, thread_index());
  if (thread_index() < COLUMNS && line.exists) {
    store_datum(line_start(&a->out, line), line_result(a, total_of_steps(shared, steps)));
  }
}
#endif

KERNEL(line_arguments, BLOCKS) {
  SHARED(shared_memory, shared);
  CUT_LINES(a, args, false);
  EACH_OF_MINE (number, SHORT || !a->tiles ? a->tiles : (u32)a->strips.value * a->chunks) {
    do_chunk(a, tile_numbered(a, number), shared);
  }
}
