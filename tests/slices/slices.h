/* A scan whose input is a slice at any position, after subtrees that are made up. */
#ifndef SB_SLICES_SLICES_H
#define SB_SLICES_SLICES_H

#include "samebits/partial.h"
#include "support/call.h"
#include "support/random.h"

typedef struct slice {
  call call; /* a scan without lengths */
  int64_t position;
  array subtrees; /* for each line, one accumulator for each set bit of the position, the lowest first */
  sb_partial before;
} slice;

/* Takes over the call, and uploads it. */
slice slice_at(sb_context *ctx, dice *d, call c, int64_t position);
void free_slice(slice *s);

/* A dense scan with random input. */
call dense_scan(dice *d, sb_op op, sb_dtype type, extents shape, int axis, uint32_t flags);

sb_status reduce_own(sb_context *ctx, const slice *s, sb_partial *own);
sb_status issue_slice(sb_context *ctx, const slice *s, const sb_partial *own);

/* Holds a call that returned `issued` to the definition of the tree, in every byte of every buffer. */
void verify_slice(sb_context *ctx, const slice *s, sb_status issued);

#endif
