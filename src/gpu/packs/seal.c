#include "gpu/packs/seal.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gpu/kernel.h"

static seal our_seal(const char *magic, size_t size) {
  seal s = {.size = size};
  memcpy(s.magic, magic, sizeof s.magic);
  snprintf(s.version, sizeof s.version, "%s", sb_version());
  memcpy(s.build, kernel_sources_digest, sizeof s.build);
  return s;
}

static cache_key sum_of(const char *sealed, size_t size) {
  return checksum_of(sealed + offsetof(seal, version), sizeof(seal) - offsetof(seal, version) + size);
}

void put_seal(char *sealed, const char *magic, size_t size) {
  seal s = our_seal(magic, size);
  memcpy(sealed, &s, sizeof s);
  s.checksum = sum_of(sealed, size);
  memcpy(sealed, &s, sizeof s);
}

static sb_status check_build(const char *path, seal *found, const seal *ours) {
  if (memcmp(found->version, ours->version, sizeof ours->version) != 0) {
    for (char *c = found->version; c < found->version + sizeof found->version; c++) {
      if (*c && !isgraph((unsigned char)*c)) *c = '?';
    }
    return FAIL(SB_ERROR_ARGUMENT, "%.200s is from samebits %.24s, but this is %s", path, found->version, sb_version());
  }
  if (memcmp(found->build, ours->build, sizeof ours->build) == 0) return SB_OK;
  return FAIL(SB_ERROR_ARGUMENT, "%.200s is from another build of samebits %s, with other kernels", path, sb_version());
}

sb_status break_seal(const char *path, const char *magic, span *rest, span *content) {
  seal found, ours = our_seal(magic, 0);
  if (memcmp(rest->data, magic, rest->size < sizeof found.magic ? rest->size : sizeof found.magic) != 0) {
    return FAIL(SB_ERROR_ARGUMENT, "%.200s is damaged, or is no %s", path,
                strcmp(magic, PACK_MAGIC) == 0 ? "pack" : "record of kernels");
  }
  if (rest->size < sizeof found) return FAIL(SB_ERROR_ARGUMENT, "%.200s is damaged: it is cut short", path);
  memcpy(&found, rest->data, sizeof found);
  if (found.size > rest->size - sizeof found)
    return FAIL(SB_ERROR_ARGUMENT, "%.200s is damaged: it is cut short", path);
  if (!are_same_keys(found.checksum, sum_of(rest->data, found.size))) {
    return FAIL(SB_ERROR_ARGUMENT, "%.200s is damaged: its checksum is wrong", path);
  }
  TRY(check_build(path, &found, &ours));
  *content = (span){rest->data + sizeof found, found.size};
  *rest = (span){content->data + found.size, rest->size - sizeof found - found.size};
  return SB_OK;
}

static sb_status read_open_file(const char *path, int descriptor, blob *file) {
  struct stat about;
  if (fstat(descriptor, &about) != 0 || !S_ISREG(about.st_mode)) {
    return FAIL(SB_ERROR_ARGUMENT, "%.200s is not a plain file", path);
  }
  *file = (blob){malloc((size_t)about.st_size + 1), 0};
  if (!file->data) return FAIL(SB_ERROR_MEMORY, "out of memory for reading %.200s", path);
  while (file->size < (size_t)about.st_size) {
    ssize_t got = read(descriptor, (char *)file->data + file->size, (size_t)about.st_size - file->size);
    if (got == 0) break;
    if (got > 0) file->size += (size_t)got;
    if (got > 0 || errno == EINTR) continue;
    set_error("cannot read %.200s: %s", path, strerror(errno));
    free(file->data);
    *file = (blob){0};
    return SB_ERROR_ARGUMENT;
  }
  return SB_OK;
}

sb_status read_whole_file(const char *path, blob *file) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return FAIL(SB_ERROR_ARGUMENT, "cannot read %.200s: %s", path, strerror(errno));
  sb_status status = read_open_file(path, descriptor, file);
  close(descriptor);
  return status;
}
