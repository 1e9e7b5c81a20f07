#include "gpu/packs/record.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "gpu/drivers/described.h"
#include "gpu/files.h"

enum { FIELDS = 4 };

static char record_path[2 * PATH_MAX], run[48];

/* The path is made absolute, or a program that changes its folder would leave half a record. */
static void begin_recording(void) {
  const char *path = secure_getenv("SAMEBITS_RECORD");
  if (!path || !*path) return;
  char folder[PATH_MAX] = "";
  bool is_relative = *path != '/' && getcwd(folder, sizeof folder);
  snprintf(record_path, sizeof record_path, "%s%s%s", is_relative ? folder : "", is_relative ? "/" : "", path);
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  snprintf(run, sizeof run, "%d.%lld.%ld", (int)getpid(), (long long)now.tv_sec, now.tv_nsec);
}

bool is_recording(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, begin_recording);
  return record_path[0];
}

/* One write at the end is whole on a local disk. The lock is for network disks, and lets a failed write be undone. */
static sb_status append(const char *entry, size_t size) {
  int file = open(record_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0644), error = errno;
  if (file >= 0) {
    bool is_locked = flock(file, LOCK_EX) == 0;
    off_t end = lseek(file, 0, SEEK_END);
    error = write_all(file, entry, size);
    if (error && is_locked && end >= 0 && ftruncate(file, end) != 0) error = errno;
    flock(file, LOCK_UN); /* a child that was forked meanwhile would keep it past the close */
    if (close(file) != 0 && !error) error = errno;
  }
  if (!error) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "cannot add to %.200s, which SAMEBITS_RECORD names: %s", record_path, strerror(error));
}

sb_status record_kernel(const gpu_properties *gpu, const kernel_source *source, const char *text) {
  gpu_name name = name_gpu(gpu);
  const span fields[FIELDS] = {{run, strlen(run)},
                               {name.text, strlen(name.text)},
                               {source->name, strlen(source->name)},
                               {text, strlen(text) - strlen(source->text)}};
  size_t size = sizeof(seal);
  for (int i = 0; i < FIELDS; i++) size += fields[i].size + 1;
  char *entry = calloc(size, 1);
  if (!entry) return FAIL(SB_ERROR_MEMORY, "out of memory for the record of a kernel");
  char *next = entry + sizeof(seal);
  for (int i = 0; i < FIELDS; next += fields[i++].size + 1) memcpy(next, fields[i].data, fields[i].size);
  put_seal(entry, RECORD_MAGIC, size - sizeof(seal));
  sb_status status = append(entry, size);
  free(entry);
  return status;
}

static const kernel_source *source_named(const char *name) {
  const kernel_source *const *source = kernel_sources;
  while (*source && strcmp((*source)->name, name) != 0) source++;
  return *source;
}

sb_status take_recorded(const char *path, span *rest, recorded_kernel *k) {
  span entry;
  TRY(break_seal(path, RECORD_MAGIC, rest, &entry));
  const char *fields[FIELDS], *next = entry.data, *end = entry.data + entry.size;
  for (int i = 0; i < FIELDS; i++) {
    const char *zero = memchr(next, 0, (size_t)(end - next));
    if (!zero) return FAIL(SB_ERROR_ARGUMENT, "%.200s is damaged: an entry lacks a field", path);
    fields[i] = next;
    next = zero + 1;
  }
  *k = (recorded_kernel){fields[0], fields[1], source_named(fields[2]), fields[3]};
  if (k->source && next == end && strlen(k->gpu) < sizeof(gpu_name)) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "%.200s is damaged: an entry is that of no kernel", path);
}
