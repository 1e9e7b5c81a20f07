/* What the planner and the kernels of sort agree on.

   A line is a row or a segment. It is tiny if a warp sorts it by comparing all pairs, short if a block holds it, and
   else long; then it takes one pass through memory for each digit. */
#ifndef SB_KERNELS_SORT_ARGUMENTS_H
#define SB_KERNELS_SORT_ARGUMENTS_H

#include "gpu/kernels/segment_arguments.h"

#define DIGIT_BITS 8
#define DIGIT_VALUES 256
#define MOST_PASSES 8
#define SHORT_CLASSES 3 /* sizes of block */
#define LONG_CLASSES 2  /* segments whose places have 32 bits, and far ones */
#define MOST_PIECES 512 /* in which a tile is written */
#define MARGIN 16       /* slots before a tile in shared memory that a piece may read, */
#define OVERRUN 256     /* and after it */

/* What moves with the keys. */
#define WITH_NOTHING 0
#define WITH_VALUES 1
#define WITH_POSITIONS 2

/* Zero when a sort begins. Each class of long lines has one, and short lines use the first. */
typedef struct sort_ledger {
  u64 long_lines;   /* their number in the high half, and that of their tiles in the low one */
  u32 differing[2]; /* the bits that are not the same in all the keys of some long line */
  u32 short_lines[SHORT_CLASSES];
  u32 tickets[MOST_PASSES];
} sort_ledger;

typedef struct long_line {
  i64 begin, length, first_tile;
} long_line;

typedef struct short_line {
  u64 begin : 48, length : 16;
} short_line;

/* Dense arrays, in which all lines have the places that they have in the input. */
typedef struct sort_arrays {
  char *keys, *values;
} sort_arrays;

typedef struct sort_arguments {
  sort_arrays in, out;
  i64 rows, length;
  i64 kept; /* of each row, and so how far apart they are in `out` */
  size_limit rows_limit, length_limit;
  u64 flip, mask; /* a key is (sort_key() ^ flip) >> low_bit & mask */
  u32 low_bit;
  u32 stage; /* the class of short lines, or the pass over long ones */
  sort_ledger *ledger;

  /* Segments wait in queues, by length. */
  short_line *queues[SHORT_CLASSES];
  u32 longest[SHORT_CLASSES];
  long_line *long_lines;
  u32 *line_of_tile;

  sort_arrays spare[2]; /* between passes; the second may be `out` */
  u32 tile, digits, passes, ahead;
  bool in_place;
  char *bases;  /* where each digit's keys begin: [line][digit][value], zero at first */
  char *states; /* what each tile tells those after it: [tile][value] */

  /* An `out` that is too small to be the second spare still holds the places before `tail_begin`, a tile's first. */
  sort_arrays tail;
  i64 tail_begin;
} sort_arguments;

/* Where segments of one class of long lines are listed. */
typedef struct long_queue {
  sort_ledger *ledger;
  long_line *lines;
  u32 *line_of_tile;
  i64 shorter, longest;
  u32 tile;
} long_queue;

typedef struct tiny_arguments {
  sort_arguments sort;
  segment_arguments segments;
  u32 batch; /* lines to a warp at a time */
  long_queue longs[LONG_CLASSES];
  i64 first, *crossing; /* of a segment_window; see core/sort_task.h */
} tiny_arguments;

typedef struct column_arguments {
  sort_arguments sort; /* without its arrays */
  line_side keys, sorted, moved, values;
  divisor inner;

  /* Where an output turns, a block takes a patch of lines: 2^tall_log in `inner`, by 2^broad_log in `outer`. */
  i64 outer;
  u32 tall_log, broad_log;
  bool inner_first; /* blocks go that way, and else along `outer` */
  divisor patches;  /* in the way that they go */
} column_arguments;

#endif
