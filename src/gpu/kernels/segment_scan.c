/* Segmented scan, after segment_reduce.c has totalled the pieces of long segments. Settings: IN, OUT, OP, INDEX,
   BLOCKS, EXCLUSIVE and those of segment_step.h. */
#define TAKES_SHORT 1
#define TAKES_EMPTY 0
#define TINY 4
#include "gpu/kernels/segment_walk.h"

/* Scans within the step, and returns what scan_runs does. An exclusive scan begins each run one place later. */
INLINE bundle scan_step(const worker *me, segment_run r, bool straight, int most, bundle *x) {
  load_run(me, r, 0, straight, most, x);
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
  return most < RUN ? total : scan_runs(total, r, straight, x, RUN);
}

INLINE void store_turned(const worker *me, segment_run r, bool straight) {
  column_side out = column_of(me, &me->a->out, OUT_DENSE, OUT_SIZE);
  u32 words[RUN][WORDS_OF(OUT_SIZE)];
  sync_warp();
  EACH (j, RUN) load_shared_pack(words[j], (const char *)cell_to_move(me, j), sizeof words[j], CELL_ALIGNMENT);
  EACH (j, RUN) {
    bool exists = false;
    char *at = turned_row(me, out, r, straight, j, &exists);
    if (exists && me->has_column) store_pack(at, words[j], OUT_SIZE, ALIGNMENT_OF(OUT), STORE_HINT);
  }
}

/* `begins` says that the run is the first of its segment. */
INLINE void store_run(const worker *me, segment_run r, bool straight, int most, bool begins, const bundle *x) {
  bool turns = OUT_TURNED && most == RUN;
  if (turns) begin_turn(me, r, straight || IN_TURNED); /* which has noted the runs' places already */
  EACH (k, most) {
    datum results[WIDE];
    EACH (w, WIDE) results[w] = EXCLUSIVE && k == 0 && begins ? result_of_none() : result_of(x[k].of[w]);
    u32 words[WORDS_OF(OUT_SIZE)] = {0};
    pack_datum(words, 0, OUT_SIZE, results[0]);
    if (turns) store_shared_pack((char *)cell_of_run(me, k), words, sizeof words, CELL_ALIGNMENT);
    if (!turns && k < r.rows) store_row(me, r.row + DIRECTION * k, results);
  }
  if (turns) store_turned(me, r, straight);
}

INLINE void do_short_step(const worker *me, segment_run r, int most, whole number, bool ends) {
  bundle x[RUN];
  scan_step(me, r, false, most, x);
  store_run(me, r, false, most, r.number == 0, x);
}

INLINE void do_piece(const worker *me, segment s, whole piece) {
  u32 steps = steps_in(me, s, piece);
  NO_UNROLL
  for (u32 step = 0; step < steps; step++) {
    bundle x[RUN];
    segment_run r = run_of_step(me, s, piece, step);
    bundle through_run = scan_step(me, r, true, RUN, x);
    NO_UNROLL
    for (u32 rest = step; rest; rest &= rest - 1) {
      prepend_to(x, RUN, stacked(me, lowest_bit(rest)), !r.number && rest == step);
    }
    NO_UNROLL
    for (whole rest = piece; rest; rest &= rest - 1) {
      bool opens = !r.number && !step && rest == piece;
      prepend_to(x, RUN, load_partial(true, me, slot_of_piece(me, s, rest - 1), HINT_NONE), opens);
    }
    push_step(me, step, through_run);
    store_run(me, r, true, RUN, !piece && !step && !r.number, x);
  }
}

KERNEL(segment_arguments, BLOCKS) {
  SHARED(block_memory, shared);
  walk_segments(&args, shared, true);
}
