/* The steps from which each operation draws its random calls. */
#ifndef SB_HARNESS_DRAFT_H
#define SB_HARNESS_DRAFT_H

#include "harness/cases.h"
#include "harness/layouts.h"
#include "harness/shapes.h"
#include "harness/values.h"
#include "reference/number.h"

sb_dtype draw_type(dice *d);
sb_dtype draw_real_type(dice *d);
sb_dtype draw_moved_type(dice *d); /* opaque ones too */
sb_dtype draw_index_type(dice *d);
sb_dtype draw_source_type(dice *d, sb_dtype out, bool is_copy); /* one that converts to `out` */

/* An operator, and types that it can combine. */
void draw_combining_family(dice *d, family *f);

/* Real numbers in, and positions or counts out. */
void draw_finding_family(dice *d, family *f);

/* A call in the making. */
typedef struct draft {
  dice *d;
  const family *f;
  int64_t elements;
  layout_plan plan;
  dice mood;
  call call;
} draft;

/* These return a pointer that is valid until the next array is added. The first one's array is full of junk. */
array *put_drawn(draft *t, int place, sb_dtype type, extents shape);
array *add_output(draft *t, extents shape);
array *add_input(draft *t, sb_dtype type, extents shape, line_order order, bool in_place);

#define UNORDERED ((line_order){0, 1, 1})
line_order order_along(const extents *shape, int axis);

int either_sign(dice *d, int axis, int rank);
extents draw_any_shape(draft *t, int *axis); /* as draw_shape, or of rank 0 */

/* Sets the call's reduced axes: mostly `axis`; else all, or any set in any order. */
void draw_axes(draft *t, int rank, int axis);

/* For `most` entries: negative, 0, 1, inside, equal or beyond. */
int64_t draw_length(dice *d, int64_t most);

/* Sometimes gives the array at `place` a length; and sometimes gives an output the length that governs it. */
void maybe_limit(draft *t, int place);
void maybe_follow(draft *t, int output, buffer *length);

/* Room for a result of `needed` entries, of `most` that there could be: none, too little, just enough or more. */
int64_t draw_capacity(dice *d, int64_t needed, int64_t most);

/* Mostly adds a count. Returns its buffer, or NULL. */
buffer *maybe_count(draft *t);

#endif
