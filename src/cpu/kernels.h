/* The kernels of one instruction set. They work on what fits in cache, and know nothing of threads or layouts. */
#ifndef SB_CPU_KERNELS_H
#define SB_CPU_KERNELS_H

#include "core/definitions.h"
#include "core/error.h"
#include "cpu/block.h"

enum { TYPE_COUNT = TYPE_C128 + 1, OP_COUNT = OP_XOR + 1 /* of those with combiners */, WIDEST_VECTOR = 64 };

/* The subtrees to the left of some results: for each bit of `levels`, lowest first, the `period` bytes at
   rows + bit * period, repeated along the results. */
typedef struct left_subtrees {
  const char *rows;
  i64 period;
  u64 levels;
} left_subtrees;

#define NO_SUBTREES \
  { "", 0, 0 }

/* How the scan of a tile leaves its results. */
typedef enum scan_finish {
  UNJOINED, /* for `join` to finish, and a must for rows narrower than a vector; dense, and may spill a vector */
  JOINED,   /* as after `join`; a single column needs a period of one vector */
  STREAMED, /* the same, but whole vectors go past the cache, and so must be aligned */
  SHIFTED,  /* the same at any word, for one line of whole groups; only with streaming, and vectors of over 16 bytes */
} scan_finish;

typedef struct scan_target {
  char *data;
  i64 batch_stride, pitch; /* columns are adjacent, and so are the rows of a single column */
  scan_finish finish;
  left_subtrees left;
  char *total; /* NULL, or gets the tile's last row before any join; then the rows are at least GROUP, and a power of
                  two */
} scan_target;

/* Many segments of one tile, whose columns are adjacent. Segment s has the rows from bounds[s * step] up to the next
   bound, and `origin` is the number of the row at `data`. Unlike the others, kernels for segments read beyond their
   tile: whole vectors of every row, and SEGMENT_SLACK bytes after a single column. */
enum { SEGMENT_SLACK = 8 * WIDEST_VECTOR };
typedef struct ragged_tile {
  const char *data;
  i64 origin, columns, pitch, ahead;
  const i64 *bounds;
  i64 count, step;
  element empty; /* the result of no rows */
} ragged_tile;

/* The kernels of one operator on one type of at least 4 bytes.

   A tile is a block of that type whose columns are adjacent, or, if it has only one column, whose rows are. Kernels
   read nothing outside it, but prefetch `ahead` bytes beyond each read. */
typedef struct combiner {
  /* The inclusive scan of each line. The target may be the tile, unless it is UNJOINED. */
  void (*scan)(const scan_target *target, const block *tile, i64 ahead);

  /* The tree of each line, densely. May write a vector beyond the end. */
  void (*reduce)(char *out, const block *tile, i64 ahead);

  /* Combines `in` with the subtrees to its left, and makes NaNs canonical. `out` may be `in`. */
  void (*join)(char *out, const char *in, i64 bytes, const left_subtrees *left);

  /* For sums: the tree of 1 to GROUP arrays, with canonical NaNs. `out` may be one of them. */
  void (*add)(char *out, const char *const *in, int count, i64 bytes, i64 ahead);

  /* For sums of real floats: the tree of each GROUP rows of `factors` times `others`, which lie alike, densely. A
     single column is dense, in whole groups of vectors; otherwise there is one batch, whose rows are whole vectors. */
  void (*fold_products)(char *out, const block *factors, const char *others, i64 ahead);

  /* For min and max: `totals` is the reduction of a tile whose first row has position `first`. Where that is 0, or a
     line's total beats its `best`, sets `best`, and sets `where` to the first position that holds it. */
  void (*locate)(char *best, i64 *where, const char *totals, const block *tile, i64 first);

  /* A dense row for each segment, with canonical NaNs. May write a vector beyond the end. */
  void (*reduce_segments)(char *out, const ragged_tile *tile);

  /* A dense row for each of the tile's, with canonical NaNs. Writes junk between segments, and up to a row and
     SEGMENT_SLACK bytes beyond the last. */
  void (*scan_segments)(char *out, const ragged_tile *tile, bool exclusive);

  /* For min and max: the first row that holds each of the `totals` from reduce_segments, or -1. */
  void (*locate_segments)(i64 *where, const char *totals, const ragged_tile *tile);
} combiner;

