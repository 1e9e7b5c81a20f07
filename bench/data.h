/* Random inputs in the host's memory. */
#ifndef SB_BENCH_DATA_H
#define SB_BENCH_DATA_H

#include "cases.h"
#include "element/types.h"

/* The main input takes its bits from i >= 0, so other inputs take theirs from ~i. */
static inline uint64_t random_bits(int64_t i) {
  uint64_t x = (uint64_t)i * 0x9e3779b97f4a7c15u + 0x632be59bd9b4e019u;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
  x = (x ^ x >> 27) * 0x94d049bb133111ebu;
  return x ^ x >> 31;
}

/* In (0, 1]. */
static inline double random_fraction(int64_t i) { return (double)(int64_t)((random_bits(i) >> 11) + 1) * 0x1p-53; }

/* Below `values`, each about as likely as the inverse of its rank. */
int64_t random_zipf(int64_t i, int64_t values);

static inline element element_at(sb_dtype type, const char *data, int64_t i) {
  element x = {0, 0};
  switch (SIZE_OF(type)) {
    case 8: x.low = ((const uint64_t *)data)[i]; break;
    case 4: x.low = ((const uint32_t *)data)[i]; break;
    case 2: x.low = ((const uint16_t *)data)[i]; break;
    default: x.low = ((const uint8_t *)data)[i];
  }
  return x;
}

void draw_input(char *in, sb_dtype type, distribution values, int64_t count);

/* The same for one array that nothing else writes. Says whether that had to change. */
bool make_input(char *in, sb_dtype type, distribution values, int64_t count);

#endif
