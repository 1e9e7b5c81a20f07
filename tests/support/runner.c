#include "support/runner.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/times.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/check.h"

pid_t start_process(void (*body)(const target *t), const target *t) {
  fflush(stdout);
  pid_t process = fork();
  CHECK(process >= 0);
  if (process > 0) return process;
  body(t);
  exit(EXIT_SUCCESS);
}

int wait_for_process(pid_t process) {
  int status = 0;
  CHECK(waitpid(process, &status, 0) == process);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void join_process(pid_t process) {
  int exit_code = wait_for_process(process);
  if (exit_code == EXIT_SKIPPED) skip_test("as its child was");
  CHECK_EQUAL(exit_code, EXIT_SUCCESS);
}

static bool is_chosen(int count, char **names, const test_group *group, const test *t) {
  for (int i = 0; i < count; i++) {
    if (strcmp(names[i], group->name) == 0 || strcmp(names[i], t->name) == 0) return true;
  }
  return count == 0;
}

static bool is_known(char *name, const test_group *groups, int group_count) {
  for (const test_group *group = groups; group < groups + group_count; group++) {
    for (const test *t = group->tests; t->name; t++) {
      if (is_chosen(1, &name, group, t)) return true;
    }
  }
  return false;
}

static double seconds_of_children(void) {
  struct tms used;
  times(&used);
  return (double)(used.tms_cutime + used.tms_cstime) / (double)sysconf(_SC_CLK_TCK);
}

int run_tests(int count, char **words, const test_group *groups, int group_count) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  if (count < 2) STOP("usage: %s TARGET [GROUP | TEST]...", words[0]);
  const target *where = find_target(words[1]);
  for (int i = 2; i < count; i++) {
    if (!is_known(words[i], groups, group_count)) STOP("there is no group or test \"%s\"", words[i]);
  }
  int passed = 0, skipped = 0, failed = 0;
  for (const test_group *group = groups; group < groups + group_count; group++) {
    for (const test *t = group->tests; t->name; t++) {
      if (!(t->kinds & (int)where->kind) || !is_chosen(count - 2, words + 2, group, t)) continue;
      double before = seconds_of_children();
      int code = wait_for_process(start_process(t->run, where));
      if (code == EXIT_SUCCESS || code == EXIT_SKIPPED) {
        printf("%s %s: %s (%.1f CPU s)\n", code ? "skipped" : "passed ", group->name, t->name,
               seconds_of_children() - before);
        ++*(code ? &skipped : &passed);
      } else {
        printf("FAILED  with exit code %d. To run it alone:\n  %s %s %s\n", code, words[0], words[1], t->name);
        failed++;
      }
    }
  }
  printf("%d passed, %d skipped, %d failed on %s\n", passed, skipped, failed, where->name);
  if (!passed && !failed && !skipped) STOP("none of these tests applies to %s", where->name);
  return failed ? EXIT_FAILURE : passed ? EXIT_SUCCESS : EXIT_SKIPPED;
}
