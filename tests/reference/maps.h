/* What an array with maps stands for. Each map's results are worked out whole before the next one's. */
#ifndef SB_REFERENCE_MAPS_H
#define SB_REFERENCE_MAPS_H

#include "support/map.h"

enum { NO_ERROR = -1 };
#define SOME_POSITION INT64_MAX /* of two faults in one call, either may be reported */

/* Joins the position of a bad index, or NO_ERROR, to that of an earlier one. */
static inline int64_t either_fault(int64_t first, int64_t second) {
  return first == NO_ERROR ? second : second == NO_ERROR ? first : SOME_POSITION;
}

/* An array without maps, with the same length. A bad row in SB_INDEX_ERROR mode is joined to `*first_bad`. */
array mapped_values(const array *a, int64_t *first_bad);

#endif
