/* Sums of doubles with no rounding at all, in a fixed-point number wide enough for any of them. */
#ifndef DEMO_EXACT_SUM_H
#define DEMO_EXACT_SUM_H

#include <stdbool.h>
#include <stdint.h>

/* Doubles span 2098 bits, and 2^64 terms carry into 64 more. */
enum { EXACT_SUM_DIGITS = 70 };

/* All zeros is the empty sum. */
typedef struct exact_sum {
  int64_t digits[EXACT_SUM_DIGITS]; /* in base 2^32, from 2^-1074 up, each with its own sign */
  int begin, end;                   /* the digits outside this range are zero */
  int uncarried_terms;
  bool undefined; /* a term was NaN or infinite */
} exact_sum;

void exact_add(exact_sum *sum, double term);

/* How far `value` is from the sum, which is left as it was; 0 if the sum is undefined. */
double exact_error(exact_sum *sum, double value);

#endif
