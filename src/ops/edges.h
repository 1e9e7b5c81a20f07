/* Checks the edges that a caller asks for, and describes them for a task. */
#ifndef SB_OPS_EDGES_H
#define SB_OPS_EDGES_H

#include "core/error.h"
#include "element/bins.h"

/* Both complete a binning that has its `count`, whatever the thread's floating-point modes. */
sb_status make_even_bins(binning *bins, double low, double high);
sb_status make_given_bins(binning *bins, const double *edges);

#endif
