/* What packs and records are made of: bytes behind a seal that names their kind, the library's build and their sum. */
#ifndef SB_GPU_PACKS_SEAL_H
#define SB_GPU_PACKS_SEAL_H

#include "gpu/cache.h"

#define PACK_MAGIC "sb-pack\n"
#define RECORD_MAGIC "sb-used\n"

/* The same in every version, so that each can tell another's file from a damaged one. */
typedef struct seal {
  char magic[8];
  cache_key checksum; /* of all that follows it, to the end of the content */
  char version[24], build[32];
  uint64_t size; /* of the content */
} seal;

typedef struct span {
  const char *data;
  size_t size;
} span;

/* `sealed` is room for a seal, and then `size` bytes of content. */
void put_seal(char *sealed, const char *magic, size_t size);

/* Takes one sealed piece off the front of `rest`. A failure's message says what is wrong with `path`. */
sb_status break_seal(const char *path, const char *magic, span *rest, span *content);

sb_status read_whole_file(const char *path, blob *file);

#endif
