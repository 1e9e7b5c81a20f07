/* Runs after a kernel of several blocks that looks for bad indices. */
#include "gpu/kernels/report.h"

KERNEL(report_arguments, 1) {
  if (thread_index() == 0) report(&args);
}
