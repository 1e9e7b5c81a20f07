/* What a kernel is told of its mapped inputs: macros before its text, and words before its arguments. */
#ifndef SB_GPU_MAPS_H
#define SB_GPU_MAPS_H

#include <stdio.h>

#include "core/mapping.h"

enum { MAPPED_INPUT, MAPPED_GUIDE, MAPPED_ROLES }; /* see kernels/input.h */

/* Divisors, sources, and for each map its parameters or constants, and a zero for no element. */
enum { MOST_MAP_WORDS = MAPPED_ROLES * ((3 + MOST_SOURCES) * (MOST_MAP_LOOPS + 1) + 6 * MOST_MAPS + 1) };

typedef struct kernel_maps {
  const mapping *of[MAPPED_ROLES]; /* either may be NULL */
} kernel_maps;

static inline bool has_maps(const kernel_maps *maps) { return maps->of[MAPPED_INPUT] || maps->of[MAPPED_GUIDE]; }

/* Below `near_limit`, 32 bits serve for offsets. */
void write_map_text(const kernel_maps *maps, int64_t near_limit, FILE *text);

/* Returns how many there are. */
int list_map_words(const kernel_maps *maps, int64_t *words);

#endif
