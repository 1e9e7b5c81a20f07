/* One step of a warp through segments: SLOTS runs, each of up to RUN rows of one segment, counted from its start. A run
   belongs to SIDE adjacent lanes, which have WIDE columns each. Those are adjacent, and one vector. If they are
   SPREAD, they are SIDE apart and move one by one, so that a row can have any width and address.

   Where rows are narrower than a sector of memory, a side is TURNED: adjacent lanes move adjacent rows, and the runs
   are put together, or taken apart, in shared memory. That is as fast at any address, and in both directions. */
#ifndef SB_KERNELS_SEGMENT_STEP_H
#define SB_KERNELS_SEGMENT_STEP_H

#include "gpu/kernels/accumulator.h"
#include "gpu/kernels/offsets.h"

#define SLOTS (LANES / SIDE)
#define STEP (SLOTS * RUN)

/* Rows, segments and places. Unless FAR they are below 2^31, which halves the registers and the arithmetic. */
#if FAR
typedef i64 whole;
#define shuffle_whole shuffle_wide
#else
typedef i32 whole;
#define shuffle_whole(x, lane) (i32) shuffle((u32)(x), lane)
#endif

INLINE int slot_index(void) { return (int)lane_index() / SIDE; }

/* One row of a lane's columns. */
typedef struct bundle {
  accumulator of[WIDE];
} bundle;

INLINE bundle join(bundle left, bundle right) {
  EACH (w, WIDE) left.of[w] = combine(left.of[w], right.of[w]);
  return left;
}

/* If the kernel PADS, a `right` that does not exist must be empty_bundle(). */
INLINE bundle join_if(bundle left, bundle right, bool exists) { return PADS || exists ? join(left, right) : left; }

INLINE bundle empty_bundle(void) {
  bundle b;
  EACH (w, WIDE) b.of[w] = identity();
  return b;
}

INLINE bundle bundle_of_slot(bundle b, int slot) {
  EACH (w, SLOTS > 1 ? WIDE : 0) b.of[w] = shuffle_accumulator(b.of[w], slot * SIDE + (int)lane_index() % SIDE);
  return b;
}

typedef struct segment_run {
  whole row;  /* the first; the others are above it, or below it if REVERSE */
  int rows;   /* k exists if k < rows */
  u32 number; /* among its segment's runs in this step */
} segment_run;

#define DIRECTION (REVERSE ? -1 : 1)

/* The run that begins `skipped` rows into a segment. */
INLINE segment_run run_within(whole begin, whole length, whole skipped, u32 number) {
  segment_run r = {REVERSE ? begin + length - 1 - skipped : begin + skipped, (int)LESSER(length - skipped, STEP),
                   number};
  return r;
}

/* ---- the turn ---- */

#define CELL_BYTES (4 * WORDS_OF(GREATER(IN_TURNED ? IN_SIZE : 1, OUT_TURNED ? OUT_SIZE : 1)))
#define CELL_ALIGNMENT LESSER(CELL_BYTES & -CELL_BYTES, VECTOR_BYTES)
#define CELL_OF(row) (((row) + (row) / GREATER(SLOTS, RUN)) * SIDE) /* with gaps that spread runs over the banks */

typedef struct __attribute__((aligned(CELL_ALIGNMENT))) cell {
  u32 words[CELL_BYTES / 4];
} cell;

typedef struct __attribute__((aligned(2 * sizeof(whole)))) run_place {
  whole row, last; /* an empty run has row 0 for its last, and begins beyond that */
} run_place;

typedef struct warp_memory {
  run_place places[IN_TURNED || OUT_TURNED ? SLOTS : 1];
  cell cells[IN_TURNED || OUT_TURNED ? CELL_OF(STEP) : 1];
  bundle stack[PIECE_LEVELS + 1][LANES]; /* a piece has at most 2^PIECE_LEVELS steps */
} warp_memory;

/* What a warp knows of its job. */
typedef struct worker {
  const segment_arguments *a;
  warp_memory *memory;
  i64 column;      /* the lane's first */
  bool has_column; /* if not, the lane loads another and stores nothing */
  u32 strip, piece_log;
} worker;

INLINE bool is_within_row(const worker *me, int w) { return !SPREAD || me->column + w * SIDE < me->a->width; }

/* From a lane's first column to its column w. */
INLINE i64 column_offset(const line_side *side, int w, int size) {
  return w * (SPREAD ? SIDE : 1) * (SPREAD == SPREAD_DENSE ? size : side->inner);
}

