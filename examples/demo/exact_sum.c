#include "exact_sum.h"

#include <math.h>
#include <string.h>

#define BASE (INT64_C(1) << 32)

/* A term adds less than 2^32 to a digit, so this many cannot overflow one. */
enum { TERMS_BETWEEN_CARRIES = 1 << 30 };

/* Brings every digit into [-2^31, 2^31), so that the highest one that is not zero outweighs all below it. */
static void carry(exact_sum *sum) {
  for (int i = sum->begin; i < sum->end; i++) {
    int64_t kept = (int32_t)sum->digits[i], carried = (sum->digits[i] - kept) / BASE;
    sum->digits[i] = kept;
    sum->digits[i + 1] += carried;
    if (carried && i + 1 == sum->end) sum->end++;
  }
  sum->uncarried_terms = 0;
}

void exact_add(exact_sum *sum, double term) {
  if (!isfinite(term)) sum->undefined = true;
  if (!isfinite(term) || term == 0) return;

  uint64_t bits;
  memcpy(&bits, &term, sizeof bits);
  int exponent = (int)(bits >> 52 & 0x7ff);
  uint64_t significand = (bits & ((UINT64_C(1) << 52) - 1)) | (uint64_t)(exponent > 0) << 52;
  int position = exponent > 0 ? exponent - 1 : 0, first = position / 32, shift = position % 32;

  int64_t sign = term < 0 ? -1 : 1;
  uint64_t above_first = significand >> (32 - shift);
  sum->digits[first] += sign * (uint32_t)(significand << shift);
  sum->digits[first + 1] += sign * (uint32_t)above_first;
  sum->digits[first + 2] += sign * (uint32_t)(above_first >> 32);

  if (sum->end == 0 || first < sum->begin) sum->begin = first;
  if (first + 3 > sum->end) sum->end = first + 3;
  if (++sum->uncarried_terms == TERMS_BETWEEN_CARRIES) carry(sum);
}

/* The three highest digits hold more bits than a double does. */
static double rounded(exact_sum *sum) {
  carry(sum);
  int digit = sum->end;
  while (digit > sum->begin && sum->digits[digit - 1] == 0) digit--;
  double leading = 0;
  for (int taken = 0; taken < 3 && digit > sum->begin; taken++) leading = leading * BASE + (double)sum->digits[--digit];
  return ldexp(leading, 32 * digit - 1074);
}

double exact_error(exact_sum *sum, double value) {
  if (sum->undefined) return 0;
  if (!isfinite(value)) return INFINITY;
  exact_add(sum, -value);
  double difference = rounded(sum);
  exact_add(sum, value);
  return fabs(difference);
}
