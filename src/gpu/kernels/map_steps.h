/* Loads from a mapped input (core/mapping.h). gpu/maps.c lists its steps as calls of the macros below, and passes all
   that may change from call to call as words before the kernel's arguments; a step's `word` is where its own begin.

   Steps work on a chunk: adjacent elements that fill at most a vector. Nothing here branches, so the compiler can start
   the loads of many chunks before it needs the first. */
#ifndef SB_KERNELS_MAP_STEPS_H
#define SB_KERNELS_MAP_STEPS_H

#include "element/functions.h"
#include "element/index.h"
#include "element/struct.h"
#include "gpu/kernels/map_arguments.h"
#include "gpu/kernels/pack.h"

typedef struct map_form {
  int size, rank;
  int grain; /* so many elements, from a multiple of that, lie in one row of the last loop */
  bool wide; /* a chunk lies in at most two such rows */
  bool far;  /* numbers or offsets reach 2^31 */
  int word;  /* the origin, and then the divisors of all loops but the first */
} map_form;

typedef struct map_chunk {
  const i64 *words;
  map_form form;
  u64 first, offset; /* of its first element: the number, and the bytes from the origin */
  int count, hint;
  bool wanted;
} map_chunk;

/* Zero-extended. */
typedef struct map_values {
  u32 of[MAP_CHUNK][MAP_VALUE_WORDS];
} map_values;

INLINE element number_in(const u32 *value) { return unpack(value, 0, 16); }

INLINE void set_number(u32 *value, element x) {
  EACH (w, MAP_VALUE_WORDS) value[w] = w < 4 ? (u32)((w < 2 ? x.low : x.high) >> w % 2 * 32) : 0;
}

INLINE divisor length_of_loop(const map_chunk *c, int axis) {
  const i64 *given = c->words + c->form.word + 1 + (axis ? axis - 1 : 0) * DIVISOR_WORDS;
  divisor length = {(u64)given[0], (u64)given[1], (u32)given[2], (u32)(given[2] >> 32)};
  return length;
}

INLINE u64 divide_number(const map_chunk *c, u64 number, const divisor *by) {
  return c->form.far ? divide(number, by) : divide_narrow((u32)number, by);
}

/* A source's words are its start, and its stride in each loop. This is where it is, `along` bytes into a row of the
   last loop. */
INLINE i64 source_in_row(const map_chunk *c, const i64 *source, u64 row, u64 along) {
  EACH (k, c->form.rank - 1) {
    int axis = c->form.rank - 2 - k;
    divisor length = length_of_loop(c, axis);
    u64 rest = axis ? divide_number(c, row, &length) : 0;
    along += (row - rest * length.value) * (u64)source[1 + axis];
    row = rest;
  }
  return source[0] + (c->form.far ? (i64)along : (i64)(i32)along);
}

/* Of a chunk's element i. `size` is the source's step where it is dense. */
INLINE i64 source_at(const map_chunk *c, int word, int walk, int size, int i) {
  const i64 *source = c->words + word;
  /* With no division, the compiler sees that a kernel's loads lie at constant distances. */
  if (walk == WALK_FLAT && size % c->form.size == 0)
    return source[0] + (i64)c->offset * (size / c->form.size) + i * size;
  if (walk == WALK_FLAT) return source[0] + (i64)(c->first + i) * size;
  bool in_two_rows = c->form.wide && c->count > 2 * c->form.grain;
  int last = c->form.rank - 1, within = in_two_rows ? i : i % c->form.grain;
  i64 stride = walk == WALK_EACH ? source[1 + last] : walk == WALK_ALONG ? size : 0;
  divisor length = length_of_loop(c, last);
  u64 number = c->first + (i - within), row = last ? divide_number(c, number, &length) : 0;
  u64 column = number - row * length.value;
  if (!in_two_rows) return source_in_row(c, source, row, (column + within) * (u64)stride);
  u32 left = c->form.far ? (u32)LESSER(length.value - column, MAP_CHUNK) : (u32)(length.value - column);
  i64 first = source_in_row(c, source, row, column * (u64)stride);
  u64 next = (u64)source_in_row(c, source, row + 1, 0) - left * (u64)stride;
  return (i64)(((u32)i < left ? (u64)first : next) + i * (u64)stride);
}

