#include "gpu/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* A write at the limit would end the process with SIGXFSZ. */
static bool passes_limit(int file, size_t size) {
  struct rlimit limit;
  off_t position = lseek(file, 0, SEEK_CUR);
  return position >= 0 && getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)position + size > limit.rlim_cur;
}

int write_all(int file, const void *data, size_t size) {
  if (passes_limit(file, size)) return EFBIG;
  for (size_t done = 0; done < size;) {
    ssize_t written = write(file, (const char *)data + done, size - done);
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) done += (size_t)written;
  }
  return 0;
}

/* The time is in the name because a process that was killed may have had our number, as is usual in containers. */
int publish_file(int folder, const char *name, const blob *parts, int count, bool must_last) {
  static atomic_uint drafts;
  char draft[PATH_MAX + DRAFT_SUFFIX_BYTES];
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  snprintf(draft, sizeof draft, "%s.%x.%x.%x%08x", name, (unsigned)getpid(), atomic_fetch_add(&drafts, 1),
           (unsigned)now.tv_sec, (unsigned)now.tv_nsec);
  int file = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644), error = 0;
  if (file < 0) return errno;
  for (int i = 0; i < count && !error; i++) error = write_all(file, parts[i].data, parts[i].size);
  if (!error && must_last && fsync(file) != 0) error = errno;
  if (close(file) != 0 && !error) error = errno;
  if (!error && renameat(folder, draft, folder, name) != 0) error = errno;
  if (error) unlinkat(folder, draft, 0);
  return error;
}
