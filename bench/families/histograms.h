#ifndef SB_BENCH_HISTOGRAMS_H
#define SB_BENCH_HISTOGRAMS_H

enum { FLOAT_REACH = 4 }; /* bins of floats span [-4, 4], and those of integers [0, bins] */

#endif
