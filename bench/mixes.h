/* How a case's `length` rows are cut into segments. */
#ifndef SB_BENCH_MIXES_H
#define SB_BENCH_MIXES_H

#include "cases.h"

/* The parameter is the length of every segment, or one of these. */
enum { POWER_LAW = -1, ONE_HUGE = -2, MOSTLY_EMPTY = -3 };

#define MIXES(X, name, ...)                                                                           \
  X(name " 8", 8, __VA_ARGS__), X(name " 256", 256, __VA_ARGS__), X(name " 4096", 4096, __VA_ARGS__), \
      X(name " 131072", 131072, __VA_ARGS__), X(name " power", POWER_LAW, __VA_ARGS__),               \
      X(name " huge", ONE_HUGE, __VA_ARGS__)
/* Counts the segments, and writes their offsets unless that is NULL. The last is cut to fit. */
int64_t cut_segments(const bench_case *c, int32_t *offsets);

#endif
