/* The tile that a block of scan or reduce works on: ROWS positions of COLUMNS adjacent lines, called a strip.

       SIDE lanes, of WIDE lines each ->     A thread holds RUNS runs, each RUN positions of WIDE lines. Contiguous
     +--------+--------+                     rows have SIDE = WIDE = 1 and a vector for a run; columns have a vector
     | lane 0 | lane 1 |  RUN rows           for WIDE. Every size is a power of two, so a run, a warp's rows and a
     | lane 2 | lane 3 |                     tile are aligned subtrees of the line.
     |  ...   |  ...   |  RUN_STEP rows
     | lane 0 | lane 1 |  its second run     Lines that fit in a tile are SHORT. Then each is padded to a span of
     |  ...   |  ...   |  WARP_ROWS rows     2^span_log rows, at least RUN, and further strips fill the rows below.
     |     warp 1      |                     They are BRIEF if a span is at most RUN_STEP.

   Two settings are for scans of long columns at odd addresses. If a thread's lines are SPREAD, they are SIDE apart, and
   move by elements. A strip may OVERLAP the next by the lines of one sector of memory; then each sector of a row is
   written whole, by the strip in whose own lines it begins.

   An exact operator needs no subtrees. So a scan of long rows at odd addresses is SKEWED: its tiles start at the
   aligned address before each row, and the first run has positions below 0, which do not exist.
*/
#ifndef SB_KERNELS_TILE_H
#define SB_KERNELS_TILE_H

#include "gpu/kernels/input.h"

#define COLUMNS (SIDE * WIDE)
#define RUN_STEP (LANES / SIDE * RUN)
#define WARP_ROWS (RUNS * RUN_STEP)
#define ROWS (WARPS * WARP_ROWS)
#define ITEMS (RUNS * RUN * WIDE)

/* A thread with one long run of bytes in a short line moves it without a test for each row, unless it is cut. With
   larger elements, the branch costs more than the tests. */
#define HAS_ONE_RUN (SHORT && RUNS == 1 && RUN >= 8 && BYTES_OF(IN) == 1)

/* Where a thread keeps position k of line w in its run j. */
#define ITEM(j, k, w) (((j)*RUN + (k)) * WIDE + (w))

/* A warp's rows take one step for each set bit of its number. With a COSTLY operator, the second half of the warps
   count down, so that the two which share a scheduler have as many steps as any other two. */
INLINE u32 warp_in_tile(void) {
  return COSTLY && WARPS > 2 && warp_index() >= WARPS / 2 ? warp_index() ^ (WARPS / 2 - 1) : warp_index();
}

INLINE u32 first_column(void) { return thread_index() % SIDE * WIDE; }

INLINE u32 place_in_strip(u32 column) { return SPREAD ? column / WIDE + column % WIDE * SIDE : column; }

/* Whether neighbouring groups of `rows` rows belong to the same line. */
INLINE bool joins(const line_arguments *a, u32 rows) {
  if (BRIEF) return rows < RUN_STEP && rows < 1u << a->span_log;
  return !SHORT || rows <= RUN_STEP || rows < 1u << a->span_log;
}

/* A side's stride along the line. Its `way` is 1 or -1 where the settings fix that as one element up or down. */
INLINE i64 step_of(const line_side *side, int way, int size) { return way ? way * size : side->axis; }

typedef struct tile {
  u64 strip; /* the first, if SHORT */
  u32 down;
} tile;

/* Tiles are numbered across all strips and then down, so those that a tile depends on have lower numbers. */
INLINE tile tile_numbered(const line_arguments *a, u32 number) {
  tile t = {(u64)number * (ROWS >> a->span_log), 0};
  if (SHORT) return t;
  t.down = divide_narrow(number, &a->strips);
  t.strip = number - t.down * (u32)a->strips.value;
  return t;
}

#define NESTS (LINES == LINES_NESTED || LINES == LINES_CROSSED)

/* Lines that nest are numbered anew for each run. Unless they are FAR, 32 bits do for that, and for their offsets. */
typedef struct spot {
  amount strip, outer, inner;
  i64 position;
  bool exists; /* the line does */
} spot;

