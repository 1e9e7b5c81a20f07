/* A value goes before a query if its key is below the query's bound. Keys here are cheaper than element/key.h's, since
   they leave the two zeros and the NaNs apart; bounds never fall between those. */
#include "cpu/finder.h"

#include <string.h>

#include "cpu/block.h"
#include "cpu/tuning.h"
#include "element/key.h"

enum {
  NEAR_ROW_BYTES = 256 << 10, /* a longer row is not in L2, and a bare loop of prefetches overlaps more misses */
  QUERIES_PER_NODE = 2,       /* building a node costs about as much as it saves this many queries */
  DESCENTS = 8,               /* go down a tree together, in registers */
};

/* The unsigned integer type with this many bytes. */
#define BITS_TYPE(size) ((size) == 1 ? TYPE_U8 : (size) == 2 ? TYPE_U16 : (size) == 4 ? TYPE_U32 : TYPE_U64)

/* Calls f(size, is_float, ...) with constants for a type. */
#define WITH_CLASS(type, f, ...)                             \
  switch (IS_FLOAT(type) ? -SIZE_OF(type) : SIZE_OF(type)) { \
    case 1: f(1, false, __VA_ARGS__); break;                 \
    case 2: f(2, false, __VA_ARGS__); break;                 \
    case 4: f(4, false, __VA_ARGS__); break;                 \
    case 8: f(8, false, __VA_ARGS__); break;                 \
    case -2: f(2, true, __VA_ARGS__); break;                 \
    case -4: f(4, true, __VA_ARGS__); break;                 \
    default: f(8, true, __VA_ARGS__); break;                 \
  }

/* What is added to a key, so that the least value gets 0. The NaNs with a sign then wrap around to the top. */
static u64 bias_of(int type) {
  int fraction_bits = type == TYPE_F16 ? 10 : type == TYPE_BF16 ? 7 : type == TYPE_F32 ? 23 : 52;
  if (IS_FLOAT(type)) return (sign_bit_of(type) - (1ull << fraction_bits)) + 1;
  return IS_SIGNED(type) ? sign_bit_of(type) : 0;
}

INLINE u64 key_at(int size, bool is_float, const char *at, u64 bias) {
  if (size == 8) return (*(const u64 *)at ^ (is_float ? (u64)(*(const i64 *)at >> 63) >> 1 : 0)) + bias;
  i32 bits = size == 1 ? *(const i8 *)at : size == 2 ? *(const i16 *)at : *(const i32 *)at;
  u32 all = (u32)mask_of(BITS_TYPE(size));
  return (((u32)bits ^ (is_float ? (u32)(bits >> 31) & all >> 1 : 0)) + (u32)bias) & all;
}

/* On the right side, 0 stands for the bound above all keys. */
INLINE u64 bound_of(int size, bool is_float, u64 key, u64 bias, bool right) {
  if (is_float) { /* -0 has the key bias - 1, +0 has bias, and infinity 2 * bias - 1 */
    if (key - (bias - 1) < 2) key = bias - 1 + right;
    if (key >= 2 * bias) key = right ? ~0ull : 2 * bias;
  }
  return (key + right) & mask_of(BITS_TYPE(size));
}

int tree_levels_for(const finder *f, i64 queries, i64 room) {
  i64 nodes = lesser(queries / QUERIES_PER_NODE, room >> lowest_bit(key_bytes(f->type)));
  return nodes < DESCENTS || !f->length ? 0 : (int)lesser(bit_length(nodes) - 1, bit_length(f->length));
}

/* Node n has children 2n and 2n + 1. A probe beyond the row has the key that is below no bound. */
INLINE void build(int size, bool is_float, finder f, const char *row) {
  const u64 bias = bias_of(f.type);
  const int levels_below = bit_length(f.length) - f.tree_levels;
  const i64 nodes = (i64)1 << f.tree_levels;
  for (i64 i = 1; i < nodes; i++) {
    i64 probe = i << levels_below, node = (nodes + i) >> (lowest_bit(i) + 1);
    u64 key = probe <= f.length ? key_at(size, is_float, row + (probe - 1) * f.step, bias) : ~0ull;
    if (size == 8) ((u64 *)f.tree)[node] = key;
    if (size < 8) ((u32 *)f.tree)[node] = (u32)key;
  }
}

