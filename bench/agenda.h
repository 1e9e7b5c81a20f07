/* Which cases a run times, by its options. */
#ifndef SB_BENCH_AGENDA_H
#define SB_BENCH_AGENDA_H

#include "cases.h"

enum { MOST_TRIALS = 4096 };

/* A case as it is, or with changes to the tuning. Those follow the case as it is. */
typedef struct trial {
  workload w;
  const char *changes;
  const struct trial *baseline; /* that of the case's baseline, with the same changes if there is one */
  double seconds, peer_seconds; /* once it is timed */
} trial;

typedef struct agenda {
  trial trials[MOST_TRIALS];
  int count;
} agenda;

/* `options` are pairs of --only or --tune and a value, up to a NULL. A chosen case brings its baseline along. */
void plan_agenda(agenda *a, bool for_gpu, char **options);

#endif
