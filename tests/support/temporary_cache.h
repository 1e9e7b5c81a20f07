/* An empty kernel cache of the test's own, and a look inside it. */
#ifndef SB_TESTS_TEMPORARY_CACHE_H
#define SB_TESTS_TEMPORARY_CACHE_H

#include <limits.h>
#include <stdint.h>

/* Points SAMEBITS_CACHE at a new folder, and returns that. */
const char *use_temporary_cache(void);
void remove_temporary_cache(void);

typedef struct cache_contents {
  int files;
  int64_t bytes, largest_bytes;
  char largest[PATH_MAX];
} cache_contents;

cache_contents inspect_cache(void);

#endif
