/* What planners and kernels agree on: the structs that are passed, and the values of the settings. */
#ifndef SB_KERNELS_ARGUMENTS_H
#define SB_KERNELS_ARGUMENTS_H

#include "element/limit.h"

#define VECTOR_BYTES 16 /* the widest access */
#define SECTOR_BYTES 32 /* the least that memory moves */

/* Comes first in the arguments of a kernel that may read a map. launch() puts the words there. */
#ifdef MAP_WORDS
#define MAP_FIELD i64 map[MAP_WORDS];
#else
#define MAP_FIELD
#endif

/* The settings IN and OUT give a user's struct with the alignment of its elements. SB_BYTES(size) has alignment 1. */
#define STRUCT_TYPE(size, alignment) ((alignment) << 16 | (size))
#define IS_STRUCT(type) ((type) >> 16 != 0)
#define BYTES_OF(type) (IS_STRUCT(type) ? (type)&0xffff : SIZE_OF((type)&15))
#define ALIGNMENT_OF(type) (IS_STRUCT(type) ? (type) >> 16 : BYTES_OF(type) >> IS_COMPLEX(type))
#define IS_PACKABLE(size) (VECTOR_BYTES % (size) == 0) /* so that a vector holds whole elements */

/* Division by multiplication, for dividends below 2^63, or below 2^31 with `narrow_magic`. */
typedef struct divisor {
  u64 value, magic;
  u32 narrow_magic, shift;
} divisor;

/* ---- scan and reduce; tile.h draws the picture ---- */

/* How one side's elements travel between memory and a thread. */
#define MOVE_EACH 0    /* one at a time: any strides */
#define MOVE_FORWARD 1 /* a run is an aligned vector */
#define MOVE_BACK 2    /* the same, with falling addresses */
#define MOVE_ACROSS 3  /* a thread's adjacent lines are an aligned vector */
#define MOVE_STAGED 4  /* a warp's elements are one dense piece at any address, which turns in shared memory */

/* How a column of a tile finds its line. */
#define LINES_FLAT 0    /* one axis numbers the lines; its stride is `inner` */
#define LINES_NESTED 1  /* two do, and a strip may cross from one outer index to the next */
#define LINES_NARROW 2  /* a strip is all the lines of one outer index */
#define LINES_CROSSED 3 /* as NESTED, but the next strip has the same lines of the next outer index */

#define SLOT_RADIX_LOG 3
#define MOST_CARRIES 31 /* a line has fewer than 2^31 tiles */
#define STACK_DEPTH 20  /* a block of a reduction takes fewer than 2^20 steps */

typedef struct line_side {
  char *data;
  i64 outer, axis, inner; /* strides in bytes */
  i64 length;
} line_side;

typedef struct line_arguments {
  MAP_FIELD
  line_side in, out;
  i64 lines;
  divisor inner, strips;
  divisor outer; /* for LINES_CROSSED */
  u32 span_log;  /* short lines: each takes 2^span_log rows of a tile */
  u32 down;      /* long lines: tiles to a line */
  u32 tiles, epoch;
  u32 chunks, chunk_tiles; /* reduce: blocks to a line, and tiles to a block, a power of two */
  u32 most_blocks;         /* reduce: lines are not cut into more */
  bool reversed;
  size_limit length_limit, lines_limit;
  u32 *counters;
  u64 *slots;
  char *partials;
  const char *carries; /* scan: as in its task */
  u32 carry_count;
} line_arguments;

/* Few enough chunks that one block joins them quickly, and enough to keep every processor busy. */
INLINE void cut_into_chunks(line_arguments *a) {
  u32 most = a->strips.value < a->most_blocks ? a->most_blocks / (u32)a->strips.value : 1, chunk_log = 0;
  while (chunk_log < STACK_DEPTH - 1 && (a->down - 1) >> chunk_log >= most) chunk_log++;
  a->chunk_tiles = 1u << chunk_log;
  a->chunks = ((a->down - 1) >> chunk_log) + 1;
}

/* ---- copy, add_n and gather: one item for each point of a nest of loops ---- */

typedef struct walk_axis {
  divisor length;
  i64 strides[4];
} walk_axis;

/* Axes come last in a struct, and a launch passes only the RANK that the kernel has. At most 60 axes are longer than
   1, and a planner may add one. */
#ifdef RANK
#define WALK_AXES RANK
#else
#define WALK_AXES 61
#endif

#define SOURCE_VALUE 0 /* the element is in the arguments */
#define SOURCE_STILL 1 /* one element serves a whole pack */
#define SOURCE_PACK 2  /* an aligned vector */
#define SOURCE_EACH 3

typedef struct copy_arguments {
  MAP_FIELD
  char *out;
  const char *in;
  element value;
  i64 items;
  i64 length, in_step; /* of the last axis, in elements and bytes */
  walk_axis axes[WALK_AXES];
} copy_arguments;

#define INLINE_TABLE_WORDS 64

/* An entry of the table is an address, and unless all inputs are ALIKE, a type and RANK strides. */
typedef struct add_n_arguments {
  char *out;
  i64 items, length;
  u32 count, groups; /* of the inputs, and of the groups in a part */
  const i64 *table;
  i64 inline_table[INLINE_TABLE_WORDS];
  walk_axis axes[WALK_AXES];
} add_n_arguments;

/* What tells one call that checks indices from another. */
typedef struct index_check {
  i64 number; /* among those of its context, from 1 */
  i64 rows;
  u64 call, explain; /* the host's addresses of its name and of its `explanation` */
} index_check;

/* In the host's memory. A report waits there while published != taken, and later ones are dropped. */
typedef struct mailbox {
  u32 claimed, published; /* written by the device */
  u32 taken;              /* written by the host */
  i64 position;
  index_check check;
} mailbox;

typedef struct report_arguments {
  u64 *lowest_bad; /* NULL, or gets the complement of the lowest bad position; 0 is none */
  i64 *first_bad;  /* or NULL */
  mailbox *box;    /* or NULL */
  index_check check;
  size_limit rows_limit;
} report_arguments;

typedef struct gather_arguments {
  char *out;
  const char *params, *indices;
  i64 items, rows, row_stride, first_position;
  i64 columns;             /* of all strips, or the words of a row that moves in packs */
  size_limit axis_limit;   /* of `items` */
  i64 axis_scale;          /* its scale for CUT_AXIS alone */
  report_arguments report; /* its rows_limit is always set */
  walk_axis axes[WALK_AXES];
} gather_arguments;

#define WRITE_BYTES 4000 /* arguments are limited to 4096 bytes */

typedef struct write_arguments {
  char *to;
  u32 bytes;
  u8 data[WRITE_BYTES];
} write_arguments;

#endif
