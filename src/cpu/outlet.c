#include "cpu/outlet.h"

#include "cpu/move.h"
#include "cpu/stage.h"

/* Where fewer than one element in this many is marked, fetching those alone beats passing over all. */
enum { SPARSE = 32 };

/* Packing and compacting this many bytes of strided elements takes as long as fetching one. */
enum { PACKED_BYTES = 16 };

/* How many entries ahead to prefetch, and how many if each has many cache lines. */
enum { PICKS_AHEAD = 64, FAR_PICKS_AHEAD = 2 };

_Static_assert(WORD_MARKS *WIDEST_SELECTED <= TILE_BYTES, "a word's entries must fit in a tile");

void open_outlet(outlet *o, const cpu_device *cpu, const strand *out, i64 width, i64 first, i64 count, i64 stream_run) {
  o->cpu = cpu;
  o->room = greater(lesser(count, out->length - first), 0);
  o->to = o->room ? out->data + first * out->step : NULL;
  o->step = out->step;
  o->width = width;
  o->streams = out->step == width && o->room * width >= stream_run;
  o->streams_each = !o->streams && width > WIDEST_SELECTED && 2 * width >= stream_run;
  o->held = 0;
}

void drain_outlet(outlet *o) {
  if (o->streams) o->cpu->kernels->stream(o->to, o->buffer, o->held);
}

void close_outlet(outlet *o) {
  drain_outlet(o);
  if (o->streams) o->cpu->kernels->fence();
}

/* Where to write up to `most` entries, which make at most a tile, and a vector of junk. */
static char *space_for(outlet *o, i64 most) {
  bool direct = !o->streams && !o->streams_each && o->step == o->width && (o->room - most) * o->width >= WIDEST_VECTOR;
  return direct ? o->to : o->buffer + o->held;
}

static void stream_whole_lines(outlet *o) {
  i64 rest = (i64)((uintptr_t)(o->to + o->held) % CACHE_LINE), bytes = o->held - rest;
  if (bytes < o->cpu->thresholds.stream_run) return;
  o->cpu->kernels->stream(o->to, o->buffer, bytes);
  memmove(o->buffer, o->buffer + bytes, CACHE_LINE);
  o->to += bytes;
  o->held = rest;
}

/* Calls f(width, ...) with a constant for the widths of numbers, and of a pixel. */
#define WITH_WIDTH(width, f, ...)          \
  switch (width) {                         \
    case 1: f(1, __VA_ARGS__); break;      \
    case 2: f(2, __VA_ARGS__); break;      \
    case 3: f(3, __VA_ARGS__); break;      \
    case 4: f(4, __VA_ARGS__); break;      \
    case 8: f(8, __VA_ARGS__); break;      \
    case 16: f(16, __VA_ARGS__); break;    \
    default: f(width, __VA_ARGS__); break; \
  }

INLINE void spread_entries(i64 width, char *out, i64 step, const char *in, i64 count) {
  for (i64 i = 0; i < count; i++) move_bytes(out + i * step, in + i * width, width);
}

/* Also fetches what lies `ahead` bytes past each entry: with dense marks, that is most of the next tile. Each is moved
   as its first and its last `end` bytes, or whole if that is 0. */
INLINE void pick_by_ends(i64 width, int end, char *restrict out, const char *in, i64 step, const marked_tile *t,
                         i64 ahead) {
  const i64 count = t->count;
  _Pragma("GCC unroll 2") for (i64 i = 0; i < count; i++, out += width) {
    const char *entry = in + t->places[i] * step;
    prefetch(entry + ahead);
    end ? move_both_ends(out, entry, width, end) : move_bytes(out, entry, width);
  }
}

INLINE void pick_entries(i64 width, char *restrict out, const char *in, i64 step, const marked_tile *t, i64 ahead) {
  if (__builtin_constant_p(width) || width > 16) {
    pick_by_ends(width, 0, out, in, step, t, ahead);
  } else if (width > 8) {
    pick_by_ends(width, 8, out, in, step, t, ahead);
  } else if (width >= 4) {
    pick_by_ends(width, 4, out, in, step, t, ahead);
  } else {
    pick_by_ends(width, 0, out, in, step, t, ahead);
  }
}

/* Takes the entries that were written at space_for(). */
static void accept(outlet *o, const char *entries, i64 count) {
  count = lesser(count, o->room);
  if (!count) return;
  o->room -= count;
  if (o->streams) {
    o->held += count * o->width;
    stream_whole_lines(o);
    return;
  }
  if (o->streams_each) {
    for (i64 i = 0; i < count; i++) o->cpu->kernels->stream(o->to + i * o->step, entries + i * o->width, o->width);
  } else if (o->step != o->width) {
    WITH_WIDTH(o->width, spread_entries, o->to, o->step, entries, count)
  } else if (entries != o->to) {
    move_bytes(o->to, entries, count * o->width);
  }
  if (o->room) o->to += count * o->step;
}

