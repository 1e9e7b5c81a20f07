/* The steps of sb_scan, for the scan of a slice. */
#ifndef SB_OPS_SCAN_H
#define SB_OPS_SCAN_H

#include "ops/lines.h"

typedef struct scan_call {
  int axis; /* not negative, once checked */
  sb_op op;
  uint32_t flags;
  view out, in, packed_out;
} scan_call;

/* Takes the first three fields as the caller gave them, and sets `out` and `in`. */
sb_status check_scan(sb_context *ctx, scan_call *c, const sb_tensor *out, const sb_tensor *in);

/* A task without carries, for an input that is not empty; unpack_lines must follow it. `order` is a line_request's. */
sb_status fold_scan(sb_context *ctx, scan_call *c, scan_task *task, folding *order);

/* All that follows the checks. */
sb_status run_scan(sb_context *ctx, scan_call *c);

#endif
