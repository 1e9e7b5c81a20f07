/* Runs named tests on one target, each in a process of its own: a failure ends only that test, and every test starts
   with no device open and no kernel loaded. */
#ifndef SB_TESTS_RUNNER_H
#define SB_TESTS_RUNNER_H

#include <sys/types.h>

#include "support/target.h"

typedef struct test {
  const char *name;
  void (*run)(const target *t);
  int kinds; /* of target that it applies to */
} test;

#define TEST(function, kinds) \
  { #function, function, kinds }

typedef struct test_group {
  const char *name;
  const test *tests; /* ends with {0} */
} test_group;

/* main() for the command line TARGET [GROUP | TEST]...; with no names, all tests run. */
int run_tests(int count, char **words, const test_group *groups, int group_count);

/* Forks a process that calls `body` and exits. The wait gives its exit code, or 128 plus the signal that ended it. */
pid_t start_process(void (*body)(const target *t), const target *t);
int wait_for_process(pid_t process);

/* Waits, and makes the process's failure or skip this test's own. */
void join_process(pid_t process);

#endif