INLINE spot spot_of(const line_arguments *a, tile t, u32 row, u32 column) {
  spot s;
  s.strip = (amount)t.strip + (SHORT ? row >> a->span_log : 0);
  s.position = SHORT ? row & ((1u << a->span_log) - 1) : (i64)t.down * ROWS + row;
  if (LINES == LINES_CROSSED) {
    u32 along = divide_narrow((u32)s.strip, &a->outer);
    s.outer = s.strip - along * (u32)a->outer.value;
    s.inner = along * COLUMNS + column;
    s.exists = s.inner < (amount)a->inner.value;
    return s;
  }
  amount line = s.strip * (COLUMNS - OVERLAP) + place_in_strip(column);
  amount nest = LINES != LINES_NESTED ? 0 : FAR ? divide(line, &a->inner) : divide_narrow((u32)line, &a->inner);
  s.outer = LINES == LINES_NARROW ? s.strip : nest;
  s.inner = LINES == LINES_NARROW ? column : line - nest * (amount)a->inner.value;
  s.exists = LINES == LINES_NARROW ? s.strip < a->strips.value && column < a->inner.value : line < (amount)a->lines;
  return s;
}

INLINE char *line_start(const line_side *side, spot s) {
  amount offset = s.outer * (amount)side->outer + s.inner * (amount)side->inner;
  return side->data + (FAR ? (i64)offset : (i64)(i32)offset);
}

/* How many of a warp's rows, from `s` on, exist. */
INLINE int rows_from(const line_side *side, spot s) {
  i64 left = side->length - s.position;
  if (SHORT) return s.exists ? (int)left : 0;
  return s.exists && left > 0 ? (int)LESSER(left, WARP_ROWS) : 0;
}

typedef struct run {
  char *at;
  i64 position;
  int rows;   /* position + k exists if k < rows */
  int strips; /* if SHORT: in how many strips from this one the thread's line exists */
  int early;  /* if SKEWED: and k is at least this */
} run;

INLINE bool is_whole(run r) { return r.rows >= RUN && !r.early; }
INLINE bool has_row(run r, int k) { return k < r.rows && k >= r.early; }

/* The elements between the start of a line and that of its aligned run. */
INLINE int skew_of(const char *start, i64 step) {
  u32 element = (u32)(u64)start / (u32)(step < 0 ? -step : step);
  return (int)((step < 0 ? ~element : element) % RUN);
}

/* The thread's run that is `below` its first. Unless its lines are SPREAD, that of line 0 serves them all. */
INLINE run run_from(const line_arguments *a, const line_side *side, i64 step, tile t, u32 below, int w) {
  spot s = spot_of(a, t, warp_in_tile() * WARP_ROWS + lane_index() / SIDE * RUN + below, first_column() + w);
  u64 strips = LINES == LINES_NARROW ? a->strips.value - s.strip : ((u64)a->lines - s.inner + COLUMNS - 1) / COLUMNS;
  if (SKEWED) s.position -= skew_of(line_start(side, s), step);
  run r = {line_start(side, s) + s.position * step, s.position, rows_from(side, s), (int)LESSER(strips, ROWS)};
  if (SKEWED && s.position < 0) r.early = (int)-s.position;
  return r;
}

/* Run j, from the thread's first. The way from one to the other is the same for all threads, unless lines nest. */
INLINE run run_after(const line_arguments *a, const line_side *side, i64 step, tile t, run first, int j) {
  if (j && SHORT && NESTS) return run_from(a, side, step, t, j * RUN_STEP, 0);
  int strips = BRIEF ? j * (RUN_STEP >> a->span_log) : SHORT && j > 1 ? j * RUN_STEP >> a->span_log : 0;
  int rows = BRIEF ? 0 : j * RUN_STEP - (strips << a->span_log);
  i64 strip_step = LINES == LINES_NARROW ? side->outer : COLUMNS * side->inner;
  i64 across = BRIEF ? j * ((RUN_STEP >> a->span_log) * strip_step) : strips * strip_step;
  run r = {first.at + (across + rows * step), first.position + rows, first.rows - rows, 0, j ? 0 : first.early};
  if (SHORT && j && strips >= first.strips) r.rows = 0;
  return r;
}

#endif
