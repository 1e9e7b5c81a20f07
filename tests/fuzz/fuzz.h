/* The fuzzers' targets. Each takes any bytes, and a broken promise ends the process. */
#ifndef SB_FUZZ_FUZZ_H
#define SB_FUZZ_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "support/check.h"

typedef struct fuzz_target {
  const char *name;
  void (*start)(void); /* adds seeds */
  void (*run)(const uint8_t *data, size_t size);
} fuzz_target;

extern const fuzz_target argument_target, npy_target, cache_target, pack_target, record_target, partial_target,
    definition_target, rank_target, letter_target;

void add_seed(const void *data, size_t size);

/* A path in a folder that lasts as long as the process. */
const char *scratch_path(const char *name);

/* In a block of its own size, from malloc, so that the sanitizer sees any access past it. */
void *exact_copy(const void *data, size_t size);

/* A status is one of the library's, and a failure has a message that starts with the function's name. */
void check_status(sb_status status, const char *function);

#endif
