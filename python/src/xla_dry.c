#include "xla_dry.h"

#include <pthread.h>
#include <stdlib.h>

#include "contexts.h"

typedef struct dry_run {
  int64_t number, peak;
  struct dry_run *next;
} dry_run;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static dry_run *open_runs;
static int64_t last_number;

/* The link to the run, or the NULL at the list's end. */
static dry_run **find(int64_t number) {
  dry_run **link = &open_runs;
  while (*link && (*link)->number != number) link = &(*link)->next;
  return link;
}

int64_t open_dry_run(void) {
  dry_run *run = malloc(sizeof *run);
  if (!run) return 0;
  pthread_mutex_lock(&lock);
  int64_t number = ++last_number;
  *run = (dry_run){number, 0, open_runs};
  open_runs = run;
  pthread_mutex_unlock(&lock);
  return number;
}

int64_t close_dry_run(int64_t number) {
  pthread_mutex_lock(&lock);
  dry_run **link = find(number), *run = *link;
  if (run) *link = run->next;
  pthread_mutex_unlock(&lock);
  int64_t peak = run ? run->peak : 0;
  free(run);
  return peak;
}

/* False if the run is not open. */
static bool raise_peak(int64_t number, int64_t bytes) {
  pthread_mutex_lock(&lock);
  dry_run *run = *find(number);
  if (run && run->peak < bytes) run->peak = bytes;
  pthread_mutex_unlock(&lock);
  return run != NULL;
}

sb_status perform_in(int64_t number, sb_context *ctx, const request *r, bool on_cpu) {
  if (!number || !raise_peak(number, 0)) return perform(ctx, r, on_cpu);
  int64_t outer = swap_dry_peak(0);
  sb_status status = perform_dry(ctx, r, on_cpu);
  raise_peak(number, swap_dry_peak(outer));
  return status;
}
