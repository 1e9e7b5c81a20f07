#include "mixes.h"

#include <math.h>

#include "data.h"

static int64_t segment_length(const bench_case *c, int64_t segment) {
  switch (c->parameter) {
    case POWER_LAW: return (int64_t)fmin(4e6, 4 / pow(random_fraction(~segment), 1 / 1.1));
    case ONE_HUGE: return segment ? 64 : c->length / 2;
    case MOSTLY_EMPTY: return segment % 8193 == 8192 ? 131072 : 0; /* 2^22 empty ones in 2^26 rows */
    default: return c->parameter;
  }
}

int64_t cut_segments(const bench_case *c, int32_t *offsets) {
  if (!offsets && c->parameter > 0) return (c->length + c->parameter - 1) / c->parameter;
  int64_t count = 0;
  for (int64_t row = 0; row < c->length; row += segment_length(c, count++)) {
    if (offsets) offsets[count] = (int32_t)row;
  }
  if (offsets) offsets[count] = (int32_t)c->length;
  return count;
}
