/* The hash XXH64 with the seed 0. Stored partials depend on it, and readers in other languages have it at hand. */
#ifndef SB_CORE_XXH64_H
#define SB_CORE_XXH64_H

#include <stddef.h>
#include <stdint.h>

uint64_t xxh64(const void *data, size_t size);

#endif
