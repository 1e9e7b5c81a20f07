/* For tests whose right values are written out. */
#ifndef SB_SUITE_KNOWN_H
#define SB_SUITE_KNOWN_H

#include "suite/groups.h"

/* On both sides of the sizes at which back ends change their method. */
static const int64_t lengths[] = {7, 8, 9, 31, 33, 64, 255, 257, 512, 513, 1025, 4095, 8192, 8193, 16385, 50000};

static inline void check_number(const array *a, int64_t position, long double expected) {
  if (number_at(a, position) == expected) return;
  STOP("element %lld of %lld is %Lg, not %Lg", (long long)position, (long long)count_of(&a->shape),
       number_at(a, position), expected);
}

#endif
