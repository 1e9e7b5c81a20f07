/* Timing one case beside its floor and its peer, and printing the row. */
#ifndef SB_BENCH_MEASURE_H
#define SB_BENCH_MEASURE_H

#include "cases.h"

/* A device with its buffers. */
typedef struct stand {
  const char *name; /* for sb_open */
  sb_context *ctx;
  buffers b;
  void (*copy)(void *to, const void *from, int64_t bytes); /* the floor */
  void (*peer)(const bench_case *c, const buffers *b);
  int64_t copy_bytes;
} stand;

/* Ends the program on a failure. */
void must(sb_status status);

double now(void);

/* Measures the floor, and prints the heading of the table. */
void begin_table(const stand *s);

/* `correct` comes from the caller's check. */
void measure_row(const stand *s, const bench_case *c, bool correct);

/* One more line under a row: our time alone. */
void measure_variant(const stand *s, const bench_case *c, const char *label);

/* "ok" or "SHORT", counted for the summary. */
const char *verdict(bool reached);

/* Prints how many targets were reached, and says whether all results were right. */
bool summarise(void);

#endif
