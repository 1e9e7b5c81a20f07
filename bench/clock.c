#include "clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static int ascending(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

double median_of(double *values, int count) {
  qsort(values, (size_t)count, sizeof *values, ascending);
  return values[count / 2];
}

_Noreturn static void give_up(const char *reason) {
  fprintf(stderr, "bench: %s\n", reason);
  exit(EXIT_FAILURE);
}

void must(sb_status status) {
  if (status != SB_OK) give_up(sb_last_error());
}

void *must_allocate(size_t bytes) {
  void *data = malloc(bytes + !bytes);
  if (!data) give_up("out of memory");
  return data;
}
