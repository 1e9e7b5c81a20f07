/* Sees the tensors of a scan or a reduction as lines, through packed copies where their layouts do not fold. */
#ifndef SB_OPS_LINES_H
#define SB_OPS_LINES_H

#include "core/context.h"
#include "core/fold.h"

typedef struct line_request {
  const view *out; /* of in's rank, with in's lengths on all axes but those along the lines */
  const view *in;  /* not empty */
  axis_set along;
  bool is_scan;   /* one axis along, on which out has a stride too */
  bool any_order; /* the operator gives the same bits however a line's elements are ordered */
} line_request;

/* `packed_out->data` is NULL if the lines write to `out` itself. Otherwise they write to it, in scratch. */
sb_status fold_lines(sb_context *ctx, const line_request *request, lines *folded, view *packed_out);

/* After the back end has run: brings a packed result to `out`. */
sb_status unpack_lines(sb_context *ctx, const view *out, const view *packed_out);

#endif
