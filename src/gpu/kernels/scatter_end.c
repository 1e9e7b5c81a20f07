/* Hands on what scatter_keys.c found, once the call can no longer be refused. */
#include "gpu/kernels/report.h"
#include "gpu/kernels/scatter_arguments.h"

KERNEL(scatter_findings, 1) {
  if (thread_index()) return;
  if (args.most_bins) *args.count = (i64)*args.most_bins;
  report(&args.report);
}
