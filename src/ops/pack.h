/* Packed copies in scratch, for layouts that do not fold into the loops that a task has. */
#ifndef SB_OPS_PACK_H
#define SB_OPS_PACK_H

#include "core/context.h"
#include "core/fold.h"

/* A dense view of new scratch. `shape` is borrowed, and has no 0. */
sb_status make_scratch(sb_context *ctx, sb_dtype type, const int64_t *shape, int rank, view *made);

/* Scratch in the shape and type of `like`, which is not empty. It is dense in the order of `outer` and then `inner`,
   which together hold all axes. */
sb_status make_scratch_like(sb_context *ctx, const view *like, const folding *outer, const folding *inner, view *made);

/* The same with in's elements in it. A mapped input is only laid out anew, and then `in` is no longer valid. */
sb_status pack_input(sb_context *ctx, const view *in, const folding *outer, const folding *inner, view *packed);

/* Whether the row-major walk of `axes` is one loop, and if so its stride. */
bool folds_in_order(const view *v, axis_set axes, int64_t *step);

/* Makes it so: if need be, `v` becomes a view of a packed copy. */
sb_status fold_in_order(sb_context *ctx, view *v, axis_set axes, int64_t *step);

/* The same for all axes, as a task's strand. */
sb_status fold_to_strand(sb_context *ctx, view *v, strand *folded);

static inline strand strand_of(const view *vector) {
  return (strand){vector->data, vector->type, vector->count, vector->strides[0]};
}

/* With no output yet. */
static inline lines line_of(const strand *s, size_limit limit) {
  return (lines){1, s->length, 1, .in = {s->data, s->type, 0, s->step, 0}, .length_limit = limit};
}

/* Finds a walk of `axes` in at most `loops` loops that suits all the views and their lengths, as near as may be to the
   order of the first in memory. Any of them may become a view of a packed copy, an output too. */
sb_status fold_together(sb_context *ctx, view *const *views, int count, axis_set axes, int loops, folding *f);

/* Axis 0 gives the rows, and `columns` has one loop. */
static inline side matrix_of(const view *v, const folding *columns) {
  side s = {NULL, v->type, 0, v->strides[0], 0};
  if (v->count) s.data = v->data + folded_strides(columns, v->strides, &s.inner);
  return s;
}

/* After the back end has written to `written`: brings the result to `out`, unless it is there. */
sb_status unpack(sb_context *ctx, const view *out, const view *written);

#endif
