/* Segmented scan, after segment_reduce.c has totalled the pieces of long segments. Settings: IN, OUT, OP, INDEX,
   BLOCKS, EXCLUSIVE and those of segment_step.h. */
#define TAKES_SHORT 1
#define TAKES_EMPTY 0
#include "gpu/kernels/segment_walk.h"

/* Scans within the step, and returns what scan_runs does. An exclusive scan begins each run one place later. */
INLINE bundle scan_step(const worker *me, segment_run r, bool straight, bundle *x) {
  load_run(me, r, straight, x);
  EACH_LEVEL (half, 1, RUN) {
    EACH (k, RUN) {
      if (k & half) x[k] = join(x[(k & -half) - 1], x[k]);
    }
  }
  bundle total = x[RUN - 1];
  if (EXCLUSIVE) {
    EACH (k, RUN - 1) x[RUN - 1 - k] = x[RUN - 2 - k];
    x[0] = empty_bundle();
  }
  return scan_runs(total, r.number, straight, x, RUN);
}

/* `begins` says that the run is the first of its segment. */
INLINE void store_run(const worker *me, segment_run r, bool straight, bool begins, const bundle *x) {
#if OUT_TURNED
  column_side out = column_of(me, &me->a->out, OUT_DENSE, OUT_SIZE);
  begin_turn(me, out, r, straight);
#endif
  EACH (k, RUN) {
    element results[WIDE];
    EACH (w, WIDE) results[w] = EXCLUSIVE && k == 0 && begins ? result_of_none() : result_of(x[k].of[w]);
#if OUT_TURNED
    u32 words[WORDS_OF(OUT_SIZE)] = {0};
    pack(words, 0, OUT_SIZE, results[0]);
    store_plain((char *)cell_of_run(me, k), words, sizeof words);
#else
    if (k < r.rows) store_row(me, r.row + DIRECTION * k, results);
#endif
  }
#if OUT_TURNED
  sync_warp();
  EACH (j, RUN) {
    u32 words[WORDS_OF(OUT_SIZE)];
    bool exists = false;
    char *at = turned_row(me, out, r, straight, j, &exists);
    load_plain(words, (const char *)cell_to_move(me, j), sizeof words);
    if (exists) store_pack(at, words, OUT_SIZE, ALIGNMENT_OF(OUT), STORE_HINT);
  }
#endif
}

INLINE void do_short_step(const worker *me, segment_run r, i64 number, bool ends) {
  bundle x[RUN];
  scan_step(me, r, false, x);
  store_run(me, r, false, r.number == 0, x);
}

INLINE void do_piece(const worker *me, segment s, i64 piece) {
  u32 steps = steps_in(me, s, piece);
  NO_UNROLL
  for (u32 step = 0; step < steps; step++) {
    bundle x[RUN];
    segment_run r = run_of_step(me, s, piece, step);
    bundle through_run = scan_step(me, r, true, x);
    NO_UNROLL
    for (u32 rest = step; rest; rest &= rest - 1) prepend_to(x, RUN, stacked(me, lowest_bit(rest)));
    NO_UNROLL
    for (i64 rest = piece; rest; rest &= rest - 1) {
      prepend_to(x, RUN, load_partial(true, me, slot_of_piece(me, s, rest - 1), HINT_NONE));
    }
    push_step(me, step, through_run);
    store_run(me, r, true, !piece && !step && !r.number, x);
  }
}

KERNEL(segment_arguments, BLOCKS) {
  SHARED(block_memory, shared);
  walk_segments(&args, shared, true);
}
