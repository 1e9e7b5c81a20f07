/* The disk cache of compiled kernels. It only ever saves time: whatever goes wrong is a miss, and no error. */
#ifndef SB_GPU_CACHE_H
#define SB_GPU_CACHE_H

#include "gpu/driver.h"

#define CACHE_LIMIT ((int64_t)256 << 20) /* bytes; beyond it, the entries longest unused are removed */
#define CACHE_SUFFIX ".kernel"

typedef struct cache_key {
  uint64_t words[2];
} cache_key;

/* Of all the texts before the NULL. */
cache_key cache_key_of(const char *const *texts);

cache_key checksum_of(const void *data, size_t size);

static inline bool are_same_keys(cache_key a, cache_key b) {
  return a.words[0] == b.words[0] && a.words[1] == b.words[1];
}

/* The folder, and why it is not used if so. */
void cache_describe(char *text, size_t size);

bool cache_read(cache_key key, blob *binary);
void cache_write(cache_key key, const blob *binary);

#endif
