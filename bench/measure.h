/* Timing one case beside its floor and its peer, and printing the row. */
#ifndef SB_BENCH_MEASURE_H
#define SB_BENCH_MEASURE_H

#include "agenda.h"
#include "clock.h"

/* NULL, or what went wrong. */
typedef const char *failure;

/* A device with its buffers. */
typedef struct stand {
  const char *name; /* for sb_open */
  sb_context *ctx;
  buffers b;
  failure (*copy)(void *to, const void *from, int64_t bytes); /* the floor */
  failure (*peer)(const workload *w, const buffers *b);
  int64_t copy_bytes;
  double batch_seconds;   /* long beside the wait at a batch's end */
  bool spares_slow_calls; /* its times are steady, so a call that outlasts a batch is repeated less */
} stand;

failure failure_of(sb_status status);

/* Prints the heading of the table, and returns the floor in bytes a second. */
double begin_table(const stand *s);

/* `complaint` comes from the caller's check. A trial with changes goes by the floor and the peer of its case's row. */
void measure_row(const stand *s, trial *t, failure complaint);

/* In place of a row. */
void report_failure(const trial *t, failure message);

/* "ok" or "SHORT", counted for the summary. */
const char *verdict(bool reached);

/* Prints how many targets were reached, and says whether every call ran and was right. */
bool summarise(void);

#endif
