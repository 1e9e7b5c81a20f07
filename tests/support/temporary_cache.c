#include "support/temporary_cache.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/bytes.h"
#include "support/check.h"

enum { OPEN_FOLDERS = 4 };

static char folder[] = TESTS_BUILD_FOLDER "/cache-XXXXXX";
static cache_contents contents;

const char *use_temporary_cache(void) {
  CHECK(mkdtemp(folder) != NULL);
  setenv("SAMEBITS_CACHE", folder, 1);
  return folder;
}

void remove_temporary_cache(void) { CHECK(remove_folder(folder)); }

static int count_one(const char *path, const struct stat *about, int kind, struct FTW *place) {
  (void)place;
  if (kind != FTW_F) return 0;
  contents.files++;
  contents.bytes += about->st_size;
  if (about->st_size > contents.largest_bytes) {
    contents.largest_bytes = about->st_size;
    snprintf(contents.largest, sizeof contents.largest, "%s", path);
  }
  return 0;
}

cache_contents inspect_cache(void) {
  contents = (cache_contents){0};
  CHECK(nftw(folder, count_one, OPEN_FOLDERS, FTW_PHYS) == 0);
  return contents;
}
