#include "support/bytes.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

char *read_file(const char *path, size_t *size) {
  FILE *file = fopen(path, "rbe");
  if (!file) return NULL;
  struct stat about;
  char *data = fstat(fileno(file), &about) == 0 ? calloc((size_t)about.st_size + 1, 1) : NULL;
  if (data) *size = fread(data, 1, (size_t)about.st_size, file);
  fclose(file);
  return data;
}

bool write_file(const char *path, const void *data, size_t size) {
  FILE *file = fopen(path, "wbe");
  if (!file) return false;
  bool is_whole = fwrite(data, 1, size, file) == size;
  return fclose(file) == 0 && is_whole;
}

static int remove_one(const char *path, const struct stat *about, int kind, struct FTW *place) {
  (void)about, (void)kind, (void)place;
  return remove(path);
}

bool remove_folder(const char *path) { return nftw(path, remove_one, 4, FTW_DEPTH | FTW_PHYS) == 0; }

uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
  for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3u;
  return hash;
}
