/* Folding: walking some axes of several tensors with as few loops as their strides allow. */
#ifndef SB_CORE_FOLD_H
#define SB_CORE_FOLD_H

#include "core/view.h"

typedef uint64_t axis_set; /* bit a is axis a */

static inline axis_set all_axes(int rank) { return rank == MAX_RANK ? ~(axis_set)0 : ((axis_set)1 << rank) - 1; }

/* Lists the lengths of the axes that are not `along`, and returns their number. */
static inline int drop_axes(const int64_t *shape, int rank, axis_set along, int64_t *short_shape) {
  int kept = 0;
  for (int a = 0; a < rank; a++) {
    if (!(along >> a & 1)) short_shape[kept++] = shape[a];
  }
  return kept;
}

/* Lists them, rising, and returns their number. */
static inline int list_axes(axis_set axes, int64_t *list) {
  int count = 0;
  for (; axes; axes &= axes - 1) list[count++] = lowest_bit(axes);
  return count;
}

/* Whether no order of a line's elements changes a bit of its result, of `type`. Stored partials depend on this. */
static inline bool is_exact(sb_op op, sb_dtype type) {
  return op < FIRST_DEFINED && (op == SB_MIN || op == SB_MAX || type == SB_BOOL || IS_INTEGER(type));
}

/* What axes are sorted by. Less 1, so that a stride of 0 wraps round to the largest. */
static inline uint64_t coarseness(int64_t stride) { return (uint64_t)magnitude(stride) - 1; }

/* An order in which to walk axes, outermost first. Axes of length 1 are left out. */
typedef struct folding {
  int count;
  struct folded_axis {
    int axis;
    bool backward; /* walked from its end */
    bool joins;    /* makes one loop with the axis before it */
    int64_t length;
  } axes[MAX_RANK];
} folding;

/* Orders the `chosen` axes by falling stride of `lead`, 0 first, and walks each the way that its memory rises. With no
   `lead`, keeps the row-major order. All axes join until `admit` says otherwise. */
void order_axes(folding *f, const int64_t *shape, axis_set chosen, const int64_t *lead);

/* Walks axis 0 forward and outermost, if it is among the axes, so that a length keeps the front of the walk. */
void put_axis_0_first(folding *f);

/* Keeps apart the axes that these strides cannot walk as one. Call it for each tensor. */
void admit(folding *f, const int64_t *strides);

/* The number of loops; 0 if there is one element. */
int count_loops(const folding *f);

/* These two write one entry a loop, and at least one. folded_strides returns the offset of the walk's first element. */
int folded_shape(const folding *f, int64_t *shape);
int64_t folded_strides(const folding *f, const int64_t *strides, int64_t *folded);

/* The other way: gives the axes of `f` dense strides in `v`, the innermost `stride`. Returns the stride of what would
   come outside them. */
int64_t lay_densely(view *v, const folding *f, int64_t stride);

/* A copy of the lines' input to their output. */
void copy_of_lines(const lines *l, copy_task *copy);

/* Inputs are interleaved if they are alike, evenly spaced by less than `near` bytes, and have nothing between them.
   Returns their spacing, or 0 if they are not. */
int64_t interleaved_spacing(const add_n_task *task, int64_t near);

/* Turns a copy's opaque elements into the widest words that their addresses allow, along one more axis. `step` is 1 if
   the input has a word for each, and 0 if one word serves all. */
void split_into_words(copy_task *task, int64_t step);

#endif
