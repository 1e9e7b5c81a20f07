/* Ranks as threads of one process. A message waits for its receiver, as MPI's may, and a deadlock ends the test. */
#ifndef SB_TESTS_GROUP_THREADS_H
#define SB_TESTS_GROUP_THREADS_H

#include "group/party.h"
#include "support/runner.h"

typedef struct world_plan {
  int size;
  const target *target;
  bool has_cpus;       /* every second rank is on the CPU instead */
  bool reaches_device; /* only for the emulator, whose memory the host can read */
} world_plan;

void run_world(const world_plan *plan, void (*body)(const party *m, const void *argument), const void *argument);

/* What a rank has sent since it last asked. */
typedef struct traffic {
  int64_t bytes, messages, device_messages;
} traffic;
traffic take_traffic(const party *m);

extern const test result_tests[], failure_tests[], big_tests[], sort_tests[], merge_tests[], big_sort_tests[];

#endif
