/* Sums of arrays of integers below 4 bytes, in their own width, which spares add_n the widening of every input. */
#ifndef SB_CPU_NARROW_SUMS_H
#define SB_CPU_NARROW_SUMS_H

#include "cpu/kernels.h"

/* For elements of 1 or 2 bytes. It has only `add`, and a `join` of no more than one period. */
const combiner *narrow_sums(i64 size);

#endif
