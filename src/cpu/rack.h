/* A call of an operator's loop must be long to be quick, but the low levels of a tree combine only a few neighbours.
   So lines are cut into stretches of RACK_HEIGHT rows, which are subtrees, and those are stood side by side, the
   longest first. Shelf r then holds row r of every stretch that has one, with no gap, and one call serves them all. */
#ifndef SB_CPU_RACK_H
#define SB_CPU_RACK_H

#include <stdalign.h>

#include "core/definitions.h"
#include "core/integers.h"
#include "cpu/tuning.h"

/* A line or a part of one, and where their results go. */
typedef struct stretch {
  const char *from;
  char *to;
  i64 rows;
} stretch;

typedef struct rack {
  const defined_operator *op;
  i64 columns, row_bytes;
  int height; /* a power of two: less than RACK_HEIGHT if all stretches are short */
  int count;
  stretch stretches[RACKED_LINES + RACK_BYTES / 4 / RACK_HEIGHT];

  /* Shelves lie in the order of their numbers' reversed bits. That keeps together those which one level treats alike.
   */
  char *shelves[RACK_HEIGHT]; /* by number */
  int filled[RACK_HEIGHT];    /* how many rows each holds */
  alignas(CACHE_LINE) char memory[RACK_BYTES];
} rack;

/* Takes 1 to RACKED_LINES lines, none of them empty, whose rows are `pitch` apart. Each stretch of a line has its `to`
   `advance` bytes after that of the one before. */
void fill_rack(rack *r, const stretch *lines, int count, i64 pitch, i64 advance, i64 ahead);

/* These use up the rack. They write the dense scan, or the total, of each stretch to its `to`. */
void scan_rack(rack *r);
void reduce_rack(rack *r);

#endif
