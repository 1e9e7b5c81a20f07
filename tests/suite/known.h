/* For tests whose right values are written out. */
#ifndef SB_SUITE_KNOWN_H
#define SB_SUITE_KNOWN_H

#include <math.h>

#include "suite/groups.h"

/* On both sides of the sizes at which back ends change their method. */
static const int64_t lengths[] = {7, 8, 9, 31, 33, 64, 255, 257, 512, 513, 1025, 4095, 8192, 8193, 16385, 50000};

static inline void check_number(const array *a, int64_t position, long double expected) {
  if (number_at(a, position) == expected) return;
  STOP("element %lld of %lld is %Lg, not %Lg", (long long)position, (long long)count_of(&a->shape),
       number_at(a, position), expected);
}

typedef struct numbers {
  int count;
  long double values[8];
} numbers;
#define LIST(...) ((numbers){sizeof((long double[]){__VA_ARGS__}) / sizeof(long double), {__VA_ARGS__}})

static inline void put_repeated(call *c, int place, sb_dtype type, numbers list, int64_t copies) {
  const array *a = put_dense(c, place, type, SHAPE(list.count * copies));
  for (int64_t i = 0; i < list.count * copies; i++) {
    long double x = list.values[i % list.count];
    set_number(a, i, x);
    if (isnan(x) && signbit(x)) element_at(a, i)[bytes_of(type) - 1] |= 0x80;
  }
}

static inline void check_repeated(const array *a, numbers list, int64_t copies, int64_t factor) {
  for (int64_t i = 0; i < list.count * copies; i++) check_number(a, i, list.values[i % list.count] * factor);
}

#endif
