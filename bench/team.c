#include "team.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
  int size;
  pthread_barrier_t barrier;
  int64_t count;
  void (*work)(void *shared, int64_t begin, int64_t end);
  void *shared;
} team;

static void take_part(int64_t member) {
  pthread_barrier_wait(&team.barrier);
  team.work(team.shared, team.count * member / team.size, team.count * (member + 1) / team.size);
  pthread_barrier_wait(&team.barrier);
}

static void *serve(void *member) {
  for (;;) take_part((intptr_t)member);
  return NULL;
}

void start_team(void) {
  cpu_set_t cores;
  team.size = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  pthread_barrier_init(&team.barrier, NULL, (unsigned)team.size);
  for (intptr_t member = 1; member < team.size; member++) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, serve, (void *)member) == 0) continue;
    fprintf(stderr, "bench: a thread does not start\n");
    exit(EXIT_FAILURE);
  }
}

int team_size(void) { return team.size; }

void share_out(int64_t count, void (*work)(void *shared, int64_t begin, int64_t end), void *shared) {
  team.count = count;
  team.work = work;
  team.shared = shared;
  take_part(0);
}

typedef struct copy_job {
  char *to;
  const char *from;
} copy_job;

static void copy_part(void *shared, int64_t begin, int64_t end) {
  const copy_job *job = shared;
  memcpy(job->to + begin, job->from + begin, (size_t)(end - begin));
}

void threaded_memcpy(void *to, const void *from, int64_t bytes) { share_out(bytes, copy_part, &(copy_job){to, from}); }
