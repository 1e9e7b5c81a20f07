/* Reading an input that has a map (core/mapping.h). */
#ifndef SB_CPU_MAPPED_H
#define SB_CPU_MAPPED_H

#include "core/context.h"
#include "cpu/kernels.h"

typedef struct map_reader {
  const mapping *mapping; /* NULL for an input that is memory */
  const kernels *kernels;
  bool shows_bits; /* if not, a NaN may come with any */
} map_reader;

INLINE map_reader reader_for(const sb_context *ctx, const kernels *k, const void *address, bool shows_bits) {
  return (map_reader){mapping_at(ctx, address), k, shows_bits};
}

/* For a reader that also meets blocks of real memory. */
INLINE bool is_mapped(const map_reader *r, const void *address) {
  return r->mapping && (uintptr_t)address >> MAPPED_BITS >= FIRST_MAPPED;
}

INLINE i64 mapped_offset(const void *address) {
  return (i64)((uintptr_t)address & (((uintptr_t)1 << MAPPED_BITS) - 1));
}

/* Computes the elements of `b`, whose addresses are mapped, and makes it a block of them in `buffer`. They fill that
   from its start, in the order of their addresses: so the axes keep their order and direction, and a broadcast stays
   one. `buffer` is aligned for their type, and may be a source, element for element.

   Meanwhile it prefetches the sources of the block that lies `ahead` bytes further. Returns an `ahead` with which a
   kernel that reads the buffer goes on with that. */
i64 read_mapped(const map_reader *r, block *b, char *buffer, i64 ahead);

#endif
