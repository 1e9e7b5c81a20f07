#include "cpu/cores.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/integers.h"
#include "cpu/tuning.h"

enum { LONGEST_PATH = 4096, MOST_CORES = 8192 /* Linux's own limit */ };

static i64 affinity_cores(void) {
#ifdef __linux__
  cpu_set_t sets[MOST_CORES / CPU_SETSIZE];
  if (sched_getaffinity(0, sizeof sets, sets) == 0) return CPU_COUNT_S(sizeof sets, sets);
#endif
  return greater(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

/* The numbers that a file starts with. They are 0 where it is missing or has a word, such as "max". */
static void read_numbers(const char *folder, const char *name, i64 *numbers, int count) {
  char path[LONGEST_PATH], text[64] = "";
  FILE *file = snprintf(path, sizeof path, "%s/%s", folder, name) < LONGEST_PATH ? fopen(path, "re") : NULL;
  if (file) {
    if (!fgets(text, sizeof text, file)) text[0] = '\0';
    fclose(file);
  }
  char *next = text;
  for (int i = 0; i < count; i++) numbers[i] = strtoll(next, &next, 10);
}

static i64 folder_cores(const char *folder, bool unified) {
  enum { QUOTA, PERIOD };
  i64 limit[2];
  if (unified) {
    read_numbers(folder, "cpu.max", limit, 2);
  } else {
    read_numbers(folder, "cpu.cfs_quota_us", &limit[QUOTA], 1);
    read_numbers(folder, "cpu.cfs_period_us", &limit[PERIOD], 1);
  }
  return limit[QUOTA] > 0 && limit[PERIOD] > 0 ? divide_up(limit[QUOTA], limit[PERIOD]) : INT64_MAX;
}

/* Climbing to the root also serves containers, which see their own group mounted there but may be told its full path.
 */
static i64 group_cores(const char *mount, const char *group, bool unified) {
  char folder[LONGEST_PATH];
  const char *controller = unified ? "" : "/cpu";
  if (snprintf(folder, sizeof folder, "%s%s%s", mount, controller, group) >= LONGEST_PATH) return INT64_MAX;
  char *below_root = folder + strlen(mount) + strlen(controller);
  i64 cores = folder_cores(folder, unified);
  for (char *slash; (slash = strrchr(below_root, '/'));) {
    *slash = '\0';
    cores = lesser(cores, folder_cores(folder, unified));
  }
  return cores;
}

static bool lists_cpu(char *controllers) {
  for (const char *name; (name = strsep(&controllers, ","));) {
    if (strcmp(name, "cpu") == 0) return true;
  }
  return false;
}

int64_t cgroup_cores(const char *membership, const char *mount) {
  i64 cores = INT64_MAX;
  FILE *file = fopen(membership, "re");
  if (!file) return cores;
  /* Each line is number:controllers:group. Version 2, the unified hierarchy, lists no controllers. */
  for (char line[LONGEST_PATH]; fgets(line, sizeof line, file);) {
    char *rest = line;
    strsep(&rest, ":");
    char *controllers = strsep(&rest, ":");
    if (!rest) continue;
    bool unified = !*controllers;
    if (unified || lists_cpu(controllers)) cores = lesser(cores, group_cores(mount, strsep(&rest, "\n"), unified));
  }
  fclose(file);
  return cores;
}

sb_status choose_default_threads(int *threads) {
  const char *wanted = getenv("SAMEBITS_THREADS");
  i64 count = 0;
  if (wanted && *wanted) {
    char *end = NULL;
    count = strtoll(wanted, &end, 10);
    if (*end || count < 1) {
      return FAIL(SB_ERROR_ARGUMENT, "SAMEBITS_THREADS is \"%.40s\", but must be a number from 1 up", wanted);
    }
  } else {
    count = lesser(affinity_cores(), cgroup_cores("/proc/self/cgroup", "/sys/fs/cgroup"));
  }
  *threads = (int)lesser(count, MAX_THREADS);
  return SB_OK;
}
