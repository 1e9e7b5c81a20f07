/* From keys to words, and what sort and top-k find out from ranks. See cpu/sorters.h. */
#ifndef SB_CPU_KERNELS_RANK_H
#define SB_CPU_KERNELS_RANK_H

#include "cpu/kernels/quicksort.h"

/* A key_code in vectors. */
typedef struct code_lanes {
  vec magnitude, infinity, quiet_nan, flip, mask;
} code_lanes;

INLINE code_lanes spread_code(int size, const key_code *code) {
  return (code_lanes){all_lanes(size, code->magnitude), all_lanes(size, code->infinity),
                      all_lanes(size, code->quiet_nan), all_lanes(size, code->flip), all_lanes(size, code->mask)};
}

INLINE vec is_nan(int size, vec x, const code_lanes *c) { return is_above(size, x & c->magnitude, c->infinity); }
INLINE vec is_minus_zero(int size, vec x, const code_lanes *c) { return is_same(size, x, ~c->magnitude); }

/* +0 and the positive quiet NaN may stand for their kinds. */
INLINE bool encode_vector(int size, bool is_float, char *words, const char *keys, int bytes, const code_lanes *c) {
  vec x = bytes == VECTOR_BYTES ? load(keys) : load_part(keys, bytes);
  if (is_float && mask_bits(is_minus_zero(size, x, c) | (is_nan(size, x, c) & ~is_same(size, x, c->quiet_nan))))
    return false;
  store_part(words, turn_negatives(size, x, c->magnitude) ^ c->flip, bytes);
  return true;
}

INLINE bool encode(int size, char *words, const char *keys, i64 count, const key_code *code) {
  const code_lanes c = spread_code(size, code);
  const bool is_float = code->magnitude;
  if (words == keys && !is_float && !code->flip) return true;
  i64 at = 0, rest = count * size;
  for (; rest >= VECTOR_BYTES; at += VECTOR_BYTES, rest -= VECTOR_BYTES) {
    prefetch(keys + at + PREFETCH_BYTES);
    if (!encode_vector(size, is_float, words + at, keys + at, VECTOR_BYTES, &c)) break;
  }
  if (!rest || (rest < VECTOR_BYTES && encode_vector(size, is_float, words + at, keys + at, (int)rest, &c)))
    return true;
  if (words == keys) decode(size, words, at / size, code);
  return false;
}

INLINE vec rank_of(int size, bool is_float, vec x, const code_lanes *c) {
  if (is_float) {
    x = choose(is_nan(size, x, c), c->magnitude, turn_negatives(size, x, c->magnitude) & ~is_minus_zero(size, x, c));
  }
  return (x ^ c->flip) & c->mask;
}

static void widen_keys(u32 *restrict words, const char *restrict keys, i64 count, const key_code *code) {
  for (i64 at = 0; at < count * code->size; at += CACHE_LINE) prefetch(keys + at + PREFETCH_BYTES);
  if (code->is_bool) {
    for (i64 i = 0; i < count; i++) words[i] = (u32)(keys[i] != 0) << 24;
  } else if (code->size == 1) {
    for (i64 i = 0; i < count; i++) words[i] = (u32)(u8)keys[i] << 24;
  } else {
    for (i64 i = 0; i < count; i++) words[i] = (u32)((const u16 *)keys)[i] << 16;
  }
}

INLINE void widen_range(int size, int distance, vec *low, vec *high) {
  if (!has_distance(size, distance)) return;
  *low = least(size, *low, swap_at(distance, *low));
  *high = most(size, *high, swap_at(distance, *high));
}

INLINE rank_range rank_words(int size, bool is_float, char *ranks, const char *keys, i64 count, const key_code *code) {
  const code_lanes c = spread_code(size, code);
  const i64 bytes = count * size, last = (bytes - 1) & -VECTOR_BYTES;
  vec low = load_padded(keys + last, (int)(bytes - last), all_lanes(size, (u64)word_at(size, keys, 0)));
  vec high = low = rank_of(size, is_float, low, &c);
  store(ranks + last, low);
  for (i64 at = 0; at < last; at += VECTOR_BYTES) {
    prefetch(keys + at + PREFETCH_BYTES);
    vec x = rank_of(size, is_float, load(keys + at), &c);
    store(ranks + at, x);
    low = least(size, low, x);
    high = most(size, high, x);
  }
  widen_range(size, 8, &low, &high);
  widen_range(size, 4, &low, &high);
  widen_range(size, 2, &low, &high);
  widen_range(size, 1, &low, &high);
  return (rank_range){word_in(size, low, 0), word_in(size, high, 0)};
}

INLINE rank_range rank_keys(int size, char *ranks, const char *keys, i64 count, const key_code *code) {
  if (code->size < size) {
    widen_keys((u32 *)ranks, keys, count, code);
    keys = ranks;
  }
  return code->magnitude ? rank_words(size, true, ranks, keys, count, code)
                         : rank_words(size, false, ranks, keys, count, code);
}

/* So that the compiler's vector loops leave nothing over. */
INLINE i64 in_whole_vectors(i64 count) { return (count + VECTOR_WORDS - 1) & -VECTOR_WORDS; }