void build_tree(const finder *f, const char *row){WITH_CLASS(f->type, build, *f, row)}

INLINE void descend(bool wide_keys, finder f, i64 *places, const u64 *bounds, i64 count) {
  const int levels_below = bit_length(f.length) - f.tree_levels;
  for (i64 first = 0; first < count; first += DESCENTS) {
    u64 nodes[DESCENTS];
    UNROLLED for (int i = 0; i < DESCENTS; i++) nodes[i] = 1;
    for (int level = 0; level < f.tree_levels; level++) {
      UNROLLED for (int i = 0; i < DESCENTS; i++) {
        u64 key = wide_keys ? ((const u64 *)f.tree)[nodes[i]] : ((const u32 *)f.tree)[nodes[i]];
        nodes[i] = 2 * nodes[i] + (wide_keys ? key < bounds[first + i] : (key - bounds[first + i]) >> 63);
      }
    }
    UNROLLED for (int i = 0; i < DESCENTS; i++) {
      if (first + i < count) places[first + i] = (i64)(nodes[i] - (1ull << f.tree_levels)) << levels_below;
    }
  }
}

static void descend_narrow_tree(const finder *f, i64 *places, const u64 *bounds, i64 count) {
  descend(false, *f, places, bounds, count);
}

static void descend_wide_tree(const finder *f, i64 *places, const u64 *bounds, i64 count) {
  descend(true, *f, places, bounds, count);
}

/* Where a stride would pass the end, the place is not 0, and probing the last value before it again changes nothing. */
INLINE void probe_rows(int size, bool is_float, finder f, i64 *restrict places, const u64 *bounds, i64 count,
                       const char *row, const i64 *row_offsets) {
  const u64 bias = bias_of(f.type);
  for (int level = bit_length(f.length) - f.tree_levels - 1; level >= 0; level--) {
    const i64 stride = (i64)1 << level, last = f.length - stride;
    const bool is_far =
        !row_offsets && f.length * magnitude(f.step) > NEAR_ROW_BYTES && 2 * stride * magnitude(f.step) >= CACHE_LINE;
    for (i64 i = 0; is_far && i < count; i++) prefetch(row + (lesser(places[i], last) + stride - 1) * f.step);
    for (i64 i = 0; i < count; i++) {
      i64 place = places[i], advance = stride & -(i64)(place <= last);
      const char *value = row + (row_offsets ? row_offsets[i] : 0) + (place + advance - 1) * f.step;
      places[i] = place + (advance & -(i64)(key_at(size, is_float, value, bias) < bounds[i]));
    }
  }
}

INLINE void find(int size, bool is_float, finder f, i64 *restrict places, const char *queries, i64 count,
                 const char *row, const i64 *row_offsets) {
  const u64 bias = bias_of(f.type);
  u64 bounds[FINDER_BATCH + DESCENTS];
  for (i64 i = 0; i < count; i++) {
    u64 key = key_at(size, is_float, queries + i * size, bias);
    if (size == 1 && f.type == TYPE_BOOL && key) key = f.right ? 255 : 1;
    bounds[i] = bound_of(size, is_float, key, bias, f.right);
  }
  if (f.tree_levels) {
    memset(bounds + count, 0, DESCENTS * sizeof *bounds);
    (size == 8 ? descend_wide_tree : descend_narrow_tree)(&f, places, bounds, count);
  } else {
    memset(places, 0, (size_t)count * sizeof *places);
  }
  if (row_offsets) {
    probe_rows(size, is_float, f, places, bounds, count, row, row_offsets);
  } else {
    probe_rows(size, is_float, f, places, bounds, count, row, NULL);
  }
  for (i64 i = 0; f.right && i < count; i++) places[i] = bounds[i] ? places[i] : f.length;
}

void find_places(const finder *f, i64 *places, const char *queries, i64 count, const char *row,
                 const i64 *row_offsets) {
  WITH_CLASS(f->type, find, *f, places, queries, count, row, row_offsets)
}
