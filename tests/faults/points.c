/* The count of points, and those of threads and disks, which the linker sends here. */
#include "faults/points.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

fault_plan plan;
_Thread_local bool is_watching;
bool spares_the_host;

void plan_fault(int64_t point, fault_manner manner) {
  forget_heap_blocks();
  plan = (fault_plan){point, manner};
}

bool fails_now(point_kind kind, const char *function) {
  if (!is_watching || (plan.manner == DEADLY && kind != DISK_POINT)) return false;
  if (spares_the_host && kind != LOADER_POINT && kind != VENDOR_POINT) return false;
  int64_t number = 0;
  plan.met[kind]++;
  for (int k = 0; k < POINT_KINDS; k++) number += plan.met[k];
  if (number != plan.failing_point) return plan.is_failing && kind == plan.failed_kind;
  plan.failed = function;
  plan.failed_kind = kind;
  plan.is_failing = plan.manner == LASTING;
  return true;
}

static int deny_space(void) {
  if (plan.manner == DEADLY) raise(SIGKILL);
  errno = ENOSPC;
  return -1;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
#define WRAP(type, name, ...)      \
  type __real_##name(__VA_ARGS__); \
  type __wrap_##name(__VA_ARGS__); \
  type __wrap_##name(__VA_ARGS__)

/* What a thread takes from the heap is the C library's, and lasts. */
WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
  if (fails_now(THREAD_POINT, "pthread_create")) return EAGAIN;
  bool was_watching = is_watching;
  is_watching = false;
  int result = __real_pthread_create(thread, attributes, run, argument);
  is_watching = was_watching;
  return result;
}

/* A write that fails has written half. */
WRAP(ssize_t, write, int file, const void *data, size_t size) {
  bool fails = fails_now(DISK_POINT, "write");
  ssize_t written = __real_write(file, data, fails ? size / 2 : size);
  return fails ? deny_space() : written;
}

WRAP(int, fsync, int file) { return fails_now(DISK_POINT, "fsync") ? deny_space() : __real_fsync(file); }

WRAP(int, renameat, int folder, const char *name, int new_folder, const char *new_name) {
  return fails_now(DISK_POINT, "renameat") ? deny_space() : __real_renameat(folder, name, new_folder, new_name);
}

/* As in a container, where each run of a program has the same number. */
WRAP(pid_t, getpid, void) { return is_watching && plan.manner == DEADLY ? 1 : __real_getpid(); }
/* NOLINTEND(bugprone-reserved-identifier) */