/* Elements i to i + count - 1, which are adjacent at `at`. Each access has `alignment` bytes at most. */
INLINE void load_values(bool wanted, map_values *v, int i, int count, i64 at, int size, int alignment, int hint) {
  u32 words[MAP_CHUNK * MAP_VALUE_WORDS];
  int bytes = count * size, access = LESSER(bytes & -bytes, alignment);
  EACH (w, WORDS_OF(bytes)) words[w] = 0;
  EACH (k, bytes / access) {
    u32 small = 0;
    load_global_if(wanted, access < 4 ? &small : words + k * access / 4, (const char *)at + k * access, access,
                   access == bytes ? hint : HINT_NONE);
    words[k * access / 4] |= small << k * access % 4 * 8;
  }
  EACH (k, count) {
    EACH (w, MAP_VALUE_WORDS) v->of[i + k][w] = size % 4 == 0 && w < size / 4 ? words[k * size / 4 + w] : 0;
    EACH (b, size % 4 ? size : 0) {
      v->of[i + k][b / 4] |= (words[(k * size + b) / 4] >> (k * size + b) % 4 * 8 & 0xff) << b % 4 * 8;
    }
  }
}

INLINE int adjacent_in(const map_chunk *c, int walk) {
  return walk == WALK_FLAT ? c->count : walk == WALK_ALONG ? LESSER(c->count, c->form.grain) : 1;
}

INLINE void read_values(const map_chunk *c, map_values *v, int word, int walk, int size, int alignment) {
  int together = adjacent_in(c, walk), repeats = walk == WALK_STILL ? c->form.grain : 1;
  EACH (i, c->count) {
    if (i % repeats) {
      EACH (w, MAP_VALUE_WORDS) v->of[i][w] = v->of[i - 1][w];
    } else if (i % together == 0) {
      load_values(c->wanted, v, i, together, source_at(c, word, walk, size, i), size, alignment,
                  walk == WALK_FLAT ? c->hint : HINT_NONE);
    }
  }
}

/* A table is WALK_ALONG only if the index stands still there. The step's own words are the rows and their stride. */
INLINE void read_rows(const map_chunk *c, map_values *v, const map_values *indices, int index_type, int mode,
                      const i64 *own, int word, int walk, int size, int alignment) {
  int together = adjacent_in(c, walk);
  EACH (i, c->count) {
    if (i % together) continue;
    i64 row = (i64)integer_of(index_type, number_in(indices->of[i]));
    bool exists = !is_bad_index(row, own[0]) || mode != INDEX_ZERO;
    if (mode != INDEX_ZERO && is_bad_index(row, own[0])) row = row_of_bad_bits(mode, index_type, row, own[0]);
    i64 at = (i64)((u64)source_at(c, word, walk, size, i) + (u64)row * (u64)own[1]);
    load_values(c->wanted && exists, v, i, together, at, size, alignment, HINT_NONE);
  }
}

/* The steps. Each begins with the number of its value; x, y and z are those of its arguments, and so are a, b and c. */
#define VALUES(n)     \
  map_values map_##n; \
  EACH (i, chunk->count)
