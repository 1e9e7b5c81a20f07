/* What planners agree on with the two kernels that keep a large table in shared memory: histogram and search. */
#ifndef SB_KERNELS_TABLE_ARGUMENTS_H
#define SB_KERNELS_TABLE_ARGUMENTS_H

#include "element/bins.h"
#include "gpu/kernels/arguments.h"

/* What the table of a histogram holds. */
#define TABLE_BINS 0   /* a counter for every bin of a group's lines */
#define TABLE_WINDOW 1 /* the same for some of the bins; other blocks read the same values for the rest */
#define TABLE_BYTES 2  /* a counter for every value of a one-byte type, put into bins at the end */
#define TABLE_CACHE 3  /* counters for the bins that come first; all others are counted in the output itself */
#define TABLE_LOOKUP 4 /* TABLE_BINS for a one-byte type, with a list of each value's bin; a spare one is for none */

#define BYTE_VALUES 256

/* How a job numbers its elements. */
#define GROUP_SINGLE 0  /* it has one line */
#define GROUP_ROWS 1    /* whole lines, one after the other */
#define GROUP_COLUMNS 2 /* one position of all its lines, and then the next */

/* A job is one window of the bins, for one chunk of the positions of a group of lines that are adjacent in `inner`.
   A STACKED job is all the lines of several outer indices, each of which is a layer. */
typedef struct histogram_arguments {
  MAP_FIELD
  line_side in, out; /* out.axis is from bin to bin */
  i64 outer, inner;
  size_limit length_limit, lines_limit;
  binning bins;
  f64 grid_low, grid_high; /* of the even cells through which given edges are found */
  divisor period;          /* the elements of a row, or the lines of a group */
  i64 groups;              /* for each outer index */
  u32 group_lines, chunks, least_chunk, windows, window_bins, copies_log;
  u64 *count;
  report_arguments report;
  divisor layer_elements, layer_lines;
  u32 layers; /* of a job */
} histogram_arguments;

typedef struct search_arguments {
  line_side out, sorted, queries;
  i64 count; /* of queries */
  divisor queries_each;
  size_limit length_limit, queries_limit;
  bool right;
} search_arguments;

#endif
