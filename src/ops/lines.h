/* Sees the tensors of a scan or a reduction as lines, through packed copies where their layouts do not fold. */
#ifndef SB_OPS_LINES_H
#define SB_OPS_LINES_H

#include "core/context.h"
#include "core/fold.h"

typedef struct line_request {
  const view *out; /* of in's rank, with in's lengths on all axes but those along the lines */
  const view *in;  /* not empty, and with its length settled */
  axis_set along;
  bool is_scan;   /* one axis along, on which out has a stride too */
  bool any_order; /* the operator gives the same bits however a line's elements are ordered */
  folding *order; /* NULL, or gets the walk of the other axes that numbers the lines as o * inner + i */
} line_request;

/* Whether the only loop that numbers lines, with stride `next_line`, is `inner` rather than `outer`. */
static inline bool goes_inside(int64_t next_line, int64_t line_stride) {
  return next_line && (!line_stride || magnitude(next_line) < magnitude(line_stride));
}

/* Walks lines of this length from their ends. */
static inline void flip_side(side *s, int64_t length) {
  s->data += s->axis * (length - 1);
  s->axis = -s->axis;
}

/* `packed_out->data` is NULL if the lines write to `out` itself. Otherwise they write to it, in scratch. */
sb_status fold_lines(sb_context *ctx, const line_request *request, lines *folded, view *packed_out);

/* After the back end has run: brings a packed result to `out`. */
sb_status unpack_lines(sb_context *ctx, const view *out, const view *packed_out);

/* Where `in` is empty, every result is what `op` gives for no elements. Writes those that in's length leaves. */
sb_status fill_empty_lines(sb_context *ctx, const view *out, const view *in, axis_set along, int op);

#endif