/* NULL where going by the list of marks is faster. */
static compactor *choose_compactor(const outlet *o, const marked_chunk *c, i64 step) {
  const i64 width = o->width;
  if (width > 8 || !is_power_of_two(width)) return NULL;
  const bool packs_well = step == -width || step == 2 * width;
  const bool pays =
      step == width ? c->marked * SPARSE >= c->length : packs_well && c->marked * PACKED_BYTES >= c->length * width;
  return pays ? o->cpu->kernels->classifiers->compact[lowest_bit(width)] : NULL;
}

/* For the chunk's own positions from `begin` up to `end`: all, or whole tiles. `in` is the element at `begin`. */
static void put_in_place(outlet *o, const marked_chunk *c, i64 begin, i64 end, const char *in, i64 step) {
  const i64 width = o->width, most = tile_marks(o->cpu, width);
  compactor *compact = step == width ? choose_compactor(o, c, step) : NULL;
  i64 at = begin;
  while (compact && o->room && end - at >= WORD_MARKS) {
    i64 words = lesser(most, end - at) / WORD_MARKS;
    char *entries = space_for(o, words * WORD_MARKS);
    accept(o, entries, compact(entries, in + (at - begin) * step, c->marks + at / WORD_MARKS, words));
    at += words * WORD_MARKS;
  }
  const i64 listed = c->marked <= most ? CHUNK_MARKS : most;
  const i64 ahead = c->marked * SPARSE >= c->length && magnitude(step) <= WIDEST_SELECTED ? most * step : 0;
  for (marked_tile t; o->room && at < end; at += listed) {
    list_tile(o->cpu, &t, c, at, lesser(listed, end - at));
    char *entries = space_for(o, t.count);
    WITH_WIDTH(width, pick_entries, entries, in + (at - begin) * step, step, &t, ahead)
    accept(o, entries, t.count);
  }
}

/* Not inlined, so that only strided elements pay for these buffers. */
__attribute__((noinline)) static void put_packed(outlet *o, const marked_chunk *c, i64 begin, i64 end, const char *in,
                                                 i64 step) {
  stage_memory memory;
  stage st = open_stage(o->cpu->kernels, NEVER_STREAM, &memory);
  const i64 most = greater(o->cpu->thresholds.tile / o->width, WORD_MARKS);
  for (i64 at = begin; o->room && at < end; at += most) {
    const i64 length = lesser(most, end - at);
    block b = {(char *)in + (at - begin) * step, (int)SB_BYTES(o->width), {1, 1, length}, {0, 0, step}};
    pack_block(&st, &b);
    put_in_place(o, c, at, at + length, b.data, o->width);
  }
}

static void put_part(outlet *o, const marked_chunk *c, i64 begin, i64 end, const char *in, i64 step) {
  (step != o->width && choose_compactor(o, c, step) ? put_packed : put_in_place)(o, c, begin, end, in, step);
}

void put_elements(outlet *o, const marked_chunk *c, const char *in, i64 step) {
  put_part(o, c, 0, c->length, in + c->first * step, step);
}

static bool has_marks(const marked_chunk *c, i64 begin, i64 end) {
  u64 any = 0;
  for (i64 w = begin / WORD_MARKS; w < words_for(end); w++) any |= c->marks[w];
  return any != 0;
}

void put_mapped_elements(outlet *o, const marked_chunk *c, const map_reader *reader, const char *in, i64 step) {
  alignas(CACHE_LINE) char computed[TILE_BYTES];
  const i64 most = tile_marks(o->cpu, o->width);
  for (i64 at = 0; o->room && at < c->length; at += most) {
    i64 end = lesser(at + most, c->length);
    if (!has_marks(c, at, end)) continue;
    block b = {(char *)in + (c->first + at) * step, reader->mapping->type, {1, 1, end - at}, {0, 0, step}};
    read_mapped(reader, &b, computed, most * step);
    put_part(o, c, at, end, b.data, b.strides[COLUMN]);
  }
}

/* These three copy the rows at `offsets`, an element at a time, and read PICKS_AHEAD more offsets to prefetch. */
INLINE void pick_short_rows(i64 size, char *restrict out, const block *rows, const i64 *offsets, i64 count) {
  const i64 columns = rows->shape[COLUMN];
  for (i64 column = 0; column < columns; column++, out += size) {
    const char *in = rows->data + column * rows->strides[COLUMN];
    _Pragma("GCC unroll 4") for (i64 i = 0; i < count; i++) {
      prefetch(in + offsets[i + PICKS_AHEAD]);
      move_bytes(out + i * columns * size, in + offsets[i], size);
    }
  }
}

INLINE void pick_close_elements(i64 size, char *restrict out, const block *rows, const i64 *offsets, i64 count) {
  const i64 columns = rows->shape[COLUMN], step = rows->strides[COLUMN], reach = (columns - 1) * step;
  for (i64 i = 0; i < count; i++) {
    const char *in = rows->data + offsets[i];
    prefetch_run(rows->data + offsets[i + PICKS_AHEAD] + lesser(reach, 0), magnitude(reach) + size);
    _Pragma("GCC unroll 8") for (i64 c = 0; c < columns; c++, out += size) move_bytes(out, in + c * step, size);
  }
}

