#include "binding.h"

#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

/* The lowest number among the processors of its core. */
static int core_of(int processor) {
  char path[96], text[32];
  snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", processor);
  FILE *file = fopen(path, "re");
  if (!file) return processor;
  int core = fgets(text, sizeof text, file) ? (int)strtol(text, NULL, 10) : processor;
  fclose(file);
  return core;
}

static int ascending(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

int share_processors(void) {
  MPI_Comm machine;
  int rank = 0, size = 1, count = 0, order[CPU_SETSIZE];
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &rank);
  MPI_Comm_size(machine, &size);
  cpu_set_t own, all;
  if (sched_getaffinity(0, sizeof own, &own) != 0) CPU_ZERO(&own);
  MPI_Allreduce(&own, &all, (int)sizeof all, MPI_BYTE, MPI_BOR, machine);
  MPI_Comm_free(&machine);

  for (int i = 0; i < CPU_SETSIZE; i++) {
    if (CPU_ISSET(i, &all)) order[count++] = core_of(i) * CPU_SETSIZE + i;
  }
  if (!count) return 0;
  qsort(order, (size_t)count, sizeof *order, ascending);
  const int share = count > size ? count / size : 1;
  CPU_ZERO(&own);
  for (int i = 0; i < share; i++) CPU_SET(order[(rank * share + i) % count] % CPU_SETSIZE, &own);
  if (sched_setaffinity(0, sizeof own, &own) != 0) perror("bench: a rank stays unbound");
  return count;
}
