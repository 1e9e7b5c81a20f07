/* Counts a checked input of any layout into histograms. A task adds to its output, so counted axes that do not merge
   into one line become lines that share their bins, or tasks of their own, and a dense input needs no copy. */
#ifndef SB_OPS_TALLY_H
#define SB_OPS_TALLY_H

#include "core/context.h"
#include "core/fold.h"

/* `out` has in's axes that are not `counted`, and then the bins. It is zeroed first. `in` is not empty, and its
   length is settled; `out` may be longer along axis 0. */
sb_status tally(sb_context *ctx, const view *out, const view *in, axis_set counted, const binning *bins);

#endif
