/* The way out for one chunk's entries of a result. Kernels write densely and beyond their last entry; an outlet keeps
   that from the caller's memory, cuts the result at its buffer's end, and streams whole cache lines. */
#ifndef SB_CPU_OUTLET_H
#define SB_CPU_OUTLET_H

#include <stdalign.h>

#include "cpu/mapped.h"
#include "cpu/marks.h"

typedef struct outlet {
  const cpu_device *cpu;
  char *to;
  i64 step, width;
  i64 room; /* the entries that it still takes */
  bool streams;
  bool streams_each; /* the entries lie apart, but are long */
  i64 held;          /* bytes in the buffer, which begin at `to` */
  alignas(CACHE_LINE) char buffer[2 * TILE_BYTES + WIDEST_VECTOR];
} outlet;

/* For entries `first` to first + count - 1 of `out`, each of `width` bytes. `stream_run` is from stream_run_for. */
void open_outlet(outlet *o, const cpu_device *cpu, const strand *out, i64 width, i64 first, i64 count, i64 stream_run);
void close_outlet(outlet *o);

/* The same, but leaves the fence to the caller. */
void drain_outlet(outlet *o);

/* Entries are in + position * step for each of the chunk's marks. */
void put_elements(outlet *o, const marked_chunk *c, const char *in, i64 step);
void put_mapped_elements(outlet *o, const marked_chunk *c, const map_reader *reader, const char *in, i64 step);

/* Entries are the rows of a block, of up to a tile each, and positions count them from batch to batch. */
void put_rows(outlet *o, const marked_chunk *c, const block *rows);

/* Entries are integers: `origin` plus each place. */
void put_positions(outlet *o, const marked_tile *t, i64 origin);

/* Entries are integers: the distance of each mark from the one before, which for the first is at position `last`. */
void put_distances(outlet *o, const marked_tile *t, i64 last);

/* Writes an i32 or an i64. */
INLINE void write_integer(i64 size, char *to, i64 value) {
  if (size == sizeof(i64)) {
    *(i64 *)to = value;
  } else {
    *(i32 *)to = (i32)value;
  }
}

#endif
