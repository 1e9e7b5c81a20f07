/* An entry is a header and a binary in a file named after its key. It is written under another name and published by
   rename, so processes need no lock, and its checksum catches what a crash or a full disk leaves behind. */
#include "gpu/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gpu/files.h"

enum { KEY_DIGITS = 32, NAME_SIZE = KEY_DIGITS + sizeof CACHE_SUFFIX + DRAFT_SUFFIX_BYTES };

typedef struct header {
  cache_key key, checksum;
} header;

/* Two multiply-and-fold hashes. They guard against accidents; against people there is the folder's ownership. */
static cache_key absorb(cache_key h, const void *data, size_t size) {
  static const uint64_t odd[2] = {0x9e3779b97f4a7c15u, 0xd1342543de82ef95u};
  for (size_t done = 0; done < size + 2 * sizeof(uint64_t); done += sizeof(uint64_t)) {
    uint64_t word = done < size ? 0 : size;
    if (done < size) memcpy(&word, (const char *)data + done, size - done < sizeof word ? size - done : sizeof word);
    for (int i = 0; i < 2; i++) {
      uint64_t mixed = (h.words[i] ^ word) * odd[i];
      h.words[i] = mixed ^ mixed >> (29 + 3 * i);
    }
  }
  return h;
}

cache_key cache_key_of(const char *const *texts) {
  cache_key key = {{1, 2}};
  for (; *texts; texts++) key = absorb(key, *texts, strlen(*texts));
  return key;
}

cache_key checksum_of(const void *data, size_t size) { return absorb((cache_key){{1, 2}}, data, size); }

static header header_of(cache_key key, const blob *binary) {
  return (header){key, absorb(key, binary->data, binary->size)};
}

static void name_entry(char *name, cache_key key) {
  snprintf(name, NAME_SIZE, "%016" PRIx64 "%016" PRIx64 CACHE_SUFFIX, key.words[0], key.words[1]);
}

static bool locate_folder(char *path) {
  static const char *const places[][2] = {
      {"SAMEBITS_CACHE", ""}, {"XDG_CACHE_HOME", "/samebits"}, {"HOME", "/.cache/samebits"}};
  for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
    const char *root = secure_getenv(places[i][0]);
    if (root && *root) return snprintf(path, PATH_MAX, "%s%s", root, places[i][1]) < PATH_MAX;
  }
  return false;
}

static void make_folders(char *path) {
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = 0;
    mkdir(path, 0700);
    *slash = '/';
  }
  mkdir(path, 0700);
}

/* Entries are code that we run, so nobody else may be able to write them. */
static bool is_trusted(int file, struct stat *status) {
  return fstat(file, status) == 0 && (status->st_uid == geteuid() || status->st_uid == 0) &&
         !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static int open_folder(bool create) {
  char path[PATH_MAX];
  struct stat status;
  if (!locate_folder(path)) return -1;
  if (create) make_folders(path);
  int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0 || is_trusted(folder, &status)) return folder;
  close(folder);
  return -1;
}

void cache_describe(char *text, size_t size) {
  char path[PATH_MAX];
  if (!locate_folder(path)) {
    snprintf(text, size, "none, because neither SAMEBITS_CACHE nor HOME names a folder");
    return;
  }
  int folder = open_folder(false);
  const char *state = folder >= 0               ? (access(path, W_OK) == 0 ? "" : " (read-only)")
                      : access(path, F_OK) != 0 ? " (not made yet)"
                                                : " (not used: it must be a folder that only you can write)";
  if (folder >= 0) close(folder);
  snprintf(text, size, "%s%s", path, state);
}

static bool read_entry(int file, cache_key key, blob *binary) {
  struct stat status;
  header stored;
  if (!is_trusted(file, &status) || status.st_size <= (off_t)sizeof stored || status.st_size > CACHE_LIMIT)
    return false;
  binary->size = (size_t)status.st_size - sizeof stored;
  binary->data = malloc(binary->size);
  if (binary->data && read(file, &stored, sizeof stored) == sizeof stored &&
      read(file, binary->data, binary->size) == (ssize_t)binary->size) {
    header expected = header_of(key, binary);
    if (memcmp(&stored, &expected, sizeof stored) == 0) return true;
  }
  free(binary->data);
  return false;
}

bool cache_read(cache_key key, blob *binary) {
  char name[NAME_SIZE];
  name_entry(name, key);
  int folder = open_folder(false);
  if (folder < 0) return false;
  int file = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  close(folder);
  if (file < 0) return false;
  bool found = read_entry(file, key, binary);
  if (found) futimens(file, NULL); /* recently used */
  close(file);
  return found;
}

typedef struct listed_entry {
  char name[NAME_SIZE];
  int64_t size;
  double used;
} listed_entry;

/* An entry, or a draft of one. The folder may hold files of the user's too, which are never removed. */
static bool is_ours(const char *name) {
  return strspn(name, "0123456789abcdef") == KEY_DIGITS && strlen(name) < NAME_SIZE &&
         strncmp(name + KEY_DIGITS, CACHE_SUFFIX, strlen(CACHE_SUFFIX)) == 0;
}

static size_t list_entries(DIR *listing, listed_entry **entries) {
  size_t count = 0, room = 0;
  struct stat status;
  for (const struct dirent *file; (file = readdir(listing));) {
    if (!is_ours(file->d_name) || fstatat(dirfd(listing), file->d_name, &status, AT_SYMLINK_NOFOLLOW)) continue;
    if (count == room) {
      listed_entry *more = realloc(*entries, (room = 2 * room + 64) * sizeof *more);
      if (!more) break;
      *entries = more;
    }
    listed_entry *entry = &(*entries)[count++];
    memcpy(entry->name, file->d_name, strlen(file->d_name) + 1);
    entry->size = status.st_size;
    entry->used = (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec;
  }
  return count;
}

static int newest_first(const void *a, const void *b) {
  double x = ((const listed_entry *)a)->used, y = ((const listed_entry *)b)->used;
  return (x < y) - (x > y);
}

/* Closes `folder`. */
static void trim(int folder) {
  DIR *listing = fdopendir(folder);
  if (!listing) {
    close(folder);
    return;
  }
  listed_entry *entries = NULL;
  size_t count = list_entries(listing, &entries);
  if (count) qsort(entries, count, sizeof *entries, newest_first);
  int64_t total = 0;
  for (size_t i = 0; i < count; i++) {
    total += entries[i].size;
    if (total > CACHE_LIMIT) unlinkat(folder, entries[i].name, 0);
  }
  free(entries);
  closedir(listing);
}

void cache_write(cache_key key, const blob *binary) {
  char name[NAME_SIZE];
  name_entry(name, key);
  int folder = open_folder(true);
  if (folder < 0) return;
  header head = header_of(key, binary);
  publish_file(folder, name, (blob[]){{&head, sizeof head}, *binary}, 2, false);
  trim(folder);
}
