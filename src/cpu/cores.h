/* How many threads are worth running. */
#ifndef SB_CPU_CORES_H
#define SB_CPU_CORES_H

#include "core/error.h"

/* SAMEBITS_THREADS if it is set; else the calling thread's cores, as far as the process's CPU quota covers them. */
sb_status choose_default_threads(int *threads);

/* The tightest CPU quota of the process's control groups and their ancestors, in cores, rounded up; INT64_MAX if there
   is none. `membership` is the path of /proc/self/cgroup, and `mount` that of /sys/fs/cgroup. */
int64_t cgroup_cores(const char *membership, const char *mount);

#endif