/* Rows of so few columns share a narrow combiner's vectors, if their tile is dense. */
INLINE bool is_thin(i64 columns, i64 vector_bytes) { return columns > 1 && columns <= lesser(vector_bytes / 4, 8); }

/* Makes an array of an operator's results final, in place. */
typedef void tidier(char *data, i64 bytes, const defined_operator *op);

/* An operator without a combiner; see cpu/looped.h. */
typedef struct looped_operator {
  const defined_operator *definition;
  tidier *tidy;
} looped_operator;

typedef void converter(char *restrict out, const char *restrict in, i64 count);

/* Column i is the adjacent elements from in + offsets[i] on. It goes to place i of rows that are `pitch` apart. */
typedef struct column_strip {
  char *out;
  const char *in;
  const i64 *offsets;
  i64 pitch, rows, columns;
} column_strip;

enum { WIDEST_PICKED_LINE = 4 * WIDEST_VECTOR }; /* of the input, in bytes */

/* Each line of the output has `count` adjacent elements, which lie at `sources` from the start of its line of `in`. */
typedef struct picked_lines {
  char *out;
  const char *in;
  const i64 *sources;
  i64 size, count, lines, out_step, in_step;
} picked_lines;

typedef struct kernels {
  const char *name;
  int vector_bytes;
  const combiner *combiners[TYPE_COUNT][OP_COUNT];

  /* For numbers of 1 or 2 bytes. They have only `scan`, `reduce`, `join` and `add`, and a period is always one row. A
     scan is JOINED, but dense, apart from its tile, and may spill a vector. `join` reads whole vectors. */
  const combiner *narrow_combiners[TYPE_COUNT][OP_COUNT];

  /* NULL, or the `scan`, `reduce` and `add` of f32 sums for tiles of f16 and of bf16. A scan's results have the tile's
     type. It is always JOINED, but dense, apart from its tile, and may spill a vector; a period is over half of one. */
  const combiner *half_sums[2];

  looped_operator logsumexp[2];                  /* f32 and f64 */
  tidier *tidy;                                  /* for users' operators */
  const struct classifiers *classifiers;         /* cpu/classifiers.h */
  const struct mappers *mappers;                 /* cpu/mappers.h */
  const struct sorters *sorters;                 /* cpu/sorters.h */
  converter *converters[TYPE_COUNT][TYPE_COUNT]; /* [to][from], for the steps that stage.c takes */

  /* Copies at least a vector of elements of 1, 2, 4 or 8 bytes: the one at `in`, and then those below it. */
  void (*reverse)(char *out, const char *in, i64 bytes, i64 size);

  /* NULL, or move_block for simplified blocks. Does nothing, and returns false, unless it is the faster of the two. */
  bool (*shuffle)(const block *to, const block *from);

  /* May be NULL. Does nothing, and returns false, unless it is faster than moving the elements one by one. */
  bool (*pick_lines)(const picked_lines *l);

  /* NULL, or transposes a strip as wide as strip_width() says. */
  void (*turn_strip)(i64 size, const column_strip *s);

  /* A memcpy that writes past the cache, or NULL. Other threads see its bytes only after `fence`. */
  void (*stream)(char *out, const char *in, i64 bytes);
  void (*fence)(void);
} kernels;

/* The columns that turn_strip takes at once from such a matrix, or 0 if it cannot serve. Wider elements gain
   nothing by it. */
INLINE i64 strip_width(const kernels *k, i64 size, i64 rows, i64 columns) {
  if (!k || !k->turn_strip || size > 2) return 0;
  const i64 lanes = WIDEST_VECTOR >> lowest_bit(size);
  return rows >= lanes ? lesser(columns, lanes / 4) : columns >= lanes ? lanes : 0;
}

/* Whether lines of so few elements are summed faster where they lie than side by side. */
INLINE bool sums_short_lines(const kernels *k, i64 length, int type) {
  return k->vector_bytes == WIDEST_VECTOR && 4 * length * dtype_size(type) > WIDEST_VECTOR;
}

extern const kernels baseline_kernels, avx2_kernels, avx512_kernels;

/* The best kernels that this processor runs and SAMEBITS_ISA allows. */
sb_status choose_kernels(const kernels **chosen);

#endif
