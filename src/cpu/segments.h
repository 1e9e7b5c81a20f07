/* What the segmented operations share. Segments are cut into shares of equal cost, by rows and by number, and columns
   into strips. A thread walks one strip of one share, and takes each segment in one of three ways:

   - Short ones that lie together form a window, for which a kernel is called once.
   - One that is longer than a window is swept alone, as the lines of a plain scan or reduction.
   - One that is longer than a share is left out. It is swept in pieces, which all threads take. */
#ifndef SB_CPU_SEGMENTS_H
#define SB_CPU_SEGMENTS_H

#include "cpu/listed_rows.h"
#include "cpu/offsets.h"
#include "cpu/reduce.h"
#include "cpu/scan.h"

typedef struct segment_job segment_job;

/* Where some segments lie: the first one's number, its first row, and their strip. */
typedef struct segment_place {
  i64 segment, row, rows, column, columns;
} segment_place;

/* One segment of a scatter, whose pieces are `strips` across. */
typedef struct scattered_segment {
  const segment_job *job;
  segment_place at;
  i64 piece_rows, columns, strips;
  side partials; /* a row for each piece down the segment; no data if that is one */
} scattered_segment;

/* One segment as a plain scan or reduction, or in a scatter. It points into itself, so it cannot be moved. */
typedef struct swept_segment {
  union {
    struct {
      scan_task task;
      scan_job job;
    } scan;
    struct {
      reduce_task task;
      reduce_job job;
    } reduce;
    scattered_segment scatter;
  };
  i64 pieces;
  size_t scratch_bytes; /* 0 unless it is cut into pieces */
  i64 first_item;
} swept_segment;

typedef struct segment_method {
  bool scans;
  void (*do_window)(const segment_job *job, stage *st, const segment_place *at, const ragged_tile *tile);

  /* Sets `pieces`. With `share_rows`, it may cut the segment into pieces, and then sets `scratch_bytes`. */
  void (*plan)(const segment_job *job, const segment_place *at, i64 share_rows, swept_segment *s);
  void (*give_scratch)(swept_segment *s, void *scratch);
  void (*do_pieces)(const swept_segment *s, stage *st, i64 begin, i64 end);
  void (*finish)(const swept_segment *s); /* NULL, or what follows the pieces of a segment that was cut */
} segment_method;

struct segment_job {
  const sb_context *ctx;
  const segment_task *task;
  const segment_method *method;
  offset_list offsets; /* mirrored for a reverse scan, */
  side out, in;        /* and these flipped */
  map_reader reader;
  arithmetic arithmetic;
  element empty;
  i64 columns; /* of the widest strip */
  i64 window_rows, window_segments, batch_segments;
};

sb_status run_segments(sb_context *ctx, const segment_task *task, const segment_method *method);

/* For a task that has a `scatter`, and no segment of dropped updates. */
sb_status scatter_segments(sb_context *ctx, const segment_task *task);

/* Does one strip of the segments from `begin` up to `end`. */
void walk_segments(const segment_job *job, stage *st, i64 begin, i64 end, i64 column);

INLINE block block_in(const side *s, const segment_place *at, i64 row, i64 rows) {
  char *data = s->data + row * s->axis + at->column * s->inner;
  return (block){data, s->type, {1, rows, at->columns}, {0, s->axis, s->inner}};
}

/* Rows of the input where they lie, or gathered into the stage if the task has positions. */
block input_rows(const segment_job *job, stage *st, const segment_place *at, i64 row, i64 rows);

/* A segment's columns as lines. */
lines lines_of_segment(const segment_job *job, const segment_place *at);

#endif