#define NUMBER(n) number_in(map_##n.of[i])
#define STEP_READ(n, ...) \
  map_values map_##n;     \
  read_values(chunk, &map_##n, __VA_ARGS__);
#define STEP_ROWS(n, x, index_type, mode, own, ...) \
  map_values map_##n;                               \
  read_rows(chunk, &map_##n, &map_##x, index_type, mode, chunk->words + (own), __VA_ARGS__);
#define STEP_AGAIN(n, x) map_values map_##n = map_##x;
#define STEP_POSITION(n, word, walk) \
  VALUES(n) set_number(map_##n.of[i], element_of((u64)source_at(chunk, word, walk, 1, i), 0));
#define STEP_CONSTANT(n, word, size)                                                                  \
  VALUES(n)                                                                                           \
  set_number(map_##n.of[i], element_of((u64)chunk->words[word] & ~0ull >> (64 - 8 * LESSER(size, 8)), \
                                       (size) > 8 ? (u64)chunk->words[(word) + 1] : 0));
#define STEP_CONVERT(n, x, to, from) VALUES(n) set_number(map_##n.of[i], convert(to, from, NUMBER(x)));
#define STEP_APPLY(n, x, y, function, type) \
  VALUES(n) set_number(map_##n.of[i], apply_function(function, type, NUMBER(x), NUMBER(y)));
#define STEP_WHERE(n, x, y, z) \
  VALUES(n) EACH (w, MAP_VALUE_WORDS) map_##n.of[i][w] = map_##x.of[i][0] ? map_##y.of[i][w] : map_##z.of[i][w];
#define STEP_DEFINED(n, x, a, b, c, position, symbol, word, ...)                                          \
  VALUES(n) {                                                                                             \
    const field_masks fields = {__VA_ARGS__};                                                             \
    u32 result[MAP_VALUE_WORDS] = {0};                                                                    \
    symbol(result, map_##x.of[i], map_##a.of[i], map_##b.of[i], map_##c.of[i], (i64)NUMBER(position).low, \
           chunk->words + (word));                                                                        \
    tidy_words(result, MAP_VALUE_WORDS, fields);                                                          \
    EACH (w, MAP_VALUE_WORDS) map_##n.of[i][w] = result[w];                                               \
  }
#define STEP_LAST(n) *results = map_##n;

/* Puts `bytes` of a value, from its byte `from` on, at byte `to` of `words`. Only `from` is no constant. */
INLINE void place_bytes(u32 *words, int to, const u32 *value, int size, u32 from, int bytes) {
  int piece = bytes % 4 || to % 4 ? 1 : 4;
  EACH (k, bytes / piece) {
    u32 at = from + k * piece, word = value[0];
    EACH (w, WORDS_OF(size)) word = at / 4 == (u32)w ? value[w] : word;
    words[(to + k * piece) / 4] |= piece == 4 ? word : (word >> at % 4 * 8 & 0xff) << (to + k) % 4 * 8;
  }
}

/* A load is whole elements, or else aligned pieces of them. */
#define DEFINE_MAPPED_LOAD(name, steps, ...)                                                                \
  INLINE void name##_chunk(const map_chunk *chunk, map_values *results){steps} INLINE void name(            \
      const i64 *map, bool wanted, u32 *words, const char *at, int bytes, int hint) {                       \
    const map_form form = {__VA_ARGS__};                                                                    \
    const int size = form.size, lowest = size & -size;                                                      \
    const int piece = bytes % size ? LESSER(bytes, lowest) : size;                                          \
    const int count = piece == size && size == lowest ? GREATER(LESSER(bytes, VECTOR_BYTES) / size, 1) : 1; \
    u32 fresh[4 * STRUCT_WORDS];                                                                            \
    EACH (w, WORDS_OF(bytes)) fresh[w] = 0;                                                                 \
    EACH (k, bytes / piece / count) {                                                                       \
      u64 offset = (u64)at - (u64)map[form.word] + k * count * piece, first = offset / size;                \
      u32 within = piece < size ? (u32)(offset % size) : 0;                                                 \
      map_chunk chunk = {map, form, form.far ? first : (u32)first, offset - within, count, hint, wanted};   \
      map_values v;                                                                                         \
      name##_chunk(&chunk, &v);                                                                             \
      EACH (i, count) {                                                                                     \
        place_bytes(fresh, (k * count + i) * piece, v.of[i], size, within, piece);                          \
      }                                                                                                     \
    }                                                                                                       \
    EACH (w, WORDS_OF(bytes)) words[w] = wanted ? fresh[w] : words[w];                                      \
  }

#endif
