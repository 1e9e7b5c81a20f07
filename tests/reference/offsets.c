#include "reference/offsets.h"

/* In row-major positions, segment s begins at offset s * step and ends at the next. */
static int64_t step_of(const array *offsets) { return offsets->shape.rank; }
static int64_t all_segments(const array *offsets) { return offsets->shape.lengths[0] - (offsets->shape.rank == 1); }
int64_t counted_segments(const array *offsets) { return counted(offsets, all_segments(offsets)); }

int64_t counted_offsets(const array *offsets) {
  int64_t segments = counted_segments(offsets);
  return segments ? (segments - 1) * step_of(offsets) + 2 : 0;
}

int64_t first_bad_offset(const array *offsets, int64_t rows) {
  long double before = 0;
  for (int64_t i = 0, count = counted_offsets(offsets); i < count; i++) {
    long double offset = number_at(offsets, i);
    if (offset < before || offset > rows) return i;
    before = offset;
  }
  return -1;
}

int64_t segment_begin(const array *offsets, int64_t s) { return (int64_t)number_at(offsets, s * step_of(offsets)); }
int64_t segment_end(const array *offsets, int64_t s) { return (int64_t)number_at(offsets, s * step_of(offsets) + 1); }