/* A side as one lane sees it. */
typedef struct column_side {
  char *data;
  i64 step; /* from a row to the next */
} column_side;

INLINE column_side column_of(const worker *me, const line_side *side, bool dense, int size) {
  column_side c = {side->data + (ONE_COLUMN ? 0 : me->column * side->inner), dense ? size : side->axis};
  return c;
}

/* A step is `straight` if its runs follow each other in one segment. */
INLINE void begin_turn(const worker *me, segment_run r, bool straight) {
  run_place mine = {r.rows > 0 ? r.row : DIRECTION, r.rows > 0 ? r.row + DIRECTION * (r.rows - 1) : 0};
  sync_warp();
  if (straight) return;
  if (lane_index() % SIDE == 0) me->memory->places[slot_index()] = mine;
  sync_warp();
}

/* Where the lane's j-th row to move is, row j * SLOTS + slot of the step, and whether it exists. Unless the step is
   straight, one that does not is some other row, and so can be loaded without a condition. */
INLINE char *turned_row(const worker *me, column_side side, segment_run r, bool straight, int j, bool *exists) {
  int slot = slot_index();
  if (straight) {
    *exists = j * SLOTS < r.rows + slot * (RUN - 1);
    return side.data + (r.row - DIRECTION * slot * (RUN - 1)) * side.step + DIRECTION * j * SLOTS * side.step;
  }
  run_place p = (me->memory->places + slot / RUN)[j * SLOTS / RUN];
  whole row = p.row + DIRECTION * (j * SLOTS % RUN + slot % RUN);
  *exists = REVERSE ? row >= p.last : row <= p.last;
  return side.data + (REVERSE ? GREATER(row, p.last) : LESSER(row, p.last)) * side.step;
}

INLINE cell *cell_to_move(const worker *me, int j) { return me->memory->cells + lane_index() + CELL_OF(j * SLOTS); }

INLINE cell *cell_of_run(const worker *me, int k) {
  return me->memory->cells + CELL_OF(slot_index() * RUN) + lane_index() % SIDE + k * SIDE;
}

/* ---- the load step ---- */

typedef u32 row_words[SPREAD ? WIDE * WORDS_OF(IN_SIZE) : WORDS_OF(WIDE * IN_SIZE)];

INLINE datum datum_in_row(const u32 *words, int w) {
  return SPREAD ? unpack_datum(words + w * WORDS_OF(IN_SIZE), 0, IN_SIZE) : unpack_datum(words, w, IN_SIZE);
}

#define ROW_ALIGNMENT (WIDE > 1 ? VECTOR_BYTES : ALIGNMENT_OF(IN))

INLINE void load_turned(const worker *me, column_side in, segment_run r, bool straight, row_words *words) {
  begin_turn(me, r, straight);
  EACH (j, RUN) {
    bool exists = false;
    const char *at = turned_row(me, in, r, straight, j, &exists);
    load_input(me->a, exists || !straight, words[j], at, IN_SIZE, ALIGNMENT_OF(IN), LOAD_HINT);
  }
  EACH (j, RUN) store_shared_pack((char *)cell_to_move(me, j), words[j], 4 * WORDS_OF(IN_SIZE), CELL_ALIGNMENT);
  sync_warp();
  EACH (k, RUN) load_shared_pack(words[k], (const char *)cell_of_run(me, k), 4 * WORDS_OF(IN_SIZE), CELL_ALIGNMENT);
}

/* If the kernel GATHERS, where a run's rows are in the input. Such an input is never turned. */
typedef struct run_sources {
  u32 of[GATHERS ? RUN : 1][2];
} run_sources;

#define SOURCE_BYTES (FAR ? SIZE_OF(INDEX) : 4)

/* Rows that do not exist load the run's first again: with a condition each, a run's loads would wait for each other. */
#define REPEATS (GATHERS && SLOTS == 1)

INLINE whole source_of(const run_sources *sources, int k) { return (whole)unpack(sources->of[k], 0, SOURCE_BYTES).low; }

/* Has no condition, so that it can run a step ahead: the positions have slack after their end. */
INLINE run_sources fetch_sources(const worker *me, whole row, int most) {
  run_sources sources = {{{0}}};
  EACH (k, GATHERS ? most : 0) {
    const char *at = me->a->positions + ((i64)LESSER(row, (whole)me->a->rows) + k) * SIZE_OF(INDEX);
    load_global_if(true, sources.of[k], at, SOURCE_BYTES, HINT_NONE);
  }
  return sources;
}

