/* What the planner and the kernels of top-k agree on. */
#ifndef SB_KERNELS_TOP_ARGUMENTS_H
#define SB_KERNELS_TOP_ARGUMENTS_H

#include "gpu/kernels/arguments.h"

#define LANE_KEYS_LOG 4 /* a lane's part of a cell, and so the smallest cell */
#define MOST_TOP_LEVELS 10
#define THREAD_WINNERS 2 /* k is at most this many for each thread of top_pick */
#define TOP_DIGIT_BITS 8
#define TOP_DIGITS (1 << TOP_DIGIT_BITS)

/* Level 0 is the keys. Each later one has the best score of every cell of the one before. */
typedef struct top_level {
  char *data;
  i64 length, pitch; /* of a row, in elements */
  u32 cell_log;
} top_level;

typedef struct top_cells_arguments {
  top_level in, out;
  divisor row_cells;
  i64 cells;
  u64 turn; /* makes a score of a key */

  /* With STRIDED: */
  line_side keys;
  divisor inner;
  u32 lanes_log; /* that share a cell */
} top_cells_arguments;

typedef struct top_pick_arguments {
  char *values, *positions;
  i64 rows;
  u64 turn;
  u32 k, position_size, last_level;
  top_level levels[MOST_TOP_LEVELS];

  /* With STRIDED, these tell where the rows of level 0 and of the outputs lie. */
  line_side keys, best, places;
  divisor inner;
} top_pick_arguments;

typedef struct top_split_arguments {
  const char *keys;
  char *values, *positions;
  u64 turn;
  u64 length, k;
  u32 position_size;
  u32 chunks, chunk; /* blocks to a row, and keys to a block: whole tiles */
  u32 pass;
  char *counts;  /* TOP_DIGITS amounts for each row and each byte of a key; zeros at first */
  char *tallies; /* two for each block */
} top_split_arguments;

#endif
