/* The segments that offsets make: n + 1 offsets, or (n, 2) begins and ends. */
#ifndef SB_REFERENCE_OFFSETS_H
#define SB_REFERENCE_OFFSETS_H

#include "support/array.h"

/* How many segments count by the array's length, and how many of its elements those use. */
int64_t counted_segments(const array *offsets);
int64_t counted_offsets(const array *offsets);

int64_t first_bad_offset(const array *offsets, int64_t rows); /* or -1 */

int64_t segment_begin(const array *offsets, int64_t s);
int64_t segment_end(const array *offsets, int64_t s);

#endif
