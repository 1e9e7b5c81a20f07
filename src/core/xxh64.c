#include "core/xxh64.h"

#include <string.h>

#include "element/types.h"

static const u64 P1 = 0x9e3779b185ebca87u, P2 = 0xc2b2ae3d27d4eb4fu, P3 = 0x165667b19e3779f9u, P4 = 0x85ebca77c2b2ae63u,
                 P5 = 0x27d4eb2f165667c5u;

INLINE u64 rotate(u64 x, int bits) { return x << bits | x >> (64 - bits); }
INLINE u64 absorb(u64 lane, u64 word) { return rotate(lane + word * P2, 31) * P1; }
INLINE u64 add_lane(u64 hash, u64 lane) { return (hash ^ absorb(0, lane)) * P1 + P4; }

INLINE u64 word_at(const u8 *at, size_t bytes) {
  u64 word = 0;
  memcpy(&word, at, bytes);
  return word;
}

/* The lanes are no array, since compilers would make vectors of it, whose 64-bit products are slow. */
static u64 hash_stripes(const u8 *at, size_t stripes) {
  u64 a = P1 + P2, b = P2, c = 0, d = -P1;
  for (; stripes; stripes--, at += 32) {
    a = absorb(a, word_at(at, 8));
    b = absorb(b, word_at(at + 8, 8));
    c = absorb(c, word_at(at + 16, 8));
    d = absorb(d, word_at(at + 24, 8));
  }
  u64 hash = rotate(a, 1) + rotate(b, 7) + rotate(c, 12) + rotate(d, 18);
  return add_lane(add_lane(add_lane(add_lane(hash, a), b), c), d);
}

uint64_t xxh64(const void *data, size_t size) {
  const u8 *at = size ? (const u8 *)data + size / 32 * 32 : (const u8 *)"", *end = at + size % 32;
  u64 hash = (size < 32 ? P5 : hash_stripes(data, size / 32)) + size;
  for (; end - at >= 8; at += 8) hash = rotate(hash ^ absorb(0, word_at(at, 8)), 27) * P1 + P4;
  for (; end - at >= 4; at += 4) hash = rotate(hash ^ word_at(at, 4) * P1, 23) * P2 + P3;
  for (; at < end; at++) hash = rotate(hash ^ *at * P5, 11) * P1;
  hash = (hash ^ hash >> 33) * P2;
  hash = (hash ^ hash >> 29) * P3;
  return hash ^ hash >> 32;
}