INLINE void load_row(const worker *me, bool wanted, u32 *words, const char *at) {
  if (!SPREAD) load_input(me->a, wanted, words, at, WIDE * IN_SIZE, ROW_ALIGNMENT, IN_TURNED ? HINT_NONE : LOAD_HINT);
  EACH (w, SPREAD ? WIDE : 0) {
    load_input(me->a, wanted && is_within_row(me, w), words + w * WORDS_OF(IN_SIZE),
               at + column_offset(&me->a->in, w, IN_SIZE), IN_SIZE, ALIGNMENT_OF(IN), HINT_NONE);
  }
}

/* Runs have at most `most` rows, and those that do not exist become the identity if the kernel PADS. A few are not
 * worth a turn. */
INLINE void load_run(const worker *me, segment_run r, const run_sources *sources, bool straight, int most, bundle *x) {
  column_side in = column_of(me, &me->a->in, IN_DENSE, IN_SIZE);
  const char *first = in.data + r.row * in.step;
  row_words words[RUN] = {{0}};
  if (IN_TURNED && most == RUN) {
    load_turned(me, in, r, straight, words);
  } else {
    EACH (k, most) {
      const char *at = first + DIRECTION * k * in.step;
      if (GATHERS) at = in.data + (k < r.rows ? source_of(sources, k) : REPEATS ? source_of(sources, 0) : 0) * in.step;
      load_row(me, REPEATS || k < r.rows, words[k], at);
    }
  }
  EACH (k, RUN) {
    bool exists = k < most && (!PADS || k < r.rows);
    EACH (w, WIDE) x[k].of[w] = exists ? accumulate(IN, datum_in_row(words[k], w), r.row + k) : identity();
  }
}

INLINE void store_row(const worker *me, i64 row, const datum *results) {
  column_side out = column_of(me, &me->a->out, false, OUT_SIZE);
  char *at = out.data + row * out.step;
  if (!me->has_column) return;
  if (OUT_VECTORS) {
    u32 words[WORDS_OF(WIDE * OUT_SIZE)] = {0};
    EACH (w, WIDE) pack_datum(words, w, OUT_SIZE, results[w]);
    store_pack(at, words, WIDE * OUT_SIZE, VECTOR_BYTES, STORE_HINT);
  } else {
    EACH (w, WIDE) {
      if (is_within_row(me, w)) store_datum(at + column_offset(&me->a->out, w, OUT_SIZE), results[w]);
    }
  }
}

/* ---- the tree ---- */

/* Leaves in x[k] the largest subtree that ends there, and so the total of the first `present` in the last. */
INLINE void sweep_up(bundle *x, int count, int present) {
  EACH_LEVEL (half, 1, count) {
    EACH (k, count) {
      if (k % (2 * half) == 2 * half - 1) x[k] = join_if(x[k - half], x[k], k - half + 1 < present);
    }
  }
}

/* Puts `left` before the first `count` of x. It `opens` the run if no rows have come before that yet. */
INLINE void prepend_to(bundle *x, int count, bundle left, bool opens) {
  EACH (k, count) x[k] = join_if(left, x[k], !(EXCLUSIVE && k == 0 && opens));
}

/* Takes the runs' totals, and returns the tree from the start of the lane's segment in this step to the end of its run.
   The left siblings on the way also go before the first `count` of x. */
INLINE bundle scan_runs(bundle total, segment_run r, bool straight, bundle *x, int count) {
  u32 number = r.number;
  EACH_LEVEL (size, 1, SLOTS) {
    if (!straight && !vote(number >= (u32)size)) break;
    bundle left = bundle_of_slot(total, slot_index() - (int)(number % size) - 1);
    if (!(number & size)) continue;
    total = join_if(left, total, r.rows + (int)(number % size) * RUN > 0);
    prepend_to(x, count, left, number % size == 0);
  }
  return total;
}

/* The stack is a binary counter: after n steps, level l holds a subtree of 2^l steps if bit l of n is set. */
INLINE bundle stacked(const worker *me, u32 level) { return me->memory->stack[level][lane_index()]; }

/* `through_run` is what scan_runs returned. */
INLINE void push_step(const worker *me, u32 step, bundle through_run) {
  bundle total = bundle_of_slot(through_run, SLOTS - 1);
  u32 level = 0;
  NO_UNROLL
  for (; step >> level & 1; level++) total = join(stacked(me, level), total);
  me->memory->stack[level][lane_index()] = total;
}

#endif
