/* Evaluates a formula. Setting: KIND. A warp takes adjacent indices, so that a thread's searches after its first are
   short. */
#include "gpu/kernels/formula_arguments.h"
#include "gpu/kernels/report.h"

KERNEL(formula_arguments, 1) {
  i64 count = limited(args.count, &args.limit) << args.f.team_log, share = args.items * LANES;
  NO_UNROLL
  for (i64 first = ((i64)block_index() * WARPS + warp_index()) * share; first < count;
       first += (i64)block_count() * WARPS * share) {
    i64 bad =
        evaluate_formula(KIND, &args.f, first + lane_index(), first + share < count ? first + share : count, LANES);
    if (bad >= 0) note_bad(&args.report, bad);
  }
  if (args.report.lowest_bad && block_count() == 1) { /* which saves a small call its second launch */
    sync_block();
    if (thread_index() == 0) report(&args.report);
  }
}