INLINE void pack_ranks(int size, int word_size, char *restrict words, const char *restrict ranks, i64 count, i64 low,
                       int dropped, int index_bits) {
  for (int i = 0, end = (int)in_whole_vectors(count); i < end; i++) {
    u64 kept =
        size == 4 ? (((const u32 *)ranks)[i] - (u32)low) >> dropped : (((const u64 *)ranks)[i] - (u64)low) >> dropped;
    if (word_size == 4) {
      ((u32 *)words)[i] = ((u32)kept << index_bits | (u32)i) ^ 1u << 31;
    } else {
      ((u64 *)words)[i] = (kept << index_bits | (u32)i) ^ 1ull << 63;
    }
  }
}

#define LANE_NUMBER(i, words) ((i) / (words))

/* Each lane counts the ranks that go before its own. */
INLINE void order_tiny(int size, u32 *order, const char *ranks, const u32 *bounds, i64 count) {
  const narrow_words numbers =
      size == 4 ? (narrow_words){EACH_WORD(LANE_NUMBER, 1)} : (narrow_words){EACH_WORD(LANE_NUMBER, 2)};
  for (i64 segment = 0; segment < count; segment++) {
    const i64 begin = bounds[segment], end = bounds[segment + 1];
    for (i64 first = begin; first < end; first += lanes_of(size)) {
      vec own = load(ranks + first * size), places = (vec){0} + (u32)begin;
      narrow_words distance = numbers + (i32)(first - begin);
      for (i64 i = begin; i < end; i++, distance -= 1) {
        vec other = all_lanes(size, (u64)word_at(size, ranks, i));
        places -= is_above(size, own, other) | (is_same(size, own, other) & (vec)(distance > 0));
      }
      for (i64 i = 0; i < lesser(lanes_of(size), end - first); i++) order[places[i * size / 4]] = (u32)(first + i);
    }
  }
}

/* Separate loops, so that all but the look-up are done by vectors. */
INLINE bool find_buckets(int size, u32 *restrict buckets, const char *restrict ranks, i64 count,
                         const bucket_map *map) {
  const u32 *narrow = (const u32 *)ranks, *cells = map->cells;
  const u64 *wide = (const u64 *)ranks, low = (u64)map->low;
  const int shift = map->shift;
  if (cells) {
    u32 found[SORT_BLOCK];
    for (i64 i = 0; i < count; i++)
      buckets[i] = size == 4 ? (narrow[i] - (u32)low) << shift : (u32)((wide[i] - low) << shift >> 32);
    for (i64 i = 0; i < count; i++) found[i] = cells[buckets[i] >> (32 - CELL_BITS)];
    for (i64 i = 0; i < count; i++) {
      u32 through = buckets[i] << CELL_BITS >> (32 - CELL_BITS);
      buckets[i] = ((found[i] & 0xffff) + ((found[i] >> 16) * through >> CELL_BITS)) >> BUCKET_FRACTION_BITS;
    }
  } else {
    for (i64 i = 0; i < count; i++)
      buckets[i] = size == 4 ? (narrow[i] - (u32)low) >> shift : (u32)((wide[i] - low) >> shift);
  }
  if (buckets[0] != buckets[count - 1]) return false;
  u32 differences = 0;
  for (i64 i = 0; i < count; i++) differences |= buckets[i] ^ buckets[0];
  return !differences;
}

INLINE void find_least(int size, char *out, const char *ranks, i64 rows, i64 columns) {
  const i64 pitch = columns * size;
  for (i64 first = 0; first < rows; first += GROUP) {
    for (i64 at = 0; at < pitch; at += VECTOR_BYTES) {
      vec x = load((first ? out : ranks) + at);
      for (i64 row = first; row < lesser(first + GROUP, rows); row++)
        x = least(size, x, load(ranks + row * pitch + at));
      store(out + at, x);
    }
  }
}

INLINE void find_leaders(int size, leaders *out, i64 step, const char *ranks, i64 first, i64 rows, i64 columns) {
  const i64 pitch = columns * size;
  for (i64 at = 0; at < pitch; at += VECTOR_BYTES) {
    leaders *l = out + at / WIDEST_VECTOR * step;
    const i64 part = at % WIDEST_VECTOR;
    vec best = all_lanes(size, (u64)greatest_word(size)), second = best, place = {0}, row = all_lanes(size, (u64)first);
    if (first) best = load(l->best + part), second = load(l->second + part), place = load(l->row + part);
    for (i64 i = 0; i < rows; i++, row += all_lanes(size, 1)) {
      const vec x = load(ranks + i * pitch + at);
      place = choose(is_above(size, best, x), row, place);
      second = least(size, second, most(size, best, x));
      best = least(size, best, x);
    }
    store(l->best + part, best), store(l->second + part, second), store(l->row + part, place);
  }
}

INLINE i64 list_up_to(int size, u32 *indices, const char *ranks, i64 count, i64 limit, i64 enough) {
  _Static_assert(SORT_SLACK >= 64, "ranks are read 64 at a time");
  const i64 strict_limit = limit - (limit > -greatest_word(size) - 1);
  i64 listed = 0;
  for (i64 first = 0; first < count && (listed < enough || strict_limit < limit); first += 64) {
    vec limits = all_lanes(size, (u64)(listed < enough ? limit : strict_limit));
    u64 above = count - first < 64 ? ~0ull << (count - first) : 0;
    UNROLLED for (i64 i = 0; i < 64; i += lanes_of(size)) {
      above |= (u64)above_bits(size, load(ranks + (first + i) * size), limits) << i;
    }
    for (u64 marks = ~above; marks; marks &= marks - 1) indices[listed++] = (u32)(first + lowest_bit(marks));
  }
  return listed;
}

#endif
