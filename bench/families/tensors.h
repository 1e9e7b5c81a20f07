#ifndef SB_BENCH_TENSORS_H
#define SB_BENCH_TENSORS_H

/* Scan and sum run along the middle axis, add_n has `outer` inputs of `length`, and gather takes `parameter` random
   rows of each of the `outer` batches. */
enum { SCAN, SUM, ADD_N, FILL, GATHER };

#endif
