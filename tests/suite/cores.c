/* Which cores the CPU back end uses, and how many. */
#include "cpu/cores.h"

#include <glob.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "suite/groups.h"
#include "support/bytes.h"
#include "support/temporary_cache.h"

static void write_text(const char *name, const char *text) { CHECK(write_file(name, text, strlen(text))); }

static void the_tightest_quota_counts(const target *t) {
  (void)t;
  CHECK(chdir(use_temporary_cache()) == 0); /* any empty folder would do */
  CHECK(mkdir("job", 0700) == 0 && mkdir("job/task", 0700) == 0 && mkdir("cpu", 0700) == 0);
  write_text("membership", "0::/job/task\n");
  write_text("job/task/cpu.max", "max 100000\n");
  CHECK_EQUAL(cgroup_cores("membership", "."), INT64_MAX);
  write_text("job/cpu.max", "250000 100000\n");
  CHECK_EQUAL(cgroup_cores("membership", "."), 3);

  write_text("membership", "5:cpuset:/job\n4:cpuacct,cpu:/seen/from/outside\n");
  write_text("cpu/cpu.cfs_period_us", "50000\n");
  write_text("cpu/cpu.cfs_quota_us", "-1\n");
  CHECK_EQUAL(cgroup_cores("membership", "."), INT64_MAX);
  write_text("cpu/cpu.cfs_quota_us", "100000\n");
  CHECK_EQUAL(cgroup_cores("membership", "."), 2);
  remove_temporary_cache();
}

static void *sum_on_one_core(void *ctx) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
  call c = harmonic_call(REDUCE, 100000);
  CHECK_CALL(ctx, &c);
  return NULL;
}

static void a_pinned_caller_does_not_pin_the_workers(const target *t) {
  cpu_set_t all, own;
  pthread_t caller;
  glob_t threads;
  CHECK(sched_getaffinity(0, sizeof all, &all) == 0);
  if (CPU_COUNT(&all) < 2) skip_test("it needs two cores");
  sb_context *ctx = open_eager_target(t);
  CHECK(pthread_create(&caller, NULL, sum_on_one_core, ctx) == 0 && pthread_join(caller, NULL) == 0);
  CHECK(glob("/proc/self/task/*", 0, NULL, &threads) == 0);
  size_t free_threads = 0;
  for (size_t i = 0; i < threads.gl_pathc; i++) {
    pid_t id = (pid_t)strtol(strrchr(threads.gl_pathv[i], '/') + 1, NULL, 10);
    free_threads += sched_getaffinity(id, sizeof own, &own) == 0 && CPU_EQUAL(&own, &all);
  }
  CHECK(free_threads >= 3); /* this one and two workers */
  globfree(&threads);
  sb_close(ctx);
}

const test core_tests[] = {
    TEST(the_tightest_quota_counts, ON_CPU),
    TEST(a_pinned_caller_does_not_pin_the_workers, ON_CPU),
    {0},
};
