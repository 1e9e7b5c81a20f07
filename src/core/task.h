/* What ops/ hands to a back end. A task is checked, folded and never empty; its strides are in bytes. No address that
   it describes overflows, and an output overlaps an input only where a task says so, and then element for element. */
#ifndef SB_CORE_TASK_H
#define SB_CORE_TASK_H

#include "core/dtype.h"
#include "element/limit.h"

enum { MAX_RANK = 64 };

/* One side of a scan or a reduction: element (o, p, i) is at data + o * outer + p * axis + i * inner. */
typedef struct side {
  char *data;
  sb_dtype type;
  int64_t outer, axis, inner;
} side;

/* outer x inner lines of `length` input elements each, combined in rising p. Of the two axes that number the lines,
   `inner` has the smaller stride in the input of a reduction or the output of a scan, where neither stride is negative
   and 0 counts as the largest. One such axis alone is `inner` if that stride is smaller than the line's own, or the
   line has one element, and else `outer`; so rows have inner == 1 unless they are numbered by two axes. An axis of
   length 1 has strides 0. Any other stride may be negative, or zero in the input. */
typedef struct lines {
  int64_t outer, length, inner;
  side out, in;
  /* At most one of these is set. It cuts every line, or keeps the first lines in the order o * inner + i. With the
     second, the caller's axis 0 is outermost, and the strides of `outer` and `inner` may be of any size and sign. */
  size_limit length_limit, lines_limit;
} lines;

/* A reverse scan arrives as a forward one whose axis strides are negated. `out` may be `in`. */
typedef struct scan_task {
  lines lines;
  int op;
  bool exclusive;     /* out[p] combines in[0..p), and out[0] is empty_result() */
  int64_t out_length; /* lines.length, or one more for an exclusive scan that also gives the total */
  bool reversed;      /* then a length_limit drops the first positions of both sides, not the last */
  /* For lines that go on from others: the subtrees to their left, the nearest first, as a dense array on the device of
     (carry_count, outer, inner) accumulators. Each result r becomes op(carry, r), for each carry in turn; an exclusive
     scan's first result starts as the first carry. With carries, the lines have no limit. */
  const char *carries;
  int carry_count;   /* at most 64 less the bits of lines.length, as in any tree */
  double call_bytes; /* 0, or what a call of several tasks reads and writes in all, which decides what stays in cache */
} scan_task;

/* lines.out.axis is 0. With OP_ARGMIN or OP_ARGMAX, out is i32 or i64 and gets p. Where a length_limit leaves
   nothing, out gets -1 for those two and empty_result() for the others. */
typedef struct reduce_task {
  lines lines;
  int op;
} reduce_task;

/* A nest of `rank` loops, the last innermost, that steps through several operands at once. Axes are sorted by the
   falling stride of operand 0, which is never negative, and merged where all operands allow it. The rank is at least 1,
   and no axis has length 1 unless it is the only one; then its strides are 0. */
enum { LOOP_OPERANDS = 4 };
typedef struct loop {
  int rank;
  int64_t shape[MAX_RANK];
  int64_t strides[LOOP_OPERANDS][MAX_RANK];
} loop;

/* Copy, and fill as a copy from one element. Equal types mean that bits are moved; other types, convert(). Opaque
   elements arrive as numbers, with one more axis if need be. `out` may be `in` only if no bit changes. */
enum { COPY_OUT, COPY_IN };
typedef struct copy_task {
  loop loop;
  char *out;
  const char *in;
  sb_dtype out_type, in_type;
  size_t host_bytes; /* if not 0, `in` is this many bytes of the host's memory, valid only during the call */
} copy_task;

typedef struct addend {
  const char *data;
  sb_dtype type;
  const int64_t *strides; /* one for each axis of the task's loop */
} addend;

/* The loop has the output alone, as operand 0. Any of the inputs may be the output. */
typedef struct add_n_task {
  loop loop;
  char *out;
  sb_dtype out_type;
  int64_t count; /* at least 1 */
  const addend *inputs;
} add_n_task;

/* At each point of the loop: read an index, and move `width` adjacent bytes from params + row * row_stride to out.
   GATHER_POSITION counts the flat position in the caller's indices, from `first_position`; it is not in bytes. A width
   of 0 asks only for the check of the indices, and then out and params may be NULL. With a width of 1 or more, so may
   params if rows is 0. */
enum { GATHER_OUT, GATHER_PARAMS, GATHER_INDICES, GATHER_POSITION };
typedef struct gather_task {
  loop loop;
  char *out;
  const char *params, *indices;
  int64_t first_position;
  sb_dtype index_type; /* SB_I32 or SB_I64 */
  int64_t width, rows, row_stride;
  int mode;
  bool has_gaps;         /* the rows that no index names may not exist */
  bool lists_rows;       /* the indices mostly rise, and none is bad */
  bool follows_sort;     /* the indices permute each line */
  bool lacks_room;       /* the call already holds all the scratch that it may */
  int64_t *first_bad;    /* NULL, or on the device: gets the lowest bad position or -1, in every mode */
  size_limit rows_limit; /* where it leaves no row, clamping and wrapping read zeros */
  size_limit axis_limit; /* cuts the loop's `limited_axis`, which rises through axis 0 of indices, even if out falls */
  int limited_axis;
} gather_task;

#endif