INLINE void pick_far_elements(i64 size, char *restrict out, const block *rows, const i64 *offsets, i64 count) {
  const i64 columns = rows->shape[COLUMN], step = rows->strides[COLUMN];
  const bool is_one_stream = step > 0 && step <= 2 * CACHE_LINE; /* the rows are interleaved, and share their lines */
  for (i64 i = 0; i < count; i++) {
    const char *in = rows->data + offsets[i];
    const char *coming = is_one_stream ? in + PREFETCH_BYTES : rows->data + offsets[i + FAR_PICKS_AHEAD];
    _Pragma("GCC unroll 4") for (i64 c = 0; c < columns; c++, out += size) {
      prefetch(coming + c * step);
      move_bytes(out, in + c * step, size);
    }
  }
}

INLINE void pick_rows(i64 size, char *out, const block *rows, const i64 *offsets, i64 count) {
  const bool are_close = magnitude(rows->strides[COLUMN]) <= 2 * size;
  if (rows->shape[COLUMN] < (are_close ? TINY_LINE / 2 : TINY_LINE)) {
    pick_short_rows(size, out, rows, offsets, count);
  } else if (are_close) {
    pick_close_elements(size, out, rows, offsets, count);
  } else {
    pick_far_elements(size, out, rows, offsets, count);
  }
}

/* For a tile that has marks. The last offset is repeated PICKS_AHEAD times. */
static void find_offsets(i64 *restrict offsets, const marked_tile *t, const block *rows) {
  const i64 length = rows->shape[ROW], origin = t->first / length * rows->strides[BATCH], start = t->first % length;
  const i64 step = rows->strides[ROW], leap = rows->strides[BATCH] - length * step;
  const i64 inverse = (1ll << 40) / length + 1; /* divides exactly, where row * length < 2^40 */
  i64 offset = 0;
  for (i64 i = 0; i < t->count; i++) {
    const i64 row = start + t->places[i], batches = length > CHUNK_MARKS ? row >= length : row * inverse >> 40;
    offsets[i] = offset = origin + row * step + batches * leap;
  }
  for (i64 i = 0; i < PICKS_AHEAD; i++) offsets[t->count + i] = offset;
}

/* Sparse marks are listed many tiles at a time, so that there is enough to prefetch. */
static i64 listed_length(const outlet *o, const marked_chunk *c, i64 at) {
  if (c->marked <= TILE_MARKS) return c->length;
  const i64 length = lesser(c->length / (2 * c->marked) * TILE_MARKS, c->length - at);
  const i64 marked = o->cpu->kernels->classifiers->count_marks(c->marks + at / WORD_MARKS, words_for(length));
  return length && marked <= TILE_MARKS ? length : TILE_MARKS;
}

void put_rows(outlet *o, const marked_chunk *c, const block *rows) {
  block picked = *rows;
  if (has_runs(rows)) {
    const bool is_strand = rows->shape[BATCH] == 1 || rows->strides[BATCH] == rows->shape[ROW] * rows->strides[ROW];
    if (is_strand && o->width <= WIDEST_SELECTED) return put_elements(o, c, rows->data, rows->strides[ROW]);
    picked.type = (int)SB_BYTES(o->width);
    picked.shape[COLUMN] = 1;
  }
  const i64 most = o->cpu->thresholds.tile / o->width, size = dtype_size(picked.type);
  i64 offsets[TILE_MARKS + PICKS_AHEAD];
  marked_tile t;
  for (i64 at = 0; o->room && at < c->length; at += t.length) {
    list_tile(o->cpu, &t, c, at, listed_length(o, c, at));
    if (t.count) find_offsets(offsets, &t, rows);
    for (i64 done = 0; o->room && done < t.count; done += most) {
      const i64 count = lesser(most, t.count - done);
      char *entries = space_for(o, count);
      WITH_WIDTH(size, pick_rows, entries, &picked, offsets + done, count)
      accept(o, entries, count);
    }
  }
}

void put_positions(outlet *o, const marked_tile *t, i64 origin) {
  if (!o->room) return;
  const i64 count = t->count;
  char *restrict entries = space_for(o, count);
  if (o->width == sizeof(i64)) {
    for (i64 i = 0; i < count; i++) ((i64 *)entries)[i] = origin + t->places[i];
  } else {
    for (i64 i = 0; i < count; i++) ((u32 *)entries)[i] = (u32)origin + t->places[i];
  }
  accept(o, entries, count);
}

void put_distances(outlet *o, const marked_tile *t, i64 last) {
  if (!o->room || !t->count) return;
  const i64 count = t->count;
  char *restrict entries = space_for(o, count);
  write_integer(o->width, entries, t->first + t->places[0] - last);
  if (o->width == sizeof(i64)) {
    for (i64 i = 1; i < count; i++) ((u64 *)entries)[i] = (u16)(t->places[i] - t->places[i - 1]);
  } else {
    for (i64 i = 1; i < count; i++) ((u32 *)entries)[i] = (u16)(t->places[i] - t->places[i - 1]);
  }
  accept(o, entries, count);
}
